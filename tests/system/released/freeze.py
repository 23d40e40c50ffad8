"""Writes what a release stores: `python -m tests.system.released.freeze FOLDER NEO4J_URL`.

Run it once for each release, into a new folder here. A folder that is committed never changes.
"""

import contextlib
import gzip
import json
import sys
import tempfile
import uuid
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from fourfold import Memory
from tests.library import notes
from tests.system.released import graphs

PROJECT = "library"
VIEWER = "ada"


def fill(memory):
    story = notes.story(memory)
    notes.add(memory, notes.SUCCESSOR, notes.CEILING, notes.DEMAND)
    later = {"content": "Borrowers can renew a loan online, twice.", "changed": "2025-07-01"}
    notes.add(memory, notes.edited(notes.NEED, **later))
    notes.add(
        memory, notes.fact("Zoë keeps the 図書館 keys.", "KEYS-1", author=VIEWER, private=True)
    )
    memory.link("CFG-1", story.need, type="relates_to", reason="Renewals use the gateway.")
    memory.revise("ADR-2", "The move waits for the summer.", evidence=["INC-1"])
    memory.undo(memory.revise("LIB-2", "Perhaps too many.").id)
    memory.set_bookmarks({"place": "page 7"})
    memory.pin(["ADR-2"])
    memory.suppress([notes.add(memory, notes.fact("The kiosks are beige.", "OLD-1"))])
    memory.purge([notes.add(memory, notes.fact("A borrower's home address.", "OLD-2"))])
    memory.hold("The ledger is half moved.", "move")
    memory.catch_up()
    memory.record([notes.fact("Atlases are for reference only.", "WAIT-1", "2025-08-01")])


def opened(store, project):
    start, ticks = datetime(2025, 9, 1, tzinfo=UTC), count()
    return Memory(store, project, viewer=VIEWER, clock=lambda: start + timedelta(0, next(ticks)))


def freeze(folder, neo4j_url):
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        with opened("store.db", PROJECT) as memory:
            fill(memory)
            notes.write_lines(folder / "export.jsonl", memory.export())
        (folder / "sqlite.db.gz").write_bytes(gzip.compress(Path("store.db").read_bytes(), mtime=0))
        with opened("store.db", PROJECT) as memory:
            (folder / "git-notes.json").write_text(json.dumps(memory.exchange({}).pages, indent=0))
    project = f"frozen-{uuid.uuid4().hex[:8]}"
    with opened(neo4j_url, project) as memory:
        fill(memory)
        graph = graphs.dump(memory._store._database, project)
    (folder / "neo4j.json.gz").write_bytes(gzip.compress(graph.encode(), mtime=0))


if __name__ == "__main__":
    freeze(Path(sys.argv[1]).absolute(), sys.argv[2])
