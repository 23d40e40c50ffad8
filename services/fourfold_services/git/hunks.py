"""Reads the lines that commits and diffs change.

Patches are parsed here because `unidiff` fails on paths with " b/", and because most hunks of a
long history are never looked at.
"""

import codecs
import re
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import chain
from pathlib import Path

from fourfold_services.git.commands import stream_output
from fourfold_services.git.log import COMMIT_FIELDS, Commit, parse_commit
from fourfold_services.git.paths import decode_path

#: With no context at all, git leaves lines out of the middle of a merge's hunks.
BARE_PATCH = ("-p", "-U1", "--inter-hunk-context=0", "--full-index", "--no-color")
_COMMIT_START = b"\n\0\x01"
_FILE_START = re.compile(rb"\ndiff --(?:git|combined) ")
_HUNK = re.compile(r"^@@+ (?:-\S+ )+\+(\d+)(,0)?\S* @@.*\n", re.M)
_RANGES = re.compile(rb"\n@@+ ((?:-\S+ )+)\+(\d+),?(\d*) @@")
_BLOBS = re.compile(rb"^index ([\w,]+)\.\.(\w+)", re.M)
_OLD_PATH = re.compile(rb'^(?:rename from |--- (?="?a/))(.+?)\t?$', re.M)
_NEW_PATH = re.compile(rb'^(?:rename to |\+\+\+ (?="?b/))(.+?)\t?$', re.M)


@dataclass(frozen=True, slots=True)
class Hunk:
    old: int
    """The first removed line, counted from 1. If none is removed, the line after the added ones."""
    removed: Sequence[str]
    new: int
    added: Sequence[str]


@dataclass(frozen=True)
class Patch:
    """The change to one file."""

    old_path: str | None
    """None for a new file."""
    path: str | None
    """None for a deleted file."""
    old_blob: str
    blob: str
    body: bytes
    parent: int = 0
    """A merge's patches share one body, which has a column for each parent."""
    parents: int = 1

    @cached_property
    def text(self) -> str:
        return self.body.decode(errors="replace").replace("\r\n", "\n")

    @cached_property
    def hunks(self) -> list[Hunk]:
        hunks: list[Hunk] = []
        parts, shift, width = iter(_HUNK.split(self.text)[1:]), 0, self.parents
        for start, is_empty, body in zip(parts, parts, parts, strict=True):
            line = int(start) + bool(is_empty)
            removed, added = list[str](), list[str]()
            for row in [*filter(None, body.split("\n")), " " * width]:
                if row[0] == "\\":  # No newline at the end of the file.
                    continue
                if (mark := row[self.parent]) != " ":
                    (added if mark == "+" else removed).append(row[width:])
                elif "-" not in row[:width]:
                    if removed or added:
                        hunks.append(Hunk(line + shift, removed, line, added))
                        line, shift = line + len(added), shift + len(removed) - len(added)
                        removed, added = [], []
                    line += 1
        return hunks

    def line_before(self, line: int) -> int | Hunk:
        """Do as the function of this name. A line far from every hunk needs only their headers."""
        shift = 0
        for olds, start, count in _RANGES.findall(b"\n" + self.body):
            if line < int(start):
                break
            if line <= int(start) + (added := int(count or 1)):
                return line_before(self.hunks, line)
            shift += int(olds.split()[self.parent].partition(b",")[2] or 1) - added
        return line + shift


@dataclass(frozen=True)
class Change:
    """What one commit did to a file: one patch, or for a merge one for each parent."""

    fields: Sequence[bytes]
    patches: list[Patch]

    @cached_property
    def commit(self) -> Commit:
        return parse_commit(*self.fields)


def file_log(root: Path, revision: str, path: str) -> Generator[Change, None, None]:
    """Yield the changes to a file, newest first, back to where it took this path.

    A merge is among them only if the file differs from that of each parent.

    Raises:
        InputError: Git fails, as it does when the clone lacks a version of the file.
    """
    options = ("-c", "--text", "--no-renames", "--remove-empty", "--no-notes", "--encoding=UTF-8")
    format = f"--format=%n%x00%x01{COMMIT_FIELDS}%x00"
    output = stream_output(root, "log", format, *BARE_PATCH, *options, revision, "--", path)
    with closing(output):
        rest = b""
        for chunk in chain(output, [_COMMIT_START]):
            *records, rest = (rest + chunk).split(_COMMIT_START)
            for record in filter(None, records):
                *fields, patches = record.split(b"\0", 7)
                if (own := parse_patches(patches)) and own[0].path == path and own[0].blob:
                    yield Change(fields, own)


def parse_patches(output: bytes) -> list[Patch]:
    """Parse what git prints with `BARE_PATCH`. Binary files and changes of mode are left out."""
    patches = []
    for part in _FILE_START.split(b"\n" + output)[1:]:
        header, mark, body = part.partition(b"\n@@")
        old, new = _path(_OLD_PATH.search(header)), _path(_NEW_PATH.search(header))
        blobs = _BLOBS.search(header)
        olds, blob = (blobs[1].decode().split(","), blobs[2].decode()) if blobs else ([""], "")
        for parent, old_blob in enumerate(olds if old or new else ()):
            existed = old if set(old_blob) != {"0"} else None
            patches.append(Patch(existed, new, old_blob, blob, mark[1:] + body, parent, len(olds)))
    return patches


def hunks_between(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """Compare two texts that git does not have."""
    # An edit leaves most of a file alone, and comparing only the middle is far quicker.
    start, end, most = 0, 0, min(len(old), len(new))
    while start < most and old[start] == new[start]:
        start += 1
    while end < most - start and old[-1 - end] == new[-1 - end]:
        end += 1
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    return [
        Hunk(start + a + 1, old[a:b], start + c + 1, new[c:d])
        for tag, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]


def line_before(hunks: Sequence[Hunk], line: int) -> int | Hunk:
    """Return the number that a line had before the hunks, or the hunk that added it."""
    shift = 0
    for hunk in hunks:
        if line < hunk.new:
            break
        if line < hunk.new + len(hunk.added):
            return hunk
        shift += len(hunk.removed) - len(hunk.added)
    return line + shift


def split_lines(text: str) -> list[str]:
    """Split a text where git does, which is not at form feeds or other Unicode breaks."""
    text = text.replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def _path(match: re.Match[bytes] | None) -> str | None:
    if match is None:
        return None
    name = match[1]
    if name.startswith(b'"'):
        name = codecs.escape_decode(name[1:-1])[0]
    return decode_path(name if match[0].startswith(b"rename") else name[2:])
