"""The hook and its worker in this process, so that a test can send many events cheaply."""

import contextlib
import io
import json

import pytest

from fourfold_services.config.hook_files import HookFiles
from fourfold_services.hooks import entry, worker_client
from fourfold_services.hooks.events import HookEvent
from fourfold_services.hooks.handler import HookHandler


class Agent:
    """Each method returns the JSON that the hook printed, or None."""

    def __init__(self, root, session="one"):
        self.root, self.session = root, session

    def send(self, fields, installed_for=""):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            entry._handle(HookEvent(fields, installed_for))
        return json.loads(printed.getvalue() or "null")

    def hook(self, name, **fields):
        where = {"session_id": self.session, "cwd": str(self.root)}
        return self.send({"hook_event_name": name, **where, **fields})

    def start(self):
        return text(self.hook("SessionStart", source="startup"))

    def prompt(self, said):
        return text(self.hook("UserPromptSubmit", prompt=said))

    def stop(self, reply="Done.", **fields):
        return self.hook("Stop", last_assistant_message=reply, **fields)

    def read(self, path):
        return text(self.hook("PostToolUse", tool_name="Read", tool_input={"file_path": path}))

    def edit(self, path, old, new):
        given = {"file_path": path, "old_string": old, "new_string": new}
        return self.hook("PreToolUse", tool_name="Edit", tool_input=given)


def text(reply):
    return reply["hookSpecificOutput"]["additionalContext"] if reply else ""


@contextlib.contextmanager
def in_this_process(root, monkeypatch):
    """Let a handler in this process answer what hooks would ask the worker."""
    handler = HookHandler(HookFiles(str(root)))

    def ask(_, request, *, wait=True, patient=False):
        request = json.loads(json.dumps(request | {"wait": wait}))
        handler.drain()
        answer = handler.answer(request) if wait else {}
        assert "fault" not in answer
        handler.follow_up(request)
        return answer

    monkeypatch.setattr(worker_client, "ask", ask)
    with contextlib.closing(handler):
        yield


@pytest.fixture
def agent(repository, monkeypatch):
    monkeypatch.setenv("FOURFOLD_AUTHOR", "ada")
    with in_this_process(repository.root, monkeypatch):
        yield Agent(repository.root)
