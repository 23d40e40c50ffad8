"""The constraints and indexes that all projects share, and the steps that bring them up to date."""

from fourfold.errors import StoreError
from fourfold.stores.neo4j.clauses import ANY_LINK
from fourfold.stores.neo4j.database import Database, Run
from fourfold.stores.neo4j.hubs import RANK_OLDER_LINKS
from fourfold.stores.neo4j.names import uid
from fourfold.stores.records import STORE_PROJECT, UPGRADE_PENDING


def _unique(label: str) -> str:
    return (
        f"CREATE CONSTRAINT fourfold_{label.lower()} IF NOT EXISTS"
        f" FOR (n:{label}) REQUIRE n.uid IS UNIQUE"
    )


def _index(name: str, label: str, *properties: str) -> str:
    columns = ", ".join(f"n.{property}" for property in properties)
    return f"CREATE INDEX fourfold_{name} IF NOT EXISTS FOR (n:{label}) ON ({columns})"


_MARK_FOR_UPGRADE = f"""
    MATCH (p:Project) WITH p LIMIT 1
    MERGE (s:State {{uid: '{uid(STORE_PROJECT, UPGRADE_PENDING)}'}})
    SET s.key = '{UPGRADE_PENDING}', s.value = 'yes'"""

#: Neo4j plans a statement again whenever a name in it is first stored, which takes seconds.
_CREATE_NAMES = (
    f"""UNWIND split('{ANY_LINK}|VERSION_OF|FINDS|PART_OF|ABOUT|AGAINST', '|') AS name
    CALL db.createRelationshipType(name)""",
    """UNWIND [
        'architecture', 'authority', 'code', 'commits', 'confidence', 'domain', 'embedded', 'error',
        'holder', 'id', 'infrastructure', 'key', 'length', 'line', 'note', 'owner', 'position',
        'record', 'requirements', 'since', 'stage', 'state', 'terms', 'text', 'tick', 'tokens',
        'touches', 'turns', 'type', 'until', 'value', 'vector', 'writes'
    ] AS name CALL db.createProperty(name)""",
    "CALL db.createLabel('Version')",
)

#: Step n takes a database from version n to n + 1. A released step never changes, and each of its
#: statements can be run twice: Neo4j cannot change the schema and record that in one transaction.
#: One that changes data does a batch, and is run for as long as it returns a row.
STEPS = (
    (
        *map(_unique, ("Project", "Note", "Passage", "Word", "Finding", "State", "Job")),
        _index("notes_by_time", "Note", "shelf", "at"),
        _index("notes_by_kind", "Note", "shelf", "kind", "at"),
        _index("keys_by_time", "Key", "name", "at", "arrival"),
        _index("jobs_in_order", "Job", "queue", "arrival"),
    ),
    # A release that reads only version 1 would show suppressed notes, and store purged ones again.
    (_unique("Tombstone"),),
    (_unique("Journal"),),
    (RANK_OLDER_LINKS,),
    # A release that reads only version 4 would store secrets and stems as it did before.
    (_MARK_FOR_UPGRADE, *_CREATE_NAMES),
)
VERSION = len(STEPS)


def prepare(database: Database) -> None:
    found = database.read("MATCH (s:Fourfold) RETURN max(s.version)")[0][0] or 0
    if found < VERSION:
        database.define(_unique("Fourfold"))
        found = database.writing(lambda run: _migrate(run, database))
    if found > VERSION:
        raise StoreError(
            f"Neo4j at {database.address} was written by a newer Fourfold (schema {found}; "
            f"this one reads up to {VERSION}): upgrade Fourfold"
        )


def _migrate(run: Run, database: Database) -> int:
    """Apply the missing steps under a lock. Constraints created concurrently deadlock."""
    [[found]] = run(
        "MERGE (s:Fourfold {uid: 'schema'}) SET s.version = coalesce(s.version, 0) RETURN s.version"
    )
    if found >= VERSION:
        return int(found)
    for step in STEPS[found:]:
        for statement in step:
            while database.define(statement):
                pass
    database.writing(lambda apart: apart("CALL db.awaitIndexes()"))
    run("MATCH (s:Fourfold) SET s.version = $version", version=VERSION)
    return VERSION
