"""Choosing a store by its location."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from fourfold.errors import InputError
from fourfold.stores.interface import Store

_SCHEME = re.compile(r"([A-Za-z][\w+]+)://")


@dataclass(frozen=True, slots=True)
class Neo4jAccess:
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    database: str | None = None
    ca_file: str | None = None
    """The authority that signed the server's certificate, if the system does not trust it."""


def open_store(location: str | Path, access: Neo4jAccess | None = None) -> Store:
    """Open a SQLite file by its path, or Neo4j by its URL. Only the driver needed is imported."""
    scheme = _SCHEME.match(str(location))
    if scheme is None:
        from fourfold.stores.sqlite import SqliteStore

        return SqliteStore(Path(location).expanduser())
    if scheme[1].lower().split("+")[0] not in ("neo4j", "bolt"):
        raise InputError(f"a store is a file, or a neo4j:// or bolt:// URL, not {scheme[0]}")
    from fourfold.stores.neo4j import Neo4jStore

    access = access or Neo4jAccess()
    return Neo4jStore(
        str(location),
        user=access.user,
        password=access.password,
        database=access.database,
        ca_file=access.ca_file,
    )
