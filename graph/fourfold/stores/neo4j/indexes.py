"""Creates the vector and full-text indexes, of which each domain of each project has its own.

An index picks its best results before any filter, and weighs a word by everything that it holds.
With separate indexes, no other project or domain can crowd a search or change its order. A domain
gets its indexes when it first becomes too large to scan, so small projects cost the server nothing.
"""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from fourfold.errors import StoreError
from fourfold.stores.neo4j.database import Database
from fourfold.stores.neo4j.names import vector_property

#: How long to wait for a new index. One for a domain that has just outgrown scanning fills in under
#: a second. One that takes longer is being built over a whole import, and searches scan until it is
#: done.
FILL_SECONDS = 5
_POLL_SECONDS = 0.05
#: Search statistics are reset this often, since a kind's share of its domain changes.
_STATS_SECONDS = 300
_RECENT = 5


@dataclass(frozen=True, slots=True)
class Index:
    name: str
    definition: str
    """The statement that creates it. Cypher takes no parameter for an index's label or property, so
    they are written into it. They are a hash and a number, never user input.
    """


@dataclass(slots=True)
class SearchStats:
    """What earlier searches for some kinds in one domain showed, to skip futile attempts."""

    passages: int = 0
    """A lower bound on how many passages those kinds have."""
    widenings: deque[int] = field(default_factory=lambda: deque(maxlen=_RECENT))
    """By what factor recent searches of the vector index had to widen to find enough notes."""

    def widening(self) -> int:
        """Return the smallest recent factor, so that one unusual query does not widen the rest."""
        recent = self.widenings.copy()
        return min(recent) if len(recent) == _RECENT else 1


def vector_index(label: str, dimensions: int) -> Index:
    # Unit vectors rank by distance as by cosine, and Neo4j computes a distance in half the time.
    # Quantised, an index that has grown commit by commit answers seven times as fast on 5.26.
    return Index(
        f"{label}_{vector_property(dimensions)}",
        f"""CREATE VECTOR INDEX $name IF NOT EXISTS
        FOR (p:{label}) ON p.{vector_property(dimensions)}
        OPTIONS {{indexConfig: {{
            `vector.dimensions`: {dimensions:d},
            `vector.similarity_function`: 'euclidean',
            `vector.quantization.enabled`: true}}}}""",
    )


def word_index(label: str) -> Index:
    return Index(
        f"{label}_tokens",
        f"""CREATE FULLTEXT INDEX $name IF NOT EXISTS FOR (p:{label}) ON EACH [p.tokens]
        OPTIONS {{indexConfig: {{
            `fulltext.analyzer`: 'whitespace', `fulltext.eventually_consistent`: false}}}}""",
    )


class Indexes:
    """Remembers which indexes this process has seen online, and the statistics of its searches."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._online: set[Index] = set()
        self._stats: dict[tuple[str, tuple[str, ...]], SearchStats] = {}
        self._forget_at = 0.0

    def search_stats(self, label: str, kinds: tuple[str, ...]) -> SearchStats:
        if time.monotonic() > self._forget_at:
            self._stats, self._forget_at = {}, time.monotonic() + _STATS_SECONDS
        return self._stats.setdefault((label, kinds), SearchStats())

    def ready(self, index: Index) -> bool:
        """Create the index if nobody has, and say whether it can be searched."""
        if index in self._online:
            return True
        state = self._state(index)
        if state is None:
            self._database.define(index.definition, name=index.name)
            deadline = time.monotonic() + FILL_SECONDS
            while (state := self._state(index)) == "POPULATING" and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)
        if state == "FAILED":
            raise StoreError(
                f"Neo4j at {self._database.address} could not build an index: see its log, then "
                f"run DROP INDEX {index.name}; the next search builds it again"
            )
        if state == "ONLINE":
            self._online.add(index)
        return state == "ONLINE"

    @contextmanager
    def using(self, index: Index) -> Iterator[None]:
        """After a failure in the block, check the index again. A restore may have removed it."""
        try:
            yield
        except StoreError:
            self._online.discard(index)
            raise

    def _state(self, index: Index) -> str | None:
        rows = self._database.read(
            "SHOW INDEXES YIELD name, state WHERE name = $name", name=index.name
        )
        return rows[0]["state"] if rows else None
