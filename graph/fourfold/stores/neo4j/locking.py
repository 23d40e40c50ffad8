"""The lock that allows one writer at a time in each project."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from fourfold.stores.neo4j.database import Rows, Run
from fourfold.stores.neo4j.names import uid

#: How many sequence numbers one transaction can give out. A 64-bit integer then allows a project 2
#: ** 39 transactions.
_NUMBERS_PER_LOCK = 2**24


class WriteLock:
    """Holds the project's lock until the transaction ends.

    Neo4j reads what is committed, so a check that is followed by a write is safe only under a lock.
    Taking the same one first also means that writers never deadlock.
    """

    def __init__(self, run: Run, project: str) -> None:
        self.run, self.project = run, project
        [[number]] = run(
            """MERGE (p:Project {uid: $uid}) ON CREATE SET p.name = $name
            SET p.turns = coalesce(p.turns, 0) + 1 RETURN p.turns""",
            uid=uid(project),
            name=project,
        )
        self.number: int = number
        self._next: int = number * _NUMBERS_PER_LOCK

    def arrivals(self, count: int) -> range:
        """Reserve sequence numbers that are higher than any the project has given out."""
        self._next += count
        return range(self._next - count, self._next)

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Send the block's statements as one, since a round trip costs more than most of them.

        They must return nothing. Neo4j plans each combination anew, so run the same ones every
        time, even with no rows.
        """
        run, queries, parameters = self.run, list[str](), dict[str, object]()

        def collect(query: str, /, **own: object) -> Rows:
            parameters.update({f"{name}_{len(queries)}": value for name, value in own.items()})
            queries.append(query)
            return []

        self.run = collect
        try:
            yield
        finally:
            self.run = run
        run(_combine(*queries), **parameters)


@cache
def _combine(*queries: str) -> str:
    named = (re.sub(r"\$\w+", rf"\g<0>_{n}", query) for n, query in enumerate(queries))
    return "\n".join(f"CALL () {{ {query} }}" for query in named)
