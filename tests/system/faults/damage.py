"""A store with a story in it, and a hand that reaches past the library to break it."""

import json
import uuid
from contextlib import contextmanager

from fourfold import Memory
from fourfold.admin.doctor import Doctor
from fourfold.stores.neo4j.names import uid
from fourfold.stores.sqlite import SqliteStore
from tests.library import notes

STORY = (
    *(notes.NEED, notes.CHOICE, notes.CHANGE, notes.OUTAGE),
    *(notes.SUCCESSOR, notes.CEILING, notes.DEMAND),
)


def new_project():
    return f"test-{uuid.uuid4().hex[:12]}"


def tamper(memory, name, sql, cypher):
    """In SQL `:pk` and `:id` are that note's; in Cypher it is `n`. Both have `project`."""
    id, database = notes.get(memory, name).id if name else None, memory._store._database
    if isinstance(memory._store, SqliteStore):
        with database.writing() as db:
            pk = db.execute("SELECT max(pk) FROM notes WHERE id = ?", (id,)).fetchone()[0]
            for statement in sql.split(";"):
                db.execute(statement, {"pk": pk, "id": id, "project": memory._project})
    else:
        query = f"MATCH (n:Note {{uid: $uid}}) {cypher}" if name else cypher
        named = {"uid": uid(memory._project, id or ""), "project": uid(memory._project)}
        database.writing(lambda run: run(query, **named))


def pass_on_the_store(memory, seconds):
    """To a lease, that is the same as its end moving the other way."""
    end = f"until - {seconds}"
    cypher = f"MATCH (j:Job) WHERE j.uid STARTS WITH $project AND j.until > 0 SET j.until = j.{end}"
    tamper(memory, None, f"UPDATE jobs SET until = {end} WHERE until > 0", cypher)


def flaws(memory):
    return {flaw.kind: flaw.where for flaw in Doctor(memory).examine()}


def records(memory):
    """Without the header, which tells of jobs."""
    return list(memory.export())[1:]


def gist(memory):
    """What is the same however often the work was begun, and whenever."""
    kept = {
        "note": ("id", "status", "stage", "content"),
        "version": ("note", "version", "content"),
        "revision": ("id", "status"),
        "finding": ("id", "state"),
    }
    found = set()
    for row in memory.export():
        if row["record"] == "link" and row["origin"] != "local":
            found.add(json.dumps([row[name] for name in ("source", "type", "target", "state")]))
        elif row["record"] in kept:
            found.add(json.dumps([row[name] for name in ("record", *kept[row["record"]])]))
    return found


@contextmanager
def filled(location, project=None, **options):
    with Memory(location, project or new_project(), **{"model": None} | options) as memory:
        memory.record(STORY)
        memory.catch_up()
        yield memory
