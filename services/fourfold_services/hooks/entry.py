"""The entry point of `fourfold-hook`. It always exits quickly with 0, as 2 would block the agent.

It runs before every edit, so it imports only the standard library, and little of that.
"""

import _thread
import os
import sys
import time

from fourfold_services.config import hook_files, hook_settings
from fourfold_services.config.hook_files import HookFiles
from fourfold_services.config.hook_json import dump, parse_object
from fourfold_services.hooks import cache, shown, spool, worker_client
from fourfold_services.hooks.events import HookEvent, Json

#: These session starts continue an earlier conversation. Any other begins with an empty one.
_CONTINUING = ("resume", "fork")


def main() -> None:
    try:
        # Stdin, the disk and the store can each hang. Only a thread with a timeout covers them all.
        working = _thread.allocate_lock()
        working.acquire()
        _thread.start_new_thread(_run, (working,))
        if not working.acquire(timeout=hook_settings.timeout()):
            _report_fault(f"no answer within {hook_settings.timeout():g} s")
    finally:
        os._exit(0)


def _run(working: _thread.LockType) -> None:
    try:
        argument = "".join(sys.argv[1:2])
        if argument == "post-commit":
            _after_commit(HookFiles("."))
        else:
            _handle(HookEvent(parse_object(sys.stdin.buffer.read()), argument))
    except Exception as error:
        _report_fault(error)
    finally:
        working.release()


def _handle(event: HookEvent) -> None:
    if not event.name:
        _report_fault("expected the JSON of an agent's hook on stdin")
    if not event.action or (event.action in ("edit", "read") and not event.input):
        return
    hook_paths = _paths_for(event)
    # A plugin's hooks run in every folder, and not all of those use Fourfold.
    if "--where-used" in sys.argv and not hook_paths.is_used():
        return
    hook_paths.prepare()
    conversation = shown.Conversation(hook_paths, event.session, event.agent)
    request: Json = {
        "action": event.action,
        "root": hook_paths.root,
        "thread": hook_paths.branch(),
        "now": os.environ.get(hook_settings.NOW),
        "session": event.session,
        "agent": event.agent,
    }
    if event.action in ("start", "subagent"):
        answer = _at_start(hook_paths, event, conversation, request)
    else:
        _queue_capture(hook_paths, event, request)
        wait = event.action not in ("reply", "compact", "end") and (
            event.action != "prompt" or event.takes_context
        )
        details = _details(event, conversation)
        request["with_start"] = event.action in ("prompt", "read") and conversation.is_owed_start()
        # A missed edit is caught when the agent finishes. Nothing would make up for that check.
        patient = event.action == "stop"
        answer = worker_client.ask(hook_paths, request | details, wait=wait, patient=patient)
    _print_answer(event, conversation, answer)
    if "parts" in answer and (request.get("with_start") or event.action in ("start", "subagent")):
        conversation.owe_start(False)


def _at_start(
    hook_paths: HookFiles, event: HookEvent, conversation: shown.Conversation, request: Json
) -> Json:
    if (source := event.text("source")) not in _CONTINUING:
        conversation.forget()
    if event.action == "start" and source != "compact":
        conversation.begin()
    for name in ("capture.fault", "ingest.fault"):
        _report_fault(hook_files.load_json(hook_paths.file(name)).get("fault"))
    waiting = spool.waiting_tasks(hook_paths)
    if kept := None if waiting else cache.load_answer(hook_paths, hook_paths.branch()):
        if hook_settings.linger():  # The worker loads while the user types.
            worker_client.ask(hook_paths, request, wait=False)
        return kept
    conversation.owe_start(True)
    return worker_client.ask(hook_paths, request, patient=True)


def _details(event: HookEvent, conversation: shown.Conversation) -> Json:
    if event.action == "prompt":
        return {"prompt": event.text("prompt")}
    if event.action in ("edit", "read"):
        return {"cwd": os.path.abspath(event.cwd), "tool": event.tool, "input": event.input}
    return {"began": conversation.began(), "may_continue": event.may_continue}


def _queue_capture(hook_paths: HookFiles, event: HookEvent, request: Json) -> None:
    """Put what was said, or the path of the transcript that holds it, in the spool."""
    if event.agent:  # A subagent's prompt was written by a model.
        return
    task = request | {"heard": time.time(), "llm": hook_settings.llm_allowed()}
    if path := event.text("transcript_path"):
        path = os.path.abspath(os.path.join(event.cwd or hook_paths.root, os.path.expanduser(path)))
    if event.action == "prompt" and (prompt := event.text("prompt")):
        spool.put(hook_paths, spool.MESSAGE, task | {"prompt": prompt})
    if event.action in ("stop", "compact", "end") and path and event.client == "claude":
        spool.put(hook_paths, spool.TRANSCRIPT, task | {"transcript": path})
    if event.action in ("reply", "stop"):
        reply = {"reply": event.text("last_assistant_message", "text"), "log": path}
        spool.put(hook_paths, spool.MESSAGE, task | reply)
    if event.action == "end":
        spool.put(hook_paths, spool.MESSAGE, task | {"over": True})


def _after_commit(hook_paths: HookFiles) -> None:
    # One folder of git hooks can serve many repositories, and not all of them use Fourfold.
    if hook_paths.is_used():
        hook_paths.prepare()
        hook_files.save_json(hook_paths.file(f"{hook_files.short_hash(hook_paths.root)}.due"), {})
        worker_client.detach("fourfold_services.hooks.ingesting", hook_paths.root)


def _print_answer(event: HookEvent, conversation: shown.Conversation, answer: Json) -> None:
    _report_fault(answer.get("fault"))
    listed = answer.get("parts")
    parts = [p for p in listed if conversation.has_unseen(p)] if isinstance(listed, list) else []
    objects = any(part["objects"] for part in parts)
    if parts and (objects or event.takes_context):
        text = "\n\n".join(map(conversation.unseen_text, parts))
        # If a refusal cannot be noted it is not made, or it would be made for ever.
        conversation.remember()
        reply = event.objection(text) if objects else event.context(text)
        sys.stdout.write(f"{dump(reply)}\n")
        sys.stdout.flush()


def _paths_for(event: HookEvent) -> HookFiles:
    """Return the paths for the project, or for the worktree of it in which the agent is working."""
    cwd, file = event.cwd or ".", event.file
    project = HookFiles(os.environ.get("CLAUDE_PROJECT_DIR") or cwd)
    here = HookFiles(os.path.dirname(file) if file else cwd)
    return here if here.folder == project.folder else project


def _report_fault(fault: object) -> None:
    """Write a fault to stderr, which Claude Code shows only in debug mode after an exit with 0."""
    if fault:
        os.write(2, f"fourfold-hook: {fault}\n".encode(errors="replace"))
