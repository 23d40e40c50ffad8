"""How soon a hook process answers, beside a bare Python start, and what a transcript costs.

    python -m benchmarks.hooks [--store FILLED.db] [--rounds N]

It works on a copy of the store; without one, on a seeded project of 1,000 notes. CPU time is given
too, since a busy machine does not lengthen it. Linux only.
"""

import argparse
import itertools
import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from fourfold import Draft
from fourfold_services.config.hook_files import HookFiles
from fourfold_services.hooks import cache
from fourfold_services.hooks.handler import HookHandler
from fourfold_services.runtime.project import ProjectContext
from tests.services.hooks.claude import HOOK, Session, entry, processes, settle, stop
from tests.support.repositories import Repository

SYLLABLES = [a + b for a in "bdklmnprst" for b in "aeio"]
WORDS = [a + b + "n" for a, b in itertools.product(SYLLABLES, SYLLABLES)]
#: English has about four characters to a token.
TRANSCRIPT_CHARACTERS = 8_000_000
#: Less than a model takes between reading a file and editing it.
THINKING_SECONDS = 0.7


def sentence(draw, length=12):
    return " ".join(draw.choices(WORDS, k=length)).capitalize() + "."


def fill(memory, draw):
    files = [f"src/{a}/{b}.py" for a, b in itertools.product(WORDS[:12], WORDS[-12:])]
    kinds = ["commit"] * 830 + ["convention", "correction"] * 10 + ["decision"] * 6
    drafts = [Draft(domain="code", kind="module", path=f, content=sentence(draw)) for f in files]
    for kind in kinds:
        paths = draw.sample(files, draw.randint(kind == "commit", 3))
        domain = "architecture" if kind == "decision" else "code"
        content, attributes = sentence(draw, 30), {"paths": paths}
        drafts.append(Draft(domain=domain, kind=kind, content=content, attributes=attributes))
    memory.record(drafts)
    memory.catch_up()


def time_call(work, *, children=True):
    """Return the wall-clock and CPU milliseconds that a call takes."""
    who = resource.RUSAGE_CHILDREN if children else resource.RUSAGE_SELF
    before, began = resource.getrusage(who), time.perf_counter()
    work()
    after, ended = resource.getrusage(who), time.perf_counter()
    return (ended - began) * 1000, (sum(after[:2]) - sum(before[:2])) * 1000


def process(command, event=None):
    stdin = json.dumps(event).encode()
    return time_call(lambda: subprocess.run(command, input=stdin, capture_output=True, check=True))


def report(name, samples, bare=None):
    clock, cpu = (statistics.median(column) for column in zip(*samples, strict=True))
    line = f"{name:34}{clock:8.1f} ms, CPU {cpu:6.1f} ms"
    if bare:
        floor = [statistics.median(column) for column in zip(*bare, strict=True)]
        line += f"   {clock / floor[0]:.1f} x bare, CPU {cpu / floor[1]:.1f} x"
    print(line)


def hooks(root, files, rounds):
    def edit():
        given = {"file_path": str(root / next(files))}
        return Session(root).event("PreToolUse", tool_name="Edit", tool_input=given)

    def read_and_edit():
        event = edit()
        process([HOOK], event | {"hook_event_name": "PostToolUse", "tool_name": "Read"})
        time.sleep(THINKING_SECONDS)
        return event

    def start():
        return Session(root).event("SessionStart", source="startup")

    def measure(name, event, count=rounds, before=lambda: None):
        pairs = []
        for _ in range(count):
            before()
            pairs.append((process([HOOK], event()), process([sys.executable, "-c", "pass"])))
        report(name, *zip(*pairs, strict=True))
        return [bare for _, bare in pairs]

    measure("edit, no worker", edit, 3, lambda: stop(root))
    bare = measure("edit of a file not read", edit)
    measure("edit of a file that was read", read_and_edit)
    measure("prompt", lambda: Session(root).event("UserPromptSubmit", prompt="Mend the tests."))
    settle(root)
    measure("start, store just changed", start, before=lambda: cache.clear(root))
    measure("end", lambda: Session(root).event("SessionEnd"))
    time.sleep(cache.SETTLED_SECONDS)
    stop(root)
    measure("start, no worker", start)
    report("bare Python start", bare)


def lookups(root, files, rounds):
    desk = HookHandler(place := HookFiles(str(root)))
    request = {"root": str(root), "thread": "main", "now": None}

    def lookup(**fields):
        return time_call(lambda: desk.answer(request | fields), children=False)

    edited = [str(root / next(files)) for _ in range(rounds)]
    for name in ("lookup for a file not read", "lookup for a file that was read"):
        report(name, [lookup(event="PreToolUse", file=file) for file in edited])
    report("lookup for a start", [lookup(event="SessionStart") for _ in range(rounds)])
    kept = [
        time_call(lambda: cache.load_answer(place, "main"), children=False) for _ in range(rounds)
    ]
    report("lookup for a start, kept", kept)


def transcripts(root, draw):
    paragraph = "\n".join(sentence(draw) for _ in range(12))
    count = TRANSCRIPT_CHARACTERS // len(paragraph)
    # One emoji makes Python spend four bytes on each character of the text.
    shapes = {"many lines": [paragraph] * count, "one line": ["😀" + paragraph * count]}
    for name, texts in shapes.items():
        stop(root)
        session, began = Session(root), time.perf_counter()
        session.write(*(entry("assistant", text) for text in texts))
        session.write(entry("assistant", f"{texts[-1]}\n[fact] The last of {name}."))
        session.end()
        (worker,) = processes(root)
        peak = Path(f"/proc/{worker}/status").read_text().partition("VmHWM:")[2].split()[0]
        assert f"The last of {name}" in str(ProjectContext.find(root).open().notes(kinds=["fact"]))
        took = time.perf_counter() - began
        print(f"2 million tokens, {name:16}{int(peak) / 1000:8.0f} MB at most, {took:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", type=Path)
    parser.add_argument("--rounds", type=int, default=30)
    options, draw = parser.parse_args(), random.Random(8)
    with tempfile.TemporaryDirectory() as folder:
        root = Repository(Path(folder).resolve() / "shop").root
        os.environ.update(FOURFOLD_MODEL="none", FOURFOLD_HOOK_TIMEOUT="60")
        # An installed package has its bytecode.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        HookFiles(str(root)).prepare()
        if options.store:
            (store := Path(ProjectContext.find(root).store_name)).parent.mkdir(exist_ok=True)
            shutil.copy(options.store, store)
        with ProjectContext.find(root).open(create=True) as memory:
            if not options.store:
                fill(memory, draw)
            paths = [note.path for note in memory.notes(kinds=["module"], limit=1000) if note.path]
        files = itertools.cycle(draw.sample(paths, len(paths)))
        time.sleep(cache.SETTLED_SECONDS)
        try:
            hooks(root, files, options.rounds)
            lookups(root, files, options.rounds)
            if not options.store:
                transcripts(root, draw)
        finally:
            stop(root)


if __name__ == "__main__":
    main()
