"""Claude Code's side of the hooks: real processes, a transcript, and waiting for the worker."""

import json
import os
import shutil
import subprocess
import sysconfig
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

import pytest
from filelock import FileLock

from fourfold_services.config.hook_files import HookFiles
from fourfold_services.hooks import spool

HOOK = shutil.which("fourfold-hook", path=sysconfig.get_path("scripts")) or "fourfold-hook"
#: A busy machine can take many seconds to load the library.
PATIENCE = 60


@pytest.fixture
def workers(folder, tmp_path, monkeypatch):
    """Hooks wait for a slow worker, and no worker outlives the test."""
    monkeypatch.setenv("FOURFOLD_HOOK_TIMEOUT", str(PATIENCE))
    yield
    for home in [*tmp_path.rglob(".fourfold"), *tmp_path.rglob("fourfold-hooks-*")]:
        stop(home.parent.parent if home.parent.name == ".git" else home.parent)


class Session:
    """Hooks get this process's variables. Those that show something return it, or ""."""

    def __init__(self, root):
        self.root, self.id = Path(root), str(uuid.uuid4())
        self.transcript = self.root.parent / f"{self.id}.jsonl"
        self.stderr = ""

    def start(self, source="startup"):
        return self.hook("SessionStart", source=source)

    def read(self, path):
        given = {"file_path": str(self.root / path)}
        return self.hook("PostToolUse", tool_name="Read", tool_input=given)

    def edit(self, path, **more):
        given = {"file_path": str(self.root / path), "old_string": "a", "new_string": "b"}
        return self.hook("PreToolUse", tool_name="Edit", tool_input=given, **more)

    def prompt(self, text, *, wait=True):
        self.write(entry("user", text))
        recalled = self.hook("UserPromptSubmit", prompt=text)
        if wait:
            settle(self.root)
        return recalled

    def reply(self, text):
        self.write(entry("assistant", [{"type": "text", "text": text}]))

    def compact(self, *, wait=True):
        self._quietly("PreCompact", wait, trigger="auto")

    def end(self, *, wait=True):
        self._quietly("SessionEnd", wait, reason="prompt_input_exit")

    def write(self, *entries):
        with self.transcript.open("a") as stream:
            stream.writelines(json.dumps(one) + "\n" for one in entries)

    def event(self, name, **fields):
        where = {"transcript_path": str(self.transcript), "cwd": str(self.root)}
        return {"session_id": self.id, "hook_event_name": name, **where, **fields}

    def hook(self, name, **fields):
        done = call(self.root, json.dumps(self.event(name, **fields)).encode())
        self.stderr = done.stderr.decode()
        if not done.stdout:
            return ""
        said = json.loads(done.stdout)["hookSpecificOutput"]
        assert said.keys() == {"hookEventName", "additionalContext"}
        assert said["hookEventName"] == name
        return said["additionalContext"]

    def _quietly(self, name, wait, **fields):
        assert self.hook(name, **fields) == ""
        if wait:
            settle(self.root)


def entry(kind, content, **more):
    when = os.environ.get("FOURFOLD_NOW") or datetime.now(UTC).isoformat()
    message = {"role": kind, "content": content}
    return {"type": kind, "isSidechain": False, "timestamp": when, "message": message, **more}


def call(root, stdin, *arguments):
    done = subprocess.run(
        [HOOK, *arguments], input=stdin, cwd=root, capture_output=True, timeout=2 * PATIENCE
    )
    assert done.returncode == 0
    assert b"Traceback" not in done.stderr
    return done


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def settle(root):
    """Wait until all that hooks have heard is in the store."""
    place = HookFiles(str(root))
    until(lambda: not spool.waiting_tasks(place))


def ingested(root):
    """Wait for the ingest that the last commit began."""
    folder = Path(HookFiles(str(root)).folder)
    until(lambda: not any(folder.glob("*.due")))
    for lock in folder.glob("????????.lock"):
        with FileLock(lock, timeout=PATIENCE):
            pass


def stop(root):
    """End the repository's workers, and wait until they have gone."""
    folder = Path(HookFiles(str(root)).folder)

    def gone():
        for address in folder.glob("*.sock"):
            address.unlink(missing_ok=True)
        return not processes(root)

    until(gone)


def processes(root):
    """The ids of the repository's workers and ingests."""
    listed = subprocess.run(["ps", "-Aww", "-o", "pid=,args="], capture_output=True, text=True)
    ours = [row for row in listed.stdout.splitlines() if "-m fourfold_services.hooks." in row]
    return [int(row.split()[0]) for row in ours if f" {root}" in row]
