"""What a store offers besides `Store` if each call to it is a round trip."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, cast

from fourfold.model.entries import Passage
from fourfold.model.records import Finding, Link
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import DomainName, FindingType
from fourfold.stores.interface import Store
from fourfold.stores.records import Filter, Stamped

PassageRow = tuple[str, str, str, str | None, str, bytes | None]
"""A note's id, a passage's id, the note's kind and owner, the passage's terms and vector."""


@dataclass(frozen=True, slots=True)
class Wanted:
    """The arguments of several reads of a `Store`. The first four are lists of note ids."""

    entries: Collection[str] = ()
    passages: Collection[str] = ()
    links: Collection[str] = ()
    findings: Collection[str] = ()
    terms: Collection[str] = ()
    keys: Collection[str] = ()
    ids_per_key: int = 0
    newest: tuple[Filter, int] | None = None
    open_findings: Collection[FindingType] = ()
    state: Collection[str] = ()
    """Prefixes of keys."""


@dataclass(frozen=True, slots=True)
class Readings:
    """What the `Store` methods of these names return for a `Wanted`."""

    journal: list[tuple[int, str]]
    """It is read first, so the rest is at least as new as its last line."""
    entries: dict[str, Stamped]
    passages: list[Passage]
    """Current ones only."""
    links: list[Link]
    word_counts: dict[tuple[DomainName, str], int]
    lookup: dict[str, list[str]]
    newest: list[str]
    findings: list[Finding]
    open_findings: list[Finding]
    state: dict[str, str]


class RemoteStore(Protocol):
    def current_passages(self, project: str, domain: DomainName) -> Iterator[Sequence[PassageRow]]:
        """Read the current passages of one domain, in pages."""

    def read_together(self, scope: Scope, since: int | None, wanted: Wanted) -> Readings:
        """Read the journal from line `since`, and then all that is wanted, in one round trip."""


def as_remote(store: Store) -> RemoteStore | None:
    # `isinstance` with a protocol would take longer than most reads from the cache.
    return cast(RemoteStore, store) if hasattr(store, "read_together") else None
