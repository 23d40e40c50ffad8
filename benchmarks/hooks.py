"""How soon a hook process answers, beside a bare Python start, and what a transcript costs.

    python -m benchmarks.hooks [--checkout INGESTED] [--rounds N]

It works on a copy of the checkout; without one, on a seeded project of 1,000 notes. The hook's own
CPU time is given too, since a busy machine does not lengthen it. Linux only.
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
from fourfold_services.runtime.project import ProjectContext
from tests.services.hooks.claude import HOOK, Session, entry, processes, stop, until
from tests.support.repositories import Repository

SYLLABLES = [a + b for a in "bdklmnprst" for b in "aeio"]
WORDS = [a + b + "n" for a, b in itertools.product(SYLLABLES, SYLLABLES)]
#: English has about four characters to a token.
TRANSCRIPT_CHARACTERS = 8_000_000
#: Less than a model takes between reading a file and editing it.
THINKING_SECONDS = 0.7
COLD_ROUNDS = 5


def sentence(draw, length=12):
    return " ".join(draw.choices(WORDS, k=length)).capitalize() + "."


def fill(repository, draw):
    files = [f"src/{a}/{b}.py" for a, b in itertools.product(WORDS[:12], WORDS[-12:])]
    kinds = ["commit"] * 830 + ["convention", "correction"] * 10 + ["decision"] * 6
    drafts = [Draft(domain="code", kind="module", path=f, content=sentence(draw)) for f in files]
    for kind in kinds:
        paths = draw.sample(files, draw.randint(kind == "commit", 3))
        domain = "architecture" if kind == "decision" else "code"
        content, attributes = sentence(draw, 30), {"paths": paths}
        drafts.append(Draft(domain=domain, kind=kind, content=content, attributes=attributes))
    sources = {f: "".join(f"{w} = {n}\n" for n, w in enumerate(WORDS[:200])) for f in files}
    repository.commit("Begin", sources)
    with ProjectContext.find(repository.root).open(create=True) as memory:
        memory.record(drafts)
        memory.catch_up()


def time_call(work):
    """Return the wall-clock and CPU milliseconds that a call takes."""
    who = resource.RUSAGE_CHILDREN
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


def event_makers(root, files, draw):
    def event(name, **fields):
        return Session(root).event(name, **fields)

    def edit():
        lines = (file := root / next(files)).read_text().splitlines()
        old = draw.choice([line for line in lines if line.strip()])
        given = {"file_path": str(file), "old_string": old, "new_string": f"{old[:-1]}x"}
        return event("PreToolUse", tool_name="Edit", tool_input=given)

    def read():
        return edit() | {"hook_event_name": "PostToolUse", "tool_name": "Read"}

    def read_and_edit():
        reading = read()
        process([HOOK], reading)
        time.sleep(THINKING_SECONDS)
        return reading | {"hook_event_name": "PreToolUse", "tool_name": "Edit"}

    def prompt():
        return event("UserPromptSubmit", prompt=f"Speed up the requests in {next(files)}")

    shell = {"tool_name": "Bash", "tool_input": {"command": "make test"}}
    return {
        "read": read,
        "edit of a file that was read": read_and_edit,
        "edit": edit,
        "shell command": lambda: event("PreToolUse", **shell),
        "prompt": prompt,
        "start": lambda: event("SessionStart", source="startup"),
        "finish": lambda: event("Stop", last_assistant_message="Done."),
        "end": lambda: event("SessionEnd"),
    }


def hooks(root, makers, rounds):
    def pause():
        time.sleep(THINKING_SECONDS)

    def cool(*, cached=True):
        until(lambda: not any(Path(HookFiles(str(root)).folder).glob("*.starting")))
        stop(root)
        if not cached:
            cache.clear(root)

    def measure(name, make_event, count=rounds, before=pause):
        pairs = []
        for _ in range(count):
            before()
            bare, made = process([sys.executable, "-c", "pass"]), make_event()
            pairs.append((process([HOOK], made), bare))
        report(name, *zip(*pairs, strict=True))
        return [bare for _, bare in pairs]

    for name in ("edit", "read", "prompt", "start"):
        measure(f"cold {name}", makers[name], COLD_ROUNDS, cool)
    measure("cold start, store changed", makers["start"], COLD_ROUNDS, lambda: cool(cached=False))
    for name, make_event in makers.items():
        bare = measure(name, make_event)
    report("bare Python start", bare)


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
    parser.add_argument("--checkout", type=Path)
    parser.add_argument("--rounds", type=int, default=30)
    options, draw = parser.parse_args(), random.Random(8)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve() / "shop"
        os.environ.update(FOURFOLD_MODEL="none")
        # An installed package has its bytecode.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        if options.checkout:
            ignored = shutil.ignore_patterns("fourfold-hooks-*")
            shutil.copytree(options.checkout, root, symlinks=True, ignore=ignored)
        else:
            fill(Repository(root), draw)
        HookFiles(str(root)).prepare()
        with ProjectContext.find(root).open() as memory:
            paths = [note.path for note in memory.notes(kinds=["module"], limit=1000) if note.path]
        paths = [path for path in paths if (root / path).read_text(errors="replace").strip()]
        files = itertools.cycle(draw.sample(paths, len(paths)))
        time.sleep(cache.SETTLED_SECONDS)
        try:
            hooks(root, event_makers(root, files, draw), options.rounds)
            if not options.checkout:
                transcripts(root, draw)
        finally:
            stop(root)


if __name__ == "__main__":
    main()
