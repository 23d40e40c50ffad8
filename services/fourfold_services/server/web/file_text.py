"""Decides whether a file may be read from the checkout, and takes its secrets out."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from fourfold import Memory
from fourfold.model.records import Note
from fourfold.retrieval.surveys.file_report import CODE_KINDS, FileLine
from fourfold.text.secrets import MASK, secrets_in
from fourfold_services.git.commands import output_or_none
from fourfold_services.git.hunks import split_lines
from fourfold_services.ingest.bookmarks import Bookmarks
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.runtime.secret_files import masked_file_text
from fourfold_services.sources.code.outline import Outline, outline_of
from fourfold_services.sources.exclusions import MAX_BYTES


@dataclass(frozen=True)
class FileText:
    data: bytes
    """As it is on disk, so it must not be shown."""
    lines: list[FileLine]
    symbols: list[tuple[str, int]]


class UnreadableError(Exception):
    """Says why only the stored lines of a file are shown."""


def read_file(project: ProjectContext, memory: Memory, notes: Sequence[Note]) -> FileText:
    """Read the code or configuration file of these notes, or raise UnreadableError."""
    path = notes[0].path or ""
    if not any(note.kind in CODE_KINDS for note in notes):
        raise UnreadableError("only code and configuration are read from a checkout")
    if not (project.checkout and project.local and notes[0].repo == project.repo):
        raise UnreadableError(
            "this server reads no checkout of it for you. For the other lines and each line's "
            "commits, open the address that `fourfold ui` prints, or run `fourfold why PATH:LINE`"
        )
    # A note's path is anybody's to write, but only an ingest leaves this mark.
    marks = Bookmarks(memory, notes[0].repo or "").files().values()
    read = {id for mark in marks if mark.path == path and mark.stamp for id in mark.notes}
    if not read or not read <= {note.id for note in notes if note.kind in CODE_KINDS}:
        raise UnreadableError("a part of the file is not in the memory")
    if (data := _tracked_bytes(project, path)) is None:
        raise UnreadableError("the checkout does not track a text file by this name")
    # Git counts the lines of the bytes, so the text must not gain or lose any.
    text = data.decode(errors="replace").replace("\r\n", "\n")
    outline = outline_of(path, text)
    if not outline or (lines := _masked_lines(path, outline, split_lines(text))) is None:
        raise UnreadableError("its secrets cannot be told from the rest")
    return FileText(data, lines, [(symbol.name, symbol.first) for symbol in outline.symbols])


def _tracked_bytes(project: ProjectContext, path: str) -> bytes | None:
    file = project.root / path
    listed = output_or_none(project.root, "ls-files", "-z", "--", path) or ""
    # A link, or a linked folder above the file, could lead out of the checkout.
    if os.fsencode(path) not in os.fsencode(listed).split(b"\0") or file.resolve() != file:
        return None
    try:
        data = file.read_bytes() if file.is_file() and file.stat().st_size <= MAX_BYTES else b"\0"
    except OSError:
        return None
    return None if b"\0" in data else data


def _masked_lines(path: str, outline: Outline, written: Sequence[str]) -> list[FileLine] | None:
    """Return each line as the store would keep it: rewritten by the outline, and then masked."""
    numbers = range(1, len(written) + 1)
    words = {number: text for comment in outline.comments for number, text in comment.words}
    code = _masked(
        path, [outline.shown(n) if outline.scanned.code[n - 1].strip() else "" for n in numbers]
    )
    comments = _masked("", [words.get(number, "") for number in numbers])
    if code is None or comments is None:
        return None
    return [
        FileLine(
            number=number,
            code=shown or (line[: len(line) - len(line.lstrip())] if comment else ""),
            comment=comment,
        )
        for number, line, shown, comment in zip(numbers, written, code, comments, strict=True)
        # The lines of a licence, of commented-out code and of bare markers are left out.
        if shown.strip() or comment or not line.strip()
    ]


def _masked(path: str, lines: list[str]) -> list[str] | None:
    """Mask lines together, since a secret may span some. None if they do not keep their numbers."""
    text = "\n".join(lines)
    for secret in (secret for secret in secrets_in(text) if "\n" in secret):
        text = text.replace(secret, MASK + "\n" * secret.count("\n"))
    masked = masked_file_text(path, text)
    return rows if masked is not None and len(rows := masked.split("\n")) == len(lines) else None
