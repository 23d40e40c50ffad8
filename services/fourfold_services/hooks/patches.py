"""Applies a patch in the format of the `apply_patch` tool of Codex, Cursor and VS Code."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+?)[ \t]*$", re.M)
#: As the tool does, look for the old lines exactly, then without trailing and without any margins.
_COMPARISONS: tuple[Callable[[str], str], ...] = (str, str.rstrip, str.strip)


@dataclass(frozen=True, slots=True)
class FilePatch:
    action: str
    path: str
    lines: Sequence[str]

    def apply(self, text: str) -> str | None:
        """Return a file's text after the patch, or None if the patch does not fit it."""
        if self.action == "Delete":
            return ""
        if self.action == "Add":
            return "".join(f"{line[1:]}\n" for line in self.lines if line.startswith("+"))
        rows, position = text.splitlines(), 0
        for anchor, old, new in self._hunks():
            if anchor and (found := _find(rows, [anchor], position)) is not None:
                position = found
            if (start := _find(rows, old, position) if old else len(rows)) is None:
                return None
            rows[start : start + len(old)] = new
            position = start + len(new)
        return "".join(f"{row}\n" for row in rows)

    def _hunks(self) -> Iterator[tuple[str, list[str], list[str]]]:
        anchor, old, new = "", list[str](), list[str]()
        for line in [*self.lines, "@@"]:
            if line.startswith("@@"):
                if old or new:
                    yield anchor, old, new
                anchor, old, new = line[2:].strip(), [], []
            elif not line.startswith("*** "):
                old += [line[1:]] * (not line.startswith("+"))
                new += [line[1:]] * (not line.startswith("-"))


def file_patches(patch: str) -> Iterator[FilePatch]:
    _, *pieces = _FILE.split(patch.replace("\r\n", "\n").partition("\n*** End Patch")[0])
    for action, path, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        yield FilePatch(action, path, body.strip("\n").split("\n"))


def _find(rows: Sequence[str], wanted: Sequence[str], start: int) -> int | None:
    for plain in _COMPARISONS:
        have, sought = [*map(plain, rows)], [*map(plain, wanted)]
        for index in range(start, len(rows)):
            if have[index] == sought[0] and have[index : index + len(sought)] == sought:
                return index
    return None
