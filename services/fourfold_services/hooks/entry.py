"""`fourfold-hook`. Whatever happens it exits with 0, and soon: 2 would block the agent.

It runs before every edit, so it imports only the standard library, and little of that.
"""

import json
import os
import sys
import threading
import time

from fourfold_services.config import hook_files, hook_settings
from fourfold_services.config.hook_files import HookFiles
from fourfold_services.hooks import cache, shown, spool, worker_client

Event = dict[str, object]

_ON_FILES = ("PreToolUse", "PostToolUse")
_EVENTS = ("SessionStart", *_ON_FILES, "UserPromptSubmit", "PreCompact", "SessionEnd")
#: These begin with the conversation that went before. Any other start has an empty one.
_CONTINUING = ("resume", "fork")


def main() -> None:
    try:
        # Stdin, the disk and the store can each hang, and only this covers them all.
        work = threading.Thread(target=_run, daemon=True)
        work.start()
        work.join(hook_settings.timeout())
        if work.is_alive():
            _complain(f"no answer within {hook_settings.timeout():g} s")
    finally:
        os._exit(0)


def _run() -> None:
    try:
        if sys.argv[1:2] == ["post-commit"]:
            _after_commit(HookFiles("."))
        else:
            _handle(hook_files.parsed(sys.stdin.buffer.read()))
    except Exception as error:
        _complain(error)


def _handle(event: Event) -> None:
    name = event.get("hook_event_name")
    if name not in _EVENTS:
        _complain("expected the JSON of a Claude Code hook on stdin")
        return
    file = _file(event) if name in _ON_FILES else None
    if name in _ON_FILES and not file:
        return
    place = _place(event, file)
    place.prepare()
    request: Event = {
        "event": name,
        "root": place.root,
        "thread": place.branch(),
        "now": os.environ.get(hook_settings.NOW),
    }
    if name == "SessionStart":
        _at_start(place, event, request)
    elif name == "PostToolUse":
        # An agent reads a file before it edits it, which gives the worker time to look it up.
        worker_client.ask(place, request | {"file": file}, wait=False)
    elif file:
        _tell(place, event, worker_client.ask(place, request | {"file": file}), shown.BEFORE_EDIT)
    else:
        _hand_over(place, event, request)


def _at_start(place: HookFiles, event: Event, request: Event) -> None:
    if event.get("source") not in _CONTINUING:
        _conversation(place, event).forget()
    kept = None if spool.waiting(place) else cache.recall(place, place.branch())
    _tell(place, event, kept or worker_client.ask(place, request), shown.AT_START)
    _complain(hook_files.load(place.file("capture.fault")).get("fault"))
    _complain(hook_files.load(place.file("ingest.fault")).get("fault"))


def _hand_over(place: HookFiles, event: Event, request: Event) -> None:
    task = request | {
        "session": event.get("session_id"),
        "heard": time.time(),
        "llm": hook_settings.llm_allowed(),
    }
    if request["event"] == "UserPromptSubmit":
        if prompt := _text(event, "prompt"):
            spool.put(place, spool.PROMPT, task | {"prompt": prompt})
    elif path := _text(event, "transcript_path"):
        transcript = os.path.join(_text(event, "cwd") or place.root, os.path.expanduser(path))
        spool.put(place, spool.TRANSCRIPT, task | {"transcript": os.path.abspath(transcript)})
    worker_client.ask(place, request, wait=False)


def _after_commit(place: HookFiles) -> None:
    # One folder of git hooks can serve many repositories, and not all of them use Fourfold.
    if place.is_used():
        place.prepare()
        hook_files.save(place.file(f"{hook_files.mark(place.root)}.due"), {})
        worker_client.detach("fourfold_services.hooks.ingesting", place.root)


def _tell(place: HookFiles, event: Event, answer: Event, room: int) -> None:
    _complain(answer.get("fault"))
    conversation = _conversation(place, event)
    if text := conversation.news(answer, room):
        said = {"hookEventName": event["hook_event_name"], "additionalContext": text}
        sys.stdout.write(json.dumps({"hookSpecificOutput": said}) + "\n")
        sys.stdout.flush()
    conversation.remember()


def _conversation(place: HookFiles, event: Event) -> shown.Conversation:
    return shown.Conversation(place, event.get("session_id"), event.get("agent_id"))


def _place(event: Event, file: str | None) -> HookFiles:
    """The project, or the worktree of it in which the agent is working."""
    cwd = _text(event, "cwd") or "."
    project = HookFiles(os.environ.get("CLAUDE_PROJECT_DIR") or cwd)
    here = HookFiles(os.path.dirname(file) if file else cwd)
    return here if here.folder == project.folder else project


def _file(event: Event) -> str | None:
    given = event.get("tool_input")
    given = given if isinstance(given, dict) else {}
    path = _text(given, "file_path") or _text(given, "notebook_path")
    return os.path.abspath(os.path.join(_text(event, "cwd"), path)) if path else None


def _text(event: Event, name: str) -> str:
    return value if isinstance(value := event.get(name), str) else ""


def _complain(fault: object) -> None:
    """After an exit with 0, Claude Code shows stderr only to someone who is debugging."""
    if fault:
        os.write(2, f"fourfold-hook: {fault}\n".encode(errors="replace"))
