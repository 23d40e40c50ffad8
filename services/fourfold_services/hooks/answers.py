"""Decides what to tell the agent about a prompt, a read, an edit and its whole diff."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fourfold_services.config import hook_settings
from fourfold_services.hooks import packs, recall, tool_calls
from fourfold_services.hooks.checkouts import OpenCheckout
from fourfold_services.hooks.parts import Part

Request = Mapping[str, Any]


def for_prompt(checkout: OpenCheckout, request: Request) -> list[Part]:
    return [packs.for_prompt(recall.bearing_on(checkout.memory(), request["prompt"]))]


def for_read(checkout: OpenCheckout, request: Request) -> list[Part]:
    memory, paths = checkout.memory(), _files_read(checkout, request)
    return [packs.for_file(memory, path, _thread(checkout, request)) for path in paths]


def prepare_edit(checkout: OpenCheckout, request: Request) -> None:
    """Read the history of the files that the agent has read, while the model thinks."""
    for path in _files_read(checkout, request) if _guards(checkout) else ():
        with checkout.guard() as guard:
            guard.prepare(path)


def for_edit(checkout: OpenCheckout, request: Request) -> list[Part]:
    """Return the reasons that an edit undoes, and its files' notes in case they were not read."""
    memory, root, reasons = checkout.memory(), checkout.project.root, []
    edits = tool_calls.planned_edits(request["tool"], request["input"], request["cwd"], root)
    for edit in edits if _guards(checkout) else ():
        if edit.after is not None and edit.after != edit.before:
            with checkout.guard() as guard:
                reasons += guard.check_edit(memory, edit.path, edit.before, edit.after)
    warnings = [reason for reason in reasons if reason.warning]
    return [
        packs.against_edit(warnings, refuse=hook_settings.guard_mode() == "refuse"),
        *(packs.for_file(memory, edit.path, _thread(checkout, request)) for edit in edits[:3]),
    ]


def for_diff(checkout: OpenCheckout, request: Request) -> list[Part]:
    """Return the reasons that this session's uncommitted changes undo."""
    if not (_guards(checkout) and request["may_continue"]):
        return []
    memory, root = checkout.memory(), checkout.project.root
    with checkout.guard() as guard:
        reasons = guard.check_working_tree(memory)
    # What was changed before the session began is the user's own work.
    warnings = [r for r in reasons if r.warning and _changed_at(root / r.path) >= request["began"]]
    # At a finish, an objection is the only way to say anything.
    objects = request["action"] == "stop" or hook_settings.guard_mode() == "refuse"
    return [packs.against_diff(warnings, objects=objects)]


def _guards(checkout: OpenCheckout) -> bool:
    return hook_settings.guard_mode() != "off" and checkout.project.checkout is not None


def _thread(checkout: OpenCheckout, request: Request) -> str | None:
    return request["thread"] or checkout.project.thread


def _files_read(checkout: OpenCheckout, request: Request) -> list[str]:
    return tool_calls.files_read(request["input"], request["cwd"], checkout.project.root)


def _changed_at(file: Path) -> float:
    """Return when a file changed. For one that was deleted, its folder says."""
    return next(path for path in (file, *file.parents) if path.exists()).stat().st_ctime
