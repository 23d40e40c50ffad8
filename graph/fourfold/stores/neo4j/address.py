"""Parses a Neo4j URL, keeping its password out of anything that is printed."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from fourfold.errors import StoreError

# Not `urlsplit`: it takes a password with a slash in it for a port, and quotes it in its error.
_URL = re.compile(
    r"(?P<scheme>neo4j|bolt)(?P<security>\+s|\+ssc)?://"
    r"(?:(?P<user>[^:]*)(?::(?P<password>.*))?@)?"
    r"(?P<host>[\w.-]+|\[[\da-fA-F:.]+\])(?::(?P<port>\d{1,5}))?/?",
    re.DOTALL,
)
_BOLT_PORT = 7687
_LAST_PORT = 65535


@dataclass(frozen=True, slots=True)
class Address:
    scheme: str
    security: str
    """Empty, `+s` for TLS, or `+ssc` for TLS with any certificate."""
    host: str
    port: int
    user: str
    password: str | None = field(repr=False)

    def __str__(self) -> str:
        return f"{self.scheme}{self.security}://{self.host}:{self.port}"


def parse(url: str, user: str | None = None, password: str | None = None) -> Address:
    """Parse a URL. The `user` and `password` arguments override those in it."""
    parts = _URL.fullmatch(url.strip())
    if not parts or int(parts["port"] or 0) > _LAST_PORT:
        raise StoreError(
            "the store's URL cannot be read: write neo4j://host:7687, or neo4j+s://host for TLS, "
            "and name the database in FOURFOLD_NEO4J_DATABASE"
        )
    return Address(
        scheme=parts["scheme"],
        security=parts["security"] or "",
        host=parts["host"],
        port=int(parts["port"] or _BOLT_PORT),
        user=user or unquote(parts["user"] or "neo4j"),
        password=password or unquote(parts["password"] or "") or None,
    )
