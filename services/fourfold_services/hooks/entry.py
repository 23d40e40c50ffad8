"""The entry point of `fourfold-hook`. It always exits quickly with 0, as 2 would block the agent.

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

_FILE_EVENTS = ("PreToolUse", "PostToolUse")
_EVENTS = ("SessionStart", *_FILE_EVENTS, "UserPromptSubmit", "PreCompact", "SessionEnd")
#: These session starts continue an earlier conversation. Any other begins with an empty one.
_CONTINUING = ("resume", "fork")


def main() -> None:
    try:
        # Stdin, the disk and the store can each hang. Only a thread with a timeout covers them all.
        work = threading.Thread(target=_run, daemon=True)
        work.start()
        work.join(hook_settings.timeout())
        if work.is_alive():
            _report_fault(f"no answer within {hook_settings.timeout():g} s")
    finally:
        os._exit(0)


def _run() -> None:
    try:
        if sys.argv[1:2] == ["post-commit"]:
            _after_commit(HookFiles("."))
        else:
            _handle(hook_files.parse_object(sys.stdin.buffer.read()))
    except Exception as error:
        _report_fault(error)


def _handle(event: Event) -> None:
    name = event.get("hook_event_name")
    if name not in _EVENTS:
        _report_fault("expected the JSON of a Claude Code hook on stdin")
        return
    file = _file_of(event) if name in _FILE_EVENTS else None
    if name in _FILE_EVENTS and not file:
        return
    hook_paths = _paths_for(event, file)
    hook_paths.prepare()
    request: Event = {
        "event": name,
        "root": hook_paths.root,
        "thread": hook_paths.branch(),
        "now": os.environ.get(hook_settings.NOW),
    }
    if name == "SessionStart":
        _at_start(hook_paths, event, request)
    elif name == "PostToolUse":
        # An agent reads a file before it edits it, which gives the worker time to look it up.
        worker_client.ask(hook_paths, request | {"file": file}, wait=False)
    elif file:
        _print_answer(
            hook_paths,
            event,
            worker_client.ask(hook_paths, request | {"file": file}),
            shown.BEFORE_EDIT,
        )
    else:
        _queue_capture(hook_paths, event, request)


def _at_start(hook_paths: HookFiles, event: Event, request: Event) -> None:
    if event.get("source") not in _CONTINUING:
        _conversation(hook_paths, event).forget()
    kept = (
        None
        if spool.waiting_tasks(hook_paths)
        else cache.load_answer(hook_paths, hook_paths.branch())
    )
    _print_answer(hook_paths, event, kept or worker_client.ask(hook_paths, request), shown.AT_START)
    _report_fault(hook_files.load_json(hook_paths.file("capture.fault")).get("fault"))
    _report_fault(hook_files.load_json(hook_paths.file("ingest.fault")).get("fault"))


def _queue_capture(hook_paths: HookFiles, event: Event, request: Event) -> None:
    """Put a prompt or a transcript's path in the spool, and wake the worker."""
    task = request | {
        "session": event.get("session_id"),
        "heard": time.time(),
        "llm": hook_settings.llm_allowed(),
    }
    if request["event"] == "UserPromptSubmit":
        if prompt := _string_field(event, "prompt"):
            spool.put(hook_paths, spool.PROMPT, task | {"prompt": prompt})
    elif path := _string_field(event, "transcript_path"):
        transcript = os.path.join(
            _string_field(event, "cwd") or hook_paths.root, os.path.expanduser(path)
        )
        spool.put(hook_paths, spool.TRANSCRIPT, task | {"transcript": os.path.abspath(transcript)})
    worker_client.ask(hook_paths, request, wait=False)


def _after_commit(hook_paths: HookFiles) -> None:
    # One folder of git hooks can serve many repositories, and not all of them use Fourfold.
    if hook_paths.is_used():
        hook_paths.prepare()
        hook_files.save_json(hook_paths.file(f"{hook_files.short_hash(hook_paths.root)}.due"), {})
        worker_client.detach("fourfold_services.hooks.ingesting", hook_paths.root)


def _print_answer(hook_paths: HookFiles, event: Event, answer: Event, max_characters: int) -> None:
    _report_fault(answer.get("fault"))
    conversation = _conversation(hook_paths, event)
    if text := conversation.unseen_text(answer, max_characters):
        said = {"hookEventName": event["hook_event_name"], "additionalContext": text}
        sys.stdout.write(json.dumps({"hookSpecificOutput": said}) + "\n")
        sys.stdout.flush()
    conversation.remember()


def _conversation(hook_paths: HookFiles, event: Event) -> shown.Conversation:
    return shown.Conversation(hook_paths, event.get("session_id"), event.get("agent_id"))


def _paths_for(event: Event, file: str | None) -> HookFiles:
    """Return the paths for the project, or for the worktree of it in which the agent is working."""
    cwd = _string_field(event, "cwd") or "."
    project = HookFiles(os.environ.get("CLAUDE_PROJECT_DIR") or cwd)
    here = HookFiles(os.path.dirname(file) if file else cwd)
    return here if here.folder == project.folder else project


def _file_of(event: Event) -> str | None:
    given = event.get("tool_input")
    given = given if isinstance(given, dict) else {}
    path = _string_field(given, "file_path") or _string_field(given, "notebook_path")
    return os.path.abspath(os.path.join(_string_field(event, "cwd"), path)) if path else None


def _string_field(event: Event, name: str) -> str:
    return value if isinstance(value := event.get(name), str) else ""


def _report_fault(fault: object) -> None:
    """Write a fault to stderr, which Claude Code shows only in debug mode after an exit with 0."""
    if fault:
        os.write(2, f"fourfold-hook: {fault}\n".encode(errors="replace"))
