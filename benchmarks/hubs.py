"""Times a traversal through a note with 10,000 links, against one through a note with 100."""

import argparse
import statistics
import tempfile
import time
import uuid
from contextlib import closing
from pathlib import Path

from benchmarks.notes import History
from fourfold import Draft, Memory
from fourfold.schema.link_building import default_link_ends, make_link
from fourfold.stores.opening import open_store
from fourfold.stores.records import Change

SIZES, CALLS = (100, 10_000), 40


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", help="a Neo4j's URL; by default, a new file")
    given, project = parser.parse_args(), f"hubs-{uuid.uuid4().hex}"
    with tempfile.TemporaryDirectory() as scratch:
        location = given.store or Path(scratch, "memory.db")
        with (
            Memory(location, project, model=None) as memory,
            closing(open_store(location)) as store,
        ):
            commits = (note for note in History().notes(10**6) if note["kind"] == "commit")
            links = {}
            for size in SIZES:
                hub = Draft(domain="architecture", content=f"Decided for {size}", at="2015-01-01")
                ids = memory.record([hub, *(Draft(**next(commits)) for _ in range(size))]).ids
                centre, *others = memory._view().notes(ids).values()
                links[size] = [
                    make_link(default_link_ends(n, centre), "cited", "reference") for n in others
                ]
                store.commit(project, Change(links=links[size]))
            times = {size: [] for size in SIZES}
            for call in range(CALLS):
                for size, own in links.items():
                    # A write to the hub, so that no call is answered from this process's copy.
                    store.commit(project, Change(links=own[:1]))
                    began = time.perf_counter()
                    answer = memory.traverse(start=own[call].source)
                    times[size].append(time.perf_counter() - began)
                    assert own[0].target in [note.id for note in answer.notes]
    for size, taken in times.items():
        print(f"{size:6,} links: {1000 * statistics.median(taken):.1f} ms")


if __name__ == "__main__":
    main()
