"""Works out from a tool's input which files an agent reads, and what an edit will make of them."""

import os
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from fourfold_services.hooks.events import PATCH_OPENING, READING_PROGRAMS, first_text, path_in
from fourfold_services.hooks.patches import file_patches

#: A larger file is data or generated, and reading its history would take too long.
_MAX_BYTES = 2**20
#: A command that prints more files is a survey, and nothing is said about the rest.
_MAX_READ_FILES = 3

_Change = Callable[[str], str | None]


@dataclass(frozen=True, slots=True)
class FileEdit:
    path: str
    """Relative to the checkout's root."""
    before: str
    after: str | None
    """None if the input does not say, or does not fit the file."""


def planned_edits(tool: str, given: Mapping[str, Any], cwd: str, root: Path) -> list[FileEdit]:
    """Return what a call will do to each file in the checkout."""
    edits: dict[str, FileEdit] = {}
    for name, change in _changes(tool, given):
        if path := _in_checkout(name, cwd, root):
            before = _read(root / path)
            so_far = edits[path].after if path in edits else before
            edits[path] = FileEdit(path, before or "", None if so_far is None else change(so_far))
    return list(edits.values())


def files_read(given: Mapping[str, Any], cwd: str, root: Path) -> list[str]:
    """Return the files of the checkout that a reading tool or a shell command has shown."""
    names = [path_in(given)] if path_in(given) else _printed_files(first_text(given, "command"))
    paths = dict.fromkeys(_in_checkout(name, cwd, root) for name in names)
    found = [path for path in paths if path and os.path.isfile(root / path)]  # noqa: PTH113
    return found[:_MAX_READ_FILES]


def _changes(tool: str, given: Mapping[str, Any]) -> Iterator[tuple[str, _Change]]:
    patch = first_text(given, "command", "input", "patch")
    if PATCH_OPENING in patch:
        yield from ((one.path, one.apply) for one in file_patches(patch))
        return
    listed = given.get("edits") or given.get("replacements") or given.get("files")
    for step in listed if isinstance(listed, list) else [given]:
        name = step if isinstance(step, str) else path_in(step) or path_in(given)
        yield name, partial(_apply_step, tool, step if isinstance(step, dict) else {})


def _apply_step(tool: str, step: Mapping[str, Any], text: str) -> str | None:
    if tool == "Delete":
        return ""
    whole = step.get("content", step.get("contents"))
    if isinstance(whole, str):
        return whole.replace("\r\n", "\n")
    old, new = (step.get(f"{side}_string", step.get(f"{side}String")) for side in ("old", "new"))
    if not (isinstance(old, str) and isinstance(new, str)):
        return None
    old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
    if not old:
        return None if text else new
    return text.replace(old, new, -1 if step.get("replace_all") else 1) if old in text else None


def _printed_files(command: str) -> list[str]:
    words = shlex.shlex(command.replace("\n", " ; "), posix=True, punctuation_chars=True)
    words.whitespace_split, names, printing = True, [], False
    try:
        for word in words:
            if not word.strip("();<>|&"):
                printing = False
            elif printing:
                names.append(word)
            else:
                printing = word in READING_PROGRAMS
    except ValueError:  # A quotation mark is not closed.
        return []
    return names


def _in_checkout(name: str, cwd: str, root: Path) -> str | None:
    try:
        file = Path(os.path.realpath(Path(cwd, name)))
    except ValueError:
        return None
    return file.relative_to(root).as_posix() if name and root in file.parents else None


def _read(file: Path) -> str | None:
    """Return a file's text, "" if it is new, and None if it is not a text of a usual size."""
    try:
        if not file.exists():
            return ""
        readable = file.is_file() and file.stat().st_size <= _MAX_BYTES
        text = file.read_text(encoding="utf-8", errors="replace") if readable else None
    except OSError:
        return None
    return None if text is None or "\0" in text else text
