"""The lock that allows one writer at a time in each project.

Neo4j reads what is committed, so a check that is followed by a write is safe only under a lock.
Taking the same one first also means that writers never deadlock.
"""

from fourfold.stores.neo4j.database import Run
from fourfold.stores.neo4j.names import uid

#: Holds the lock until the transaction ends. `turn` grows by one each time that it is taken.
#: Writers wait at the first SET, which must not read the node. One that does takes a second lock
#: before it waits, and the holder would deadlock with it at its own next such SET.
LOCK = """
    MERGE (project:Project {uid: $uid}) SET project.name = $name
    WITH project
    SET project.turns = coalesce(project.turns, 0) + 1
    WITH project, project.turns AS turn"""

#: How many sequence numbers one transaction can give out. A 64-bit integer then allows a project 2
#: ** 39 transactions.
NUMBERS_PER_TURN = 2**24
#: A number that is higher than any that an earlier turn gave out.
FIRST_ARRIVAL = f"turn * {NUMBERS_PER_TURN}"


def lock(run: Run, project: str) -> int:
    """Take a project's lock, and return the number of the turn."""
    return int(run(f"{LOCK} RETURN turn", uid=uid(project), name=project)[0][0])
