"""One writer at a time in each project."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from fourfold.stores.neo4j.database import Rows, Run
from fourfold.stores.neo4j.names import uid

#: Numbers that one turn can give out. A project then has 2 ** 39 turns in a 64-bit integer.
_ARRIVALS = 2**24


class WriteLock:
    """Holds the project's lock until the transaction ends.

    Neo4j reads what is committed, so a check that is followed by a write is safe only under a lock.
    Taking the same one first also means that writers never deadlock.
    """

    def __init__(self, run: Run, project: str) -> None:
        self.run, self.project = run, project
        [[turn]] = run(
            """MERGE (p:Project {uid: $uid}) ON CREATE SET p.name = $name
            SET p.turns = coalesce(p.turns, 0) + 1 RETURN p.turns""",
            uid=uid(project),
            name=project,
        )
        self.number: int = turn
        self._next: int = turn * _ARRIVALS

    def arrivals(self, count: int) -> range:
        """Rising numbers, above all that the project has given out."""
        self._next += count
        return range(self._next - count, self._next)

    @contextmanager
    def together(self) -> Iterator[None]:
        """Statements that return nothing, sent as one: a round trip costs more than most of them.

        Neo4j plans each combination anew, so give the same ones every time, even with no rows.
        """
        run, queries, parameters = self.run, list[str](), dict[str, object]()

        def hold(query: str, /, **own: object) -> Rows:
            parameters.update({f"{name}_{len(queries)}": value for name, value in own.items()})
            queries.append(query)
            return []

        self.run = hold
        try:
            yield
        finally:
            self.run = run
        run(_joined(*queries), **parameters)


@cache
def _joined(*queries: str) -> str:
    named = (re.sub(r"\$\w+", rf"\g<0>_{n}", query) for n, query in enumerate(queries))
    return "\n".join(f"CALL () {{ {query} }}" for query in named)
