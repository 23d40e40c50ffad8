"""The files of a note, as they were at its commit."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from fourfold.model.records import Note, Record
from fourfold.text.mentions import read_name
from fourfold.text.secrets import mask
from fourfold_services.sources.checkout import ask, environment
from fourfold_services.workspace import Workspace

_MOST_FILES = 10
#: Of all the files of one reply: about 8,000 tokens.
MOST_CHARACTERS = 30_000


class Snapshot(Record):
    note: str
    commit: str
    path: str
    text: str


def snapshots(workspace: Workspace, notes: Sequence[Note]) -> tuple[list[Snapshot], list[str]]:
    """The files, and why any are missing or cut."""
    if not (workspace.checkout and workspace.local):
        return [], ["Files are read from a checkout: ask a server that runs in one, over stdio."]
    found, notices, room = list[Snapshot](), list[str](), MOST_CHARACTERS
    for note in notes:
        paths = list(dict.fromkeys(filter(None, [note.path, *note.strings("paths")])))
        commit = _commit(workspace.root, note) if note.repo in (None, workspace.repo) else None
        if not (paths and commit):
            why = "names no files" if not paths else "has no commit in this checkout"
            notices.append(f"{note.id} {why}.")
            continue
        if len(paths) > _MOST_FILES:
            notices.append(f"These are the first {_MOST_FILES} of {note.id}'s {len(paths)} files.")
        for path in paths[:_MOST_FILES]:
            text = _text(workspace.root, commit, path)
            if text is None:
                notices.append(f"{path} was not a text file at {commit[:12]}.")
                continue
            if len(text) > room:
                notices.append(f"{path} is cut short: `git show {commit[:12]}:PATH` has it all.")
            found.append(Snapshot(note=note.id, commit=commit, path=path, text=text[:room]))
            room = max(0, room - len(text))
    return found, notices


def _commit(root: Path, note: Note) -> str | None:
    """Its own, the one checked out when it was captured, or else the last before it."""
    stated = [note.ref] if note.kind == "commit" and note.ref else note.strings("commit")
    if shas := [name.value for name in map(read_name, stated) if name.family == "sha"]:
        return ask(root, "rev-parse", "--verify", "--quiet", f"{shas[0]}^{{commit}}")
    return ask(root, "rev-list", "-1", f"--before={note.changed.isoformat()}", "HEAD", "--") or None


def _text(root: Path, commit: str, path: str) -> str | None:
    if "\0" in path:
        return None
    with subprocess.Popen(
        ["git", "-C", str(root), "cat-file", "blob", f"{commit}:{path}"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment(),
    ) as git:
        assert git.stdout
        data = git.stdout.read(4 * MOST_CHARACTERS + 1)
    missing = not data and git.returncode != 0
    return None if missing or b"\0" in data else mask(data.decode(errors="replace"))
