"""One writer at a time in each project."""

from fourfold.stores.neo4j.database import Run
from fourfold.stores.neo4j.names import uid

#: Numbers that one turn can give out. A project then has 2 ** 39 turns in a 64-bit integer.
_ARRIVALS = 2**24


class Turn:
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
