"""Measures a first `ingest` of a repository: its time, its memory, and how soon it answers.

The time is compared with only embedding its texts, and with another release if one is given.
"""

import argparse
import os
import random
import subprocess
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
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
#: A question counts as answered once its file is among this many notes.
FIRST = 5
_POLL_SECONDS = 0.5


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    answered: dict[str, float]
    """The seconds after which each question was answered."""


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


def run_ingest(program: str, repository: Path, file: Path, asked: dict[str, str]) -> Run:
    """Run one ingest. Meanwhile, ask each question until the file that it maps to answers it."""
    command = [program, "ingest", "--root", str(repository), "--store", str(file)]
    began, answered = time.perf_counter(), dict[str, float]()
    ingest = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    if asked:
        with Memory(file) as memory:
            while len(answered) < len(asked) and not _has_ended(ingest.pid):
                for question in asked.keys() - answered.keys():
                    if asked[question] in [n.path for n in memory.traverse(question).notes[:FIRST]]:
                        answered[question] = time.perf_counter() - began
                time.sleep(_POLL_SECONDS)
    _, status, usage = os.wait4(ingest.pid, 0)
    ingest.returncode = os.waitstatus_to_exitcode(status)
    if ingest.returncode:
        raise SystemExit(f"{program} ingest failed")
    cpu = usage.ru_utime + usage.ru_stime
    return Run(time.perf_counter() - began, cpu, usage.ru_maxrss / 1024, answered)


def _has_ended(pid: int) -> bool:
    return os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--ask", nargs=2, action="append", default=[], metavar=("QUESTION", "PATH"))
    parser.add_argument("--against", help="the `fourfold` program of another release")
    parser.add_argument("--store", type=Path, help="a new file, to keep")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        file = given.store or Path(scratch, "memory.db")
        first = run_ingest(PROGRAM, given.repository, file, dict(given.ask))
        print(f"ingest: {first.seconds:.0f} s, {first.cpu_seconds:.0f} s of CPU")
        print(f"peak memory: {first.megabytes:.0f} MB")
        for question, path in given.ask:
            at = first.answered.get(question)
            print(f"{path}: " + (f"after {at:.1f} s, {at / first.seconds:.1%}" if at else "never"))
        again = run_ingest(PROGRAM, given.repository, file, {}).seconds
        print(f"with nothing new: {again:.1f} s, {again / first.seconds:.1%} of the ingest")
        every = texts(file)
        floor = floor_seconds(every)
        print(f"embedding {len(every):,} texts at the floor's rate: {floor:.0f} s")
        if given.against:
            other = run_ingest(given.against, given.repository, Path(scratch, "other.db"), {})
            print(
                f"against the other release: {first.seconds / other.seconds:.2f} of its time, "
                f"{first.cpu_seconds / other.cpu_seconds:.2f} of its {other.cpu_seconds:.0f} s of "
                f"CPU; it took {other.megabytes:.0f} MB"
            )


if __name__ == "__main__":
    main()
