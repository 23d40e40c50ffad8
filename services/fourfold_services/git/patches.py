"""Reads the lines that commits change."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fourfold.errors import InputError
from fourfold_services.git.commands import stream_fields

_START = b"\x01"
_FILE = re.compile(rb'diff --git "?a/.* "?b/(.*?)"?$')
_HUNK = re.compile(rb"@@ [^@]* @@ ?(.*)")
#: A longer line is data, not something that a person wrote.
_LONGEST_LINE = 300


@dataclass(frozen=True, slots=True)
class ChangedLine:
    path: str
    sign: str
    """`+` or `-`, or `@` for the declaration that git found above a hunk."""
    text: str


def changed_lines(root: Path, shas: Sequence[str], most: int) -> dict[str, list[ChangedLine]]:
    """Return up to `most` lines of each commit. One whose files the clone lacks gets none."""
    found: dict[str, list[ChangedLine]] = {}
    while unread := [sha for sha in shas if sha not in found]:
        try:
            for sha, line in _read(root, unread, most):
                found.setdefault(sha, []).extend(filter(None, [line]))
            break
        except InputError:
            found.setdefault(unread[0], [])
    return found


def _read(root: Path, shas: Sequence[str], most: int) -> Iterator[tuple[str, ChangedLine | None]]:
    output = stream_fields(
        root,
        *("log", "--no-walk=unsorted", "--stdin", "--format=%x01%H", "--no-notes", "-p", "-U0"),
        feed="".join(f"{sha}\n" for sha in shas).encode(),
        end=b"\n",
    )
    sha, path, left, in_hunk = "", "", 0, False
    for line in output:
        if line.startswith(_START):
            sha, left = line[1:].decode(), most
            yield sha, None
        elif not left or len(line) > _LONGEST_LINE:
            continue
        elif file := _FILE.match(line):
            path, in_hunk = file[1].decode(errors="replace"), False
        elif hunk := _HUNK.match(line):
            in_hunk = True
            yield sha, ChangedLine(path, "@", hunk[1].decode(errors="replace"))
        elif in_hunk and line.startswith((b"+", b"-")):
            left -= 1
            yield sha, ChangedLine(path, chr(line[0]), line[1:].decode(errors="replace"))
