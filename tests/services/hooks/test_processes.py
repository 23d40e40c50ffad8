"""Real hook processes, and the real worker behind them."""

import json
import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from fourfold_services.config import hook_json
from fourfold_services.config.hook_files import HookFiles
from fourfold_services.hooks import cache, packs, shown
from tests.services.hooks.claude import (
    HOOK,
    PATIENCE,
    Session,
    call,
    processes,
    settle,
    stop,
    until,
)
from tests.support.command import add, exported, run, run_json

pytestmark = pytest.mark.usefixtures("workers")


def heard():
    return {note["content"]: note for note in exported("note") if note["kind"] != "trace"}


@pytest.mark.slow
def test_a_day_with_hooks(repository, folder, monkeypatch):
    repository.commit("Round prices half to even", {"pay.py": "CENTS = 100\n", "tax.py": ""})
    run("ingest")
    run("capture", "Prices are in cents.", "--kind", "correction", "--path", "pay.py")
    monkeypatch.delenv("FOURFOLD_MODEL")
    monkeypatch.setenv("FOURFOLD_NOW", "2030-01-01")
    today = Session(folder)
    assert "Prices are in cents." in today.start()
    assert "in cents" in today.read("pay.py")
    assert today.edit("pay.py") == today.edit("../elsewhere.py") == today.start("resume") == ""
    assert "in cents" in today.edit("pay.py", agent_id="subagent")

    today.prompt("[convention] Money is never a float.")
    today.reply("Done.\n\n[fact] tax.py is generated.")
    today.compact()
    assert "never a float" in today.start("compact")
    today.reply("[hold] The refund path is still open.")
    today.end(wait=False)
    tomorrow = Session(folder)
    settle(folder)
    assert "refund path" in tomorrow.start()
    assert "is generated" in tomorrow.edit("tax.py")

    (worker,) = processes(folder)
    if (loaded := Path(f"/proc/{worker}/maps")).exists():
        assert "onnxruntime" not in loaded.read_text()
        assert "tokenizers" not in loaded.read_text()
    assert heard()["Money is never a float."]["attributes"]["llm"] is False

    # The answer to a start is kept, so that the next one need not wait for a worker.
    stop(folder)
    for settled in (".git/fourfold/memory.db", ".git/config"):
        os.utime(folder / settled, (0, 0))
    Session(folder).start()
    assert "refund path" in str(cache.load_answer(HookFiles(str(folder)), "main"))


@pytest.mark.slow
def test_the_hook_that_starts_the_worker_does_not_wait_for_it(repository, folder, monkeypatch):
    monkeypatch.delenv("FOURFOLD_HOOK_TIMEOUT")
    run("capture", "Prices are in cents.", "--path", "pay.py")
    session = Session(folder)
    assert session.edit("pay.py") == ""
    assert "the worker was not running" in session.stderr
    until(lambda: "in cents" in session.edit("pay.py"))


@pytest.mark.slow
def test_nothing_is_lost_to_a_broken_store_or_a_dead_worker(repository, folder, monkeypatch):
    # A start spends a share of this in waiting for the store.
    monkeypatch.setenv("FOURFOLD_HOOK_TIMEOUT", "15")
    (store := folder / ".git/fourfold/memory.db").parent.mkdir()
    store.write_bytes(b"not a database" * 100)
    session = Session(folder)
    session.prompt("[decision] Refunds go through the ledger.", wait=False)
    session.reply("[blocker] The sandbox is down.")
    session.end(wait=False)
    assert session.start() == session.edit("pay.py") == ""
    assert "not a Fourfold store" in session.stderr
    (folder / "fourfold.toml").write_text("what = [")
    assert session.edit("pay.py") == ""
    assert "fourfold.toml" in session.stderr

    for worker in processes(folder):
        os.kill(worker, signal.SIGKILL)
    (folder / "fourfold.toml").unlink()
    store.unlink()
    session.start()
    settle(folder)
    assert heard().keys() == {"Refunds go through the ledger.", "The sandbox is down."}


@pytest.mark.slow
def test_a_locked_store_costs_a_hook_no_more_than_its_time(repository, folder, monkeypatch):
    add("code", "Prices are in cents.", "--kind", "correction")
    monkeypatch.setenv("FOURFOLD_HOOK_TIMEOUT", "0.3")
    with closing(sqlite3.connect(folder / ".git/fourfold/memory.db")) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        session, began = Session(folder), time.monotonic()
        assert session.start() == ""
        assert "no answer within 0.3 s" in session.stderr
        assert time.monotonic() - began < PATIENCE / 4


@pytest.mark.slow
def test_a_worktree_is_heard_after_it_is_gone(repository, folder, monkeypatch):
    monkeypatch.setenv("FOURFOLD_HOOK_LINGER", "0")
    monkeypatch.setenv("FOURFOLD_HOOK_LLM", "1")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(folder))
    repository.commit("Begin")
    repository.git("worktree", "add", "-qb", "refunds", str(tree := folder.parent / "tree"))
    session = Session(tree)
    session.reply("[hold] At the parser.\n[fact] The parser is slow.")
    session.end(wait=False)
    repository.git("worktree", "remove", str(tree))
    settle(folder)
    assert [note["title"] for note in run_json("list", "--kind", "hold")["notes"]] == ["refunds"]
    assert "llm" not in heard()["The parser is slow."]["attributes"]


@pytest.mark.parametrize(
    "stdin",
    [
        b"",
        b"\xff{",
        b"[" * 100_000,
        b'{"hook_event_name": "Notification"}',
        b'{"hook_event_name": "PreToolUse", "tool_input": 3, "cwd": []}',
        b'{"hook_event_name": "SessionStart", "cwd": "gone/for/good"}',
        b'{"hook_event_name": "SessionStart", "cwd": "\\u0000"}',
    ],
    ids=range(7),
)
def test_bad_input_changes_nothing(folder, stdin):
    assert call(folder, stdin, "--unknown").stdout == b""
    assert list(folder.iterdir()) == []


def test_stdin_that_never_ends_does_not_hold_the_agent(monkeypatch):
    monkeypatch.setenv("FOURFOLD_HOOK_TIMEOUT", "0.1")
    with subprocess.Popen([HOOK], stdin=subprocess.PIPE) as hook:
        assert hook.wait(PATIENCE) == 0


def test_the_entry_point_imports_only_the_standard_library():
    program = (
        "import json, sys; before = set(sys.modules); import fourfold_services.hooks.entry;"
        "print(json.dumps([name.split('.')[0] for name in sys.modules.keys() - before]))"
    )
    loaded = set(json.loads(subprocess.check_output([sys.executable, "-c", program])))
    assert loaded - sys.stdlib_module_names == {"fourfold_services"}


def test_the_hooks_json_is_that_of_the_standard_library():
    draw = random.Random(5)
    pieces = [
        *'{}[]:,"',
        '"a"',
        '"a":',
        "1",
        "-0.5e3",
        "null",
        "true",
        " ",
        "é",
        "\\ud83d",
        "\\",
        "\n",
    ]
    texts = [f'{{"k":{"".join(draw.choices(pieces, k=draw.randrange(5)))}}}' for _ in range(3_000)]
    for text in texts:
        try:
            expected = json.loads(text)
        except ValueError:
            expected = {}
        assert hook_json.parse_object(text.encode()) == expected
        assert hook_json.dump(expected) == json.dumps(expected)
    assert hook_json.parse_object('\ufeff{"a": 1}'.encode()) == {"a": 1}


def test_what_is_shown_stays_within_its_limit(folder):
    (place := HookFiles(str(folder))).prepare()
    part = packs.asking_to_record([f"{n} {'😀' * 200}" for n in range(100)]) | {"room": 9_000}
    conversation = shown.Conversation(place, "session", None)
    assert 8_000 < len(conversation.unseen_text(part).encode("utf-16")) / 2 < 10_000
    conversation.remember()
    assert not conversation.has_unseen(part)
    other = shown.Conversation(place, "other", None)
    other.unseen_text(part | {"defers": True})
    other.remember()
    assert other.has_unseen(part) and not other.has_unseen(part | {"defers": True})
