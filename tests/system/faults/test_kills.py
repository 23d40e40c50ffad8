"""kill -9 at seeded moments. FOURFOLD_TEST_KILLS is their number on each store."""

import gzip
import json
import os
import random
import shutil
import signal
import subprocess
import sys
from itertools import count

import pytest

from fourfold import Memory
from fourfold.stores.neo4j import Neo4jStore, schema
from fourfold.writing.pipeline import LEASE_SECONDS
from fourfold_services.sync import rounds
from fourfold_services.sync.notes import RemoteNotes
from tests.library import notes
from tests.library.retention.days import captured
from tests.services.sources.reading import record
from tests.support.command import CHECKOUT
from tests.support.repositories import Repository
from tests.system.faults.damage import filled, flaws, gist, new_project, pass_on_the_store
from tests.system.faults.victims import WORK
from tests.system.released import graphs
from tests.system.released.test_formats import RELEASES

KILLS = -(-int(os.environ.get("FOURFOLD_TEST_KILLS") or 6) // len(WORK))
SEED = os.environ.get("FOURFOLD_TEST_SEED") or "0"
#: Each is there before the work begins. A dream merges the pairs.
EARLIER = [
    captured(text)
    for text in (
        *("The kiln is emptied every night.", "kiln gets emptied every night"),
        *("The cap is 1,000 rows.", "The cap is 1000 rows."),
    )
]
#: It stands in for the node that holds Neo4j's version, which other tests share.
MARKER = "KilledMigration"

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")


@pytest.fixture(scope="module")
def forker():
    kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
    with subprocess.Popen(
        [sys.executable, "-m", "tests.system.faults.victims"],
        cwd=CHECKOUT,
        env=kept | {"GIT_CONFIG_GLOBAL": os.devnull, "OPENBLAS_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def victim(**order):
            process.stdin.write(json.dumps(order, default=str) + "\n")
            process.stdin.flush()
            said = {"acknowledged": []}
            while "exit" not in said:
                for name, value in json.loads(process.stdout.readline()).items():
                    said[name] = [*said[name], value] if name == "acknowledged" else value
            return said

        yield victim


def material(work, folder):
    """What the work reads. Each round gets a copy."""
    folder.mkdir()
    if work == "import":
        with filled(folder.parent / "source.db") as source:
            notes.write_lines(folder / "export.jsonl", source.export())
    if work in ("ingest", "sync"):
        shop = Repository(folder / "shop")
        shop.commit("Decide", {"docs/adr/0001-queue.md": record(), "queue.py": '"""Orders."""\n'})
        successor = record("## Status\n\nAccepted. Supersedes ADR-1.", "Log orders")
        shop.commit("Think again", {"docs/adr/0002-log.md": successor})
        shop.commit("Append orders to a log, for ADR-2", {"log.py": '"""The log."""\n'})
        shop.commit("Drop the queue", {"queue.py": None})
    if work == "sync":
        shop.clone(folder / "origin.git", "--bare")
        shop.git("remote", "add", "origin", "../origin.git")
        with filled(folder.parent / "source.db") as source:
            source.link("CFG-1", "LIB-1", type="relates_to", reason="Renewals use the gateway.")
            rounds.sync(source, RemoteNotes(folder / "shop", None, "x"))


def older_store(location, folder):
    """The first release's."""
    if isinstance(location, str):
        with Memory(location, project := new_project(), model=None) as memory:
            database = memory._store._database
            graph = gzip.decompress((RELEASES[0] / "neo4j.json.gz").read_bytes()).decode()
            graphs.load(database, graph, project)
            database.writing(
                lambda run: run(f"MERGE (s:{MARKER} {{uid: 'schema'}}) SET s.version = 1")
            )
        return location, project
    (folder / "s.db").write_bytes(gzip.decompress((RELEASES[0] / "sqlite.db.gz").read_bytes()))
    return folder / "s.db", "library"


@pytest.mark.parametrize("work", WORK)
def test_a_kill_loses_nothing_and_leaves_no_flaw(work, location, forker, tmp_path, monkeypatch):
    material(work, tmp_path / "material")
    numbers, migrating = count(), work == "migration"

    def begin():
        folder = shutil.copytree(tmp_path / "material", tmp_path / f"round {next(numbers)}")
        if migrating:
            store, project = older_store(location, folder)
        else:
            store = location if isinstance(location, str) else folder / "s.db"
            with Memory(store, project := new_project(), model=None) as memory:
                memory.record(EARLIER)
                memory.catch_up()
        order = {"work": work, "store": store, "project": project, "folder": folder}
        return order | {"model": None, "marker": MARKER if migrating else "Fourfold"}

    def opened(order):
        monkeypatch.setattr(Neo4jStore, "projects", lambda _: [order["project"]])
        return Memory(order["store"], order["project"], model=None)

    order = begin()
    counts = forker(**order, fuse=["commits", 0, 0])["counts"]
    with opened(order) as memory:
        whole = gist(memory)
    assert migrating or counts["commits"]
    chance = random.Random(f"{SEED} {work}")
    for _ in range(KILLS):
        counting = chance.choice([what for what, number in counts.items() if number])
        seconds = chance.uniform(0, 0.01) if counting == "commits" else 0
        fuse, order = [counting, chance.randint(1, counts[counting]), seconds], begin()
        while (said := forker(**order, fuse=fuse))["exit"] == 0:
            fuse[1], order = max(1, fuse[1] * 9 // 10), begin()  # This run took fewer steps.
        assert said["exit"] == -signal.SIGKILL, fuse
        with opened(order) as memory:
            assert flaws(memory) == {}, fuse
            stored = {
                (r["note"], r["content"]) for r in memory.export() if r["record"] == "version"
            }
            assert set(map(tuple, said["acknowledged"])) <= stored, fuse
            assert migrating or {d.content for d in EARLIER} <= {text for _, text in stored}, fuse
            # The same command finishes the work, once the dead process's leases have run out.
            pass_on_the_store(memory, LEASE_SECONDS)
            assert forker(**order, fuse=["commits", 0, 0])["exit"] == 0, fuse
            if not migrating:
                memory.catch_up()
            assert (gist(memory), flaws(memory)) == (whole, {}), fuse
            if migrating and isinstance(location, str):
                read = memory._store._database.read
                assert read(f"MATCH (s:{MARKER}) RETURN s.version")[0][0] == schema.VERSION
