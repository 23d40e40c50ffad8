"""Times `ingest` of a repository, and compares that with only embedding its texts."""

import argparse
import random
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.contenders import PROGRAM
from benchmarks.notes import FULL_MODEL
from benchmarks.servers.minilm import MiniLM
from fourfold import Memory
from fourfold.graph.indexing import embedding_text, versions_of
from fourfold.inference.embedding.files import locate
from fourfold.stores.opening import open_store

#: Texts that are embedded to find the floor's rate.
SAMPLE = 1_000
_POLL_SECONDS = 3


def texts(file: Path) -> list[str]:
    with closing(open_store(file)) as store:
        passages = [p for p in store.passages("default", store.ids("default"), None) if p.vector]
        versions = versions_of(store, "default", passages)
    return [embedding_text(versions[p.note, p.id], p) for p in passages]


def floor_seconds(every: list[str]) -> float:
    model, sample = MiniLM(*map(str, locate(FULL_MODEL))), random.Random(1).choices(every, k=SAMPLE)
    began = time.perf_counter()
    for text in sample:
        model.embed(text)
    return (time.perf_counter() - began) * len(every) / SAMPLE


def first_answer(file: Path, question: str, ingest: subprocess.Popen) -> float | None:
    """Measure how soon a decision record first comes top of an answer."""
    with Memory(file) as memory:
        while ingest.poll() is None:
            if [note for note in memory.traverse(question).notes[:1] if note.kind == "decision"]:
                return time.perf_counter()
            time.sleep(_POLL_SECONDS)
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("question", help="one that a decision record answers")
    parser.add_argument("--store", type=Path, help="a new file, to keep")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        file = given.store or Path(scratch, "memory.db")
        command = [PROGRAM, "ingest", "--root", given.repository, "--store", file]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        began = time.perf_counter()
        with subprocess.Popen(command, **quiet) as ingest:
            answered = first_answer(file, given.question, ingest)
        ended = time.perf_counter()
        if ingest.returncode:
            raise SystemExit("ingest failed")
        subprocess.run(command, check=True, **quiet)
        again, whole, every = time.perf_counter() - ended, ended - began, texts(file)
    floor = floor_seconds(every)
    print(f"embedding {len(every):,} texts at the floor's rate: {floor:.0f} s")
    print(f"ingest: {whole:.0f} s, {whole / floor:.2f} of that")
    if answered:
        print(f"first answer: {answered - began:.0f} s, {(answered - began) / whole:.1%} of it")
    print(f"with nothing new: {again:.1f} s, {again / whole:.1%} of the ingest")


if __name__ == "__main__":
    main()
