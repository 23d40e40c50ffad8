"""Reads the files that a note names, as they were at its commit."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path, PurePosixPath

from fourfold.errors import InputError
from fourfold.model import times
from fourfold.model.records import Note, Record
from fourfold.text.mentions import read_name
from fourfold_services.git.commands import output_or_none, stream_output
from fourfold_services.runtime import secret_files
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.sources.files import SourceFile, decode

_MAX_FILES = 10
#: The limit for all the files of one reply: about 8,000 tokens.
MAX_CHARACTERS = 30_000
#: A file is masked whole before it is cut, since what marks a secret may come after it.
_MAX_BYTES = 2_000_000


class Snapshot(Record):
    note: str
    commit: str
    path: str
    text: str


def snapshots(project: ProjectContext, notes: Sequence[Note]) -> tuple[list[Snapshot], list[str]]:
    """Return the notes' files, and notices that say why any are missing or cut short."""
    if not (project.checkout and project.local):
        return [], ["Files are read from a checkout: ask a server that runs in one, over stdio."]
    found, notices, room = list[Snapshot](), list[str](), MAX_CHARACTERS
    for note in notes:
        paths = list(dict.fromkeys(filter(None, [note.path, *note.strings("paths")])))
        commit = _commit_of(project.root, note) if note.repo in (None, project.repo) else None
        if not (paths and commit):
            why = "names no files" if not paths else "has no commit in this checkout"
            notices.append(f"{note.id} {why}.")
            continue
        if len(paths) > _MAX_FILES:
            notices.append(f"These are the first {_MAX_FILES} of {note.id}'s {len(paths)} files.")
        for path in paths[:_MAX_FILES]:
            try:
                text = _read_masked(project.root, commit, path)
            except InputError as error:
                notices.append(f"{path} {error}.")
                continue
            if len(text) > room:
                notices.append(f"{path} is cut short: `git show {commit[:12]}:PATH` has it all.")
            found.append(Snapshot(note=note.id, commit=commit, path=path, text=text[:room]))
            room = max(0, room - len(text))
    return found, notices


def _commit_of(root: Path, note: Note) -> str | None:
    """Return a note's commit: its own, the one at its capture, or else the last one before it."""
    stated = [note.ref] if note.kind == "commit" and note.ref else note.strings("commit")
    if shas := [name.value for name in map(read_name, stated) if name.family == "sha"]:
        return output_or_none(root, "rev-parse", "--verify", "--quiet", f"{shas[0]}^{{commit}}")
    return (
        output_or_none(root, "rev-list", "-1", f"--before={note.changed.isoformat()}", "HEAD", "--")
        or None
    )


def _read_masked(root: Path, commit: str, path: str) -> str:
    """Return a file's masked text. Raises InputError with a reason to be printed after the path."""
    data = bytearray()
    try:
        with closing(stream_output(root, "cat-file", "blob", f"{commit}:{path}")) as output:
            while len(data) <= _MAX_BYTES and (chunk := next(output, b"")):
                data += chunk
        text = decode(bytes(data)) if len(data) <= _MAX_BYTES else ""
    except (InputError, ValueError):
        text = "\0"
    if "\0" in text:
        raise InputError(f"was not a text file at {commit[:12]}")
    if len(data) > _MAX_BYTES:
        raise InputError(f"is too large to show: `git show {commit[:12]}:PATH` has it")
    if _holds_tickets(PurePosixPath(path), text):
        raise InputError("is an export that may hold restricted tickets, so it is not shown")
    if (masked := secret_files.masked_file_text(path, text)) is None:
        raise InputError("is a file of credentials, so it is not shown")
    return masked


def _holds_tickets(path: PurePosixPath, text: str) -> bool:
    from fourfold_services.sources.requirements import dumps, sheets

    file = SourceFile(path, text, times.now(), data=text.encode())
    try:
        return any(one.accepts(path) and one.read(file).drafts for one in (dumps, sheets))
    except (InputError, ValueError):  # A reader took it for an export, and found it damaged.
        return True
