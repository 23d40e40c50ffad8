"""Times a server on a store that `million.py` has filled, and says what a Neo4j takes up."""

import re
import statistics
import subprocess
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

import anyio
import psutil

from benchmarks import contenders, speed
from benchmarks.synthetic import PROJECT
from fourfold import Memory
from fourfold.model.records import Link
from fourfold.model.scope import Scope
from fourfold.model.times import now
from fourfold.model.vocabulary import LINK_TYPES
from fourfold.stores.neo4j.search import Search
from fourfold.stores.opening import open_store
from fourfold.stores.records import Change, Filter

HUB_LINKS = 10_000
_RECALLED, _NEAREST = 10, 30


class Samples:
    """Replays saved notes and questions through the methods of `History`, each of them once."""

    def __init__(self, questions: list[str], drafts: list[dict]) -> None:
        self.question, self._drafts = iter(questions).__next__, iter(drafts)

    def notes(self, count: int):
        return islice(self._drafts, count)


def time_server(
    store: str, folder: Path, calls: int, questions: list[str], drafts: list[dict]
) -> None:
    """Time the calls, after as many untimed ones in which the server and Neo4j warm up."""
    with closing(open_store(store)) as opened:
        added = int(opened.state(PROJECT, "added").get("added", "0"))
        opened.commit(PROJECT, Change(state={"added": str(added + 2 * calls)}))
    everyone = [contenders.floor(), contenders.fourfold(store, PROJECT, folder)]
    samples = Samples(questions, drafts[added:])
    speed.report(*anyio.run(speed.time_calls, everyone, samples, [], calls, calls))


def report(
    home: Path, calls: int, url: str, pid: int, questions: list[str], drafts: list[dict]
) -> None:
    time_server(url, home, calls, questions, drafts)
    with Memory(url, PROJECT) as memory:
        _footprint(home, pid)
        _hub(memory._store)
        print("Comparing with a scan of every vector takes a few minutes.", flush=True)
        _recall(memory, questions[:_RECALLED])


def _milliseconds(call, argument) -> float:
    start = time.perf_counter()
    call(argument)
    return 1000 * (time.perf_counter() - start)


def _hub(store) -> None:
    """Time one hop from a hub, which is the only part of a traversal that its links could slow."""
    scope = Scope(PROJECT)
    spokes = store.ids(PROJECT, "", HUB_LINKS)
    hub, modest = store.ids(PROJECT, "f", 2)
    said = {"state": "accepted", "confidence": 0.5, "origin": "local", "reason": "", "since": now()}
    for target, sources in ((modest, spokes[:40]), (hub, spokes)):
        if len(store.links(PROJECT, [target])) < len(sources):
            links = [Link(source=id, target=target, type="supports", **said) for id in sources]
            store.commit(PROJECT, Change(links=links))
        hops = [
            _milliseconds(lambda id: store.walk(scope, [id], LINK_TYPES, 32), target)
            for _ in range(60)
        ]
        print(f"a hop from a note with {len(sources):,} links: {statistics.median(hops):.0f} ms")


def _recall(memory: Memory, questions: list[str]) -> None:
    store, vectors = memory._store, memory._embedder.embed(questions).vectors
    scope, where = Scope(PROJECT), Filter("code")
    found = [store.nearest(scope, where, vector[None], _NEAREST)[0] for vector in vectors]
    exact = Search(store._database, store._indexes, scope, where, _NEAREST).nearest_exact(vectors)
    shared = [len({*some} & {*all}) / _NEAREST for some, all in zip(found, exact, strict=True)]
    print(f"recall of the {_NEAREST} nearest code notes: {statistics.mean(shared):.3f}")


def _footprint(home: Path, pid: int) -> None:
    database = home / "data" / "databases" / "neo4j"
    sizes = {"records": 0, "range indexes": 0, "full-text indexes": 0, "vector indexes": 0}
    for file in filter(Path.is_file, database.rglob("*")):
        provider = re.search(r"schema/index/(range|fulltext|vector)", file.as_posix())
        part = f"{provider[1].replace('full', 'full-')} indexes" if provider else "records"
        sizes[part] += file.stat().st_size
    for part, size in sizes.items():
        print(f"{part}: {size / 1e9:.2f} GB")
    jcmd = Path(f"/proc/{pid}/exe").resolve().with_name("jcmd")
    for command in ("GC.run", "GC.heap_info"):
        heap = subprocess.run([jcmd, str(pid), command], capture_output=True, text=True).stdout
    used = sum(map(int, re.findall(r"Gen .*?used (\d+)K", heap)))
    print(f"Neo4j's heap after a collection: {used / 1e3:.0f} MB")
    print(f"Neo4j: {psutil.Process(pid).memory_info().rss / 1e6:.0f} MB resident")
