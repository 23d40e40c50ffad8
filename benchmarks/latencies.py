"""Times `Memory` on a Neo4j that `million.py` has loaded, and says what that Neo4j takes up."""

import os
import re
import statistics
import subprocess
import time
from itertools import count
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from benchmarks.notes import FULL_MODEL
from benchmarks.synthetic import PROJECT
from fourfold import Draft, Memory
from fourfold.embedding.files import locate
from fourfold.model.records import Link
from fourfold.model.scope import Scope
from fourfold.model.times import now
from fourfold.model.vocabulary import LINK_TYPES
from fourfold.stores.interface import Change, Filter
from fourfold.stores.neo4j.search import _SCAN_VECTORS, _UNLIMITED, Search

#: Of each operation: first untimed, while Neo4j plans its queries and compiles itself, then timed.
WARM_UP_SECONDS, TIMED_SECONDS = 15, 25
MOST_CALLS = 150
HUB_LINKS = 10_000
_RECALLED, _NEAREST = 20, 30


class Floor:
    """One fp32 MiniLM embedding, on one thread."""

    def __init__(self) -> None:
        network, tokenizer = locate(FULL_MODEL)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(str(network), options)
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()

    def __call__(self, text: str) -> None:
        ids = np.array([self._tokenizer.encode(text).ids])
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        self._session.run(None, feed)


def report(home: Path, url: str, pid: int, questions: list[str], drafts: list[dict]) -> None:
    """No question is asked twice, so a copy in the process rarely spares Neo4j a read."""
    floor = Floor()
    with Memory(url, PROJECT) as memory:
        known = memory._store.state(PROJECT, "added").get("added", "0")
        fresh = [Draft(**draft) for draft in drafts[int(known) :]]
        added = count(int(known) + 1)

        def add(draft: Draft) -> None:
            assert memory.add(draft).outcome == "new"
            next(added)

        operations = {
            "search, one domain": (lambda text: memory.search(text, "code"), questions[0::3]),
            "search, all domains": (memory.search, questions[1::3]),
            "traverse": (memory.traverse, questions[2::3]),
            "add": (add, fresh),
        }
        print(f"load average before: {os.getloadavg()[0]:.1f}")
        print("| operation | calls | median, ms | p95, ms | floor, ms | median / floor |")
        for name, (call, inputs) in operations.items():
            print(f"| {name} | {_timed(call, iter(inputs), floor)} |", flush=True)
        memory._store.commit(PROJECT, Change(state={"added": str(next(added))}))
        print(f"load average after: {os.getloadavg()[0]:.1f}")
        _footprint(home, pid)
        _hub(memory._store)
        _recall(memory, questions[:_RECALLED])


def _timed(call, inputs, floor: Floor) -> str:
    for seconds, most in ((WARM_UP_SECONDS, MOST_CALLS // 3), (TIMED_SECONDS, MOST_CALLS)):
        calls, floors, deadline = [], [], time.monotonic() + seconds
        while len(calls) < most and time.monotonic() < deadline and (one := next(inputs, None)):
            floors.append(_milliseconds(floor, getattr(one, "content", one)))
            calls.append(_milliseconds(call, one))
    median, least = statistics.median(calls), statistics.median(floors)
    p95 = np.percentile(calls, 95)
    return f"{len(calls)} | {median:.0f} | {p95:.0f} | {least:.1f} | {median / least:.0f}"


def _milliseconds(call, argument) -> float:
    start = time.perf_counter()
    call(argument)
    return 1000 * (time.perf_counter() - start)


def _hub(store) -> None:
    """One hop in the store, which is all of a traversal that a note's links could slow."""
    scope = Scope(PROJECT)
    spokes = store.ids(PROJECT, "", HUB_LINKS)
    hub, modest = store.ids(PROJECT, "f", 2)
    said = {"state": "accepted", "confidence": 0.5, "origin": "local", "reason": "", "since": now()}
    for target, sources in ((modest, spokes[:40]), (hub, spokes)):
        if len(store.links(PROJECT, [target])) < len(sources):
            links = [Link(source=id, target=target, type="supports", **said) for id in sources]
            store.commit(PROJECT, Change(links=links))
        hops = [
            _milliseconds(lambda id: store.walk(scope, [id], LINK_TYPES, 1, 32), target)
            for _ in range(60)
        ]
        print(f"a hop from a note with {len(sources):,} links: {statistics.median(hops):.0f} ms")


def _recall(memory: Memory, questions: list[str]) -> None:
    store, vectors = memory._store, memory._embedder.embed(questions).vectors
    scope, where = Scope(PROJECT), Filter("code")
    found = [store.nearest(scope, where, vector[None], _NEAREST)[0] for vector in vectors]
    exact = Search(store._database, store._indexes, scope, where, _NEAREST)._scan(
        _SCAN_VECTORS, _UNLIMITED, vectors=vectors.tolist(), property=f"embedding_{len(vectors[0])}"
    )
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
    for name, process in (("Neo4j", pid), ("Fourfold, with the floor's model", os.getpid())):
        resident = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
        print(f"{name}: {int(resident[1]) / 1e3:.0f} MB resident")
