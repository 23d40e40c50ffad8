"""How Fourfold answers with a million notes in one Neo4j. `docs/speed.md` has the figures.

    python -m benchmarks.million generate FOLDER --notes 1000000
    python -m benchmarks.million check FOLDER
    python -m benchmarks.million serve FOLDER --notes 1000000    # loads, then waits
    python -m benchmarks.million measure FOLDER --notes 1000000

It starts its own Neo4j, which needs Java 21 and Maven. `serve` takes any multiple of 20,000 notes
up to what was generated. With `--sqlite`, `generate` also commits the notes to a file, and
`measure` times that.

The notes are seeded, and go through Fourfold's intake. A passage's vector is the sum of its words'
vectors, and links are made up rather than judged. `check` confirms that Neo4j's importer leaves the
same graph as ordinary commits.
"""

import argparse
import gc
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

from benchmarks import bulk
from benchmarks.synthetic import PROJECT, Project
from fourfold.model.vocabulary import DOMAIN_NAMES
from fourfold.stores.neo4j import Neo4jStore
from fourfold.stores.neo4j.indexes import vector_index, word_index
from fourfold.stores.neo4j.names import domain_label
from fourfold.stores.records import STORE_PROJECT, UPGRADE_PENDING, Change
from fourfold.stores.sqlite import SqliteStore
from fourfold.writing.intake import BATCH_SIZE
from tests.support.neo4j_process import Neo4jProcess

NEO4J = "2026.08.1"
PART = 20_000
#: Questions, and notes to add, that are kept with each part.
SAMPLES = 600
DIMENSIONS = 384
#: With the vector indexes, 12 GB in all.
HEAP, PAGE_CACHE = "3g", "7g"
#: As Neo4j's own neo4j.conf has it.
_VECTOR_API = "--add-modules=jdk.incubator.vector"
_DAY = 86_400


def generate(folder: Path, notes: int, file: SqliteStore | None) -> None:
    project, writer = Project(folder / "words.npy"), bulk.Writer()

    def change() -> Change:
        made = project.change(BATCH_SIZE)
        if file:
            file.commit(PROJECT, made)
        return made

    for part in _parts(folder, notes):
        gc.freeze()
        writer.part(part, (change() for _ in range(PART // BATCH_SIZE)))
        questions = [project.question() for _ in range(SAMPLES)]
        samples = {"questions": questions, "drafts": project.drafts(SAMPLES)}
        (part / "samples.json").write_text(json.dumps(samples))
        print(f"{part.name}: {time.process_time():.0f} s of CPU so far", flush=True)


def check(folder: Path) -> None:
    """Check that the importer leaves the same graph as the same commits do."""
    project, part = Project(folder / "words.npy"), folder / "checked"
    changes = [project.change(100) for _ in range(2)]
    shutil.rmtree(part, ignore_errors=True)
    bulk.Writer().part(part, changes)
    with _imported(folder / "neo4j-checked", [part]) as (_, store):
        imported = _graph(store)
        store._database.writing(lambda run: run("MATCH (n:!Fourfold) DETACH DELETE n"))
        for change in changes:
            store.commit(PROJECT, change)
        committed = _graph(store)
    if imported != committed:
        sys.exit(f"{[*imported - committed][:2]}\nbut committed:\n{[*committed - imported][:2]}")
    print(f"The same {imported.total():,} nodes and relationships, property by property.")


def serve(folder: Path, notes: int) -> None:
    home = folder / f"neo4j-{notes}"
    with _imported(home, _parts(folder, notes)) as (server, store):
        # The importer writes no schema version, so the notes were taken for an older release's.
        store.commit(STORE_PROJECT, Change(state={UPGRADE_PENDING: None}))
        _await_indexes(store, server, "constraints and range indexes")
        labels = [domain_label(PROJECT, domain) for domain in DOMAIN_NAMES]
        for what, indexes in {
            "full-text indexes": [word_index(label) for label in labels],
            "vector indexes": [vector_index(label, DIMENSIONS) for label in labels],
        }.items():
            for index in indexes:
                store._database.define(index.definition, name=index.name)
            _await_indexes(store, server, what)
        (home / "server.json").write_text(json.dumps({"url": server.url, "pid": server.pid}))
        print("Ready for `measure`.", flush=True)
        signal.pause()


def measure(folder: Path, notes: int, calls: int, file: Path | None) -> None:
    from benchmarks import latencies

    home = folder / f"neo4j-{notes}"
    samples = json.loads((_parts(folder, notes)[-1] / "samples.json").read_text())
    if file:
        latencies.time_server(str(file), folder, calls, **samples)
    else:
        latencies.report(home, calls, **json.loads((home / "server.json").read_text()), **samples)


def _parts(folder: Path, notes: int) -> list[Path]:
    return [folder / f"notes-{end:07d}" for end in range(PART, notes + 1, PART)]


@contextmanager
def _imported(home: Path, parts: list[Path]):
    shutil.rmtree(home, ignore_errors=True)
    server = Neo4jProcess(NEO4J, home)
    server.configure({"server.memory.pagecache.size": PAGE_CACHE})
    subprocess.run(
        [
            *server.java(),
            *("org.neo4j.cli.AdminTool", "database", "import", "full", "neo4j"),
            "--max-off-heap-memory=4G",
            *bulk.finish(parts, home / "sums"),
        ],
        env=os.environ | {"NEO4J_HOME": str(home), "NEO4J_CONF": str(home)},
        cwd=home,
        stdout=(home / "import.log").open("w"),
        check=True,
    )
    print(f"import: {sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]):.0f} s of CPU")
    server.start(f"-Xmx{HEAP}", _VECTOR_API, patience=_DAY)
    try:
        with closing(Neo4jStore(server.url)) as store:
            yield server, store
    finally:
        server.kill()


def _await_indexes(store: Neo4jStore, server: Neo4jProcess, what: str) -> None:
    while store._database.read("SHOW INDEXES YIELD state WHERE state = 'POPULATING'"):
        time.sleep(2)
    ticks = Path(f"/proc/{server.pid}/stat").read_text().split()[13:15]
    seconds = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    print(f"{what}: {seconds:.0f} s of Neo4j's CPU so far", flush=True)


def _graph(store: Neo4jStore) -> Counter:
    """Each node, with each relationship that leaves it. The journal and the project's `commits`
    are only of recent commits."""
    rows = store._database.read(
        """MATCH (n:!Fourfold&!Journal) OPTIONAL MATCH (n)-[r]->(m)
        RETURN labels(n), type(r), m.uid, n {.*, commits: null}, properties(r)"""
    )
    return Counter(
        repr([sorted(labels), type, end, *(sorted((one or {}).items()) for one in properties)])
        for labels, type, end, *properties in rows
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("step", choices=["generate", "check", "serve", "measure"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--notes", type=int, default=1_000_000)
    parser.add_argument("--calls", type=int, default=100, help="a multiple of 10, up to 150")
    parser.add_argument("--sqlite", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    folder = arguments.folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if arguments.step == "check":
        check(folder)
    elif arguments.step == "measure":
        measure(folder, arguments.notes, arguments.calls, arguments.sqlite)
    elif arguments.step == "serve":
        serve(folder, arguments.notes)
    else:
        with closing(SqliteStore(arguments.sqlite)) if arguments.sqlite else nullcontext() as file:
            generate(folder, arguments.notes, file)


if __name__ == "__main__":
    main()
