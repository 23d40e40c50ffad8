"""The work that gets killed, and a process that has the library loaded and forks a victim for each
line that it reads. Before it dies, a victim says which of its writes were acknowledged."""

import gc
import importlib
import json
import os
import pkgutil
import signal
import sys
import threading
import traceback
from pathlib import Path

import fourfold
from fourfold import Memory
from fourfold.stores.neo4j import Neo4jStore
from fourfold.stores.neo4j import database as neo4j_database
from fourfold.stores.sqlite import SqliteStore
from fourfold.stores.sqlite.database import Database
from fourfold.transfer.exports import restoring
from fourfold.writing import intake
from fourfold_services import sources
from fourfold_services.ingest import ingest
from fourfold_services.sync import rounds
from fourfold_services.sync.notes import RemoteNotes
from tests.library.notes import NEED, edited
from tests.system.faults.damage import STORY


def adding(memory, folder, acknowledge):
    for draft in (*STORY, edited(NEED, content="Loans can be renewed twice.", at="2025-07-01")):
        acknowledge([memory.add(draft).note.id, draft.content])


def importing(memory, folder, acknowledge):
    memory.load(folder / "export.jsonl")
    memory.catch_up()


WORK = {
    "add": adding,
    "ingest": lambda memory, folder, _: ingest(memory, [folder / "shop"]),
    "import": importing,
    "dream": lambda memory, *_: memory.dream(),
    "sync": lambda memory, folder, _: rounds.sync(memory, RemoteNotes(folder / "shop", None, "x")),
    "migration": lambda *_: None,  # Opening the store does it.
}


class Fuse:
    """Counts statements and commits. At the chosen one it is lit, and burns `seconds`."""

    def __init__(self, counting, at, seconds):
        self.counts = {"statements": 0, "commits": 0}
        self._counting, self._at, self._seconds = counting, at, seconds
        self.timer = threading.Timer(seconds, self._blow)

    def tick(self, what):
        self.counts[what] += 1
        if (what, self.counts[what]) == (self._counting, self._at):
            self.timer.start() if self._seconds else self._blow()

    def _blow(self):
        os.kill(os.getpid(), signal.SIGKILL)


def _wire(fuse, marker):
    connect, dialect = Database._connect, neo4j_database._dialect

    def traced(self):
        db = connect(self)
        db.set_trace_callback(lambda _: fuse.tick("statements"))
        return db

    def spoken(query):
        fuse.tick("statements")
        return dialect(query.replace("(s:Fourfold", f"(s:{marker}"))

    Database._connect, neo4j_database._dialect = traced, spoken
    for store in (SqliteStore, Neo4jStore):
        store.commit = lambda *given, do=store.commit: (fuse.tick("commits"), do(*given))[1]
    # Small batches give a small input many commits.
    intake.BATCH_SIZE = restoring.BATCH_SIZE = 3


def _live(work, store, project, folder, model, marker, fuse):
    def say(**fields):
        os.write(1, f"{json.dumps(fields)}\n".encode())

    fuse = Fuse(*fuse)
    _wire(fuse, marker)
    Neo4jStore.projects = lambda _: [project]  # An upgrade must leave other tests' alone.
    with Memory(store, project, model=model) as memory:
        WORK[work](memory, Path(folder), lambda write: say(acknowledged=write))
        say(counts=fuse.counts)
        if fuse.timer.is_alive():
            fuse.timer.join()


def _serve():
    # What loads on first use would otherwise load in every victim.
    for package in (fourfold, sources):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if ".llm" not in module.name:
                importlib.import_module(module.name)
    gc.freeze()
    for line in sys.stdin:
        if not (victim := os.fork()):
            try:
                _live(**json.loads(line))
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        code = os.waitstatus_to_exitcode(os.waitpid(victim, 0)[1])
        os.write(1, f"{json.dumps({'exit': code})}\n".encode())


if __name__ == "__main__":
    _serve()
