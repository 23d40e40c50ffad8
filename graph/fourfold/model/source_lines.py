"""Maps the lines of a note's content to the lines of the file that it was read from.

The map is the attribute `source_lines`. "1:14 5:30 9:0" says that the content's lines 1 to 4 are
the file's lines 14 to 17, that lines 5 to 8 are 30 to 33, and that those from 9 on are not in the
file.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from fourfold.model.records import Version

ATTRIBUTE = "source_lines"
Lines = tuple[int, int]
"""A first and a last line, counted from 1."""

_RUN = re.compile(r"(\d{1,9}):(\d{1,9})")


def encode(file_lines: Sequence[int | None]) -> str:
    """Return the attribute's value, given the file's line for each line of the content.

    A line that is not in the file, such as an added heading or fence, is None.
    """
    runs, expected = [], -1
    for number, line in enumerate(file_lines, 1):
        if (line or 0) != expected:
            runs.append(f"{number}:{line or 0}")
        expected = line + 1 if line else 0
    return " ".join(runs)


def has_lines(version: Version) -> bool:
    return isinstance(version.attributes.get(ATTRIBUTE), str)


def numbered_lines(version: Version) -> Iterator[tuple[int | None, str]]:
    """Yield each line of the content, after its number in the file if it has one."""
    runs = _runs(version)
    for number, text in enumerate(version.content.split("\n"), 1):
        yield _file_line(runs, number), text


def lines_of(version: Version, start: int, end: int) -> Lines | None:
    """Return the file's lines that hold `version.content[start:end]`, if they are known."""
    if not (runs := _runs(version)):
        return None
    first = version.content.count("\n", 0, start) + 1
    last = first + version.content.count("\n", start, max(start, end - 1))
    found = [line for number in range(first, last + 1) if (line := _file_line(runs, number))]
    return (min(found), max(found)) if found else None


def _runs(version: Version) -> list[tuple[int, int]]:
    encoded = version.attributes.get(ATTRIBUTE)
    pairs = _RUN.findall(encoded) if isinstance(encoded, str) else []
    return [(int(ours), int(theirs)) for ours, theirs in pairs]


def _file_line(runs: Sequence[tuple[int, int]], number: int) -> int | None:
    if not (position := bisect_right(runs, number, key=lambda run: run[0])):
        return None
    ours, theirs = runs[position - 1]
    return theirs + number - ours if theirs else None
