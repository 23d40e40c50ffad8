"""Edits one member of a JSON file, leaving its comments and layout as they are."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

#: This also matches an unclosed string, which would otherwise be tried again from each quote in it.
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(?P<blank>//[^\r\n]*|/\*.*?\*/)|/\*.*", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(?P<blank>,)(?=\s*[}}\]])")
_BETWEEN = re.compile(r"[\s,:]*")


@dataclass(frozen=True)
class _Member:
    name: str
    start: int
    value: int
    end: int


def read(text: str) -> Any:
    """Parse JSON with comments and trailing commas. Raises ValueError, with the line and column."""
    try:
        return json.loads(_blank_out(_TRAILING_COMMA, _blank_out(_COMMENT, text)))
    except RecursionError:
        raise ValueError("it is nested too deep") from None


def put(text: str, path: Sequence[str], value: object) -> str:
    """Set a member of an object that exists."""
    opening, members = _siblings(text, path)
    step = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    margin = newline + step * len(path)
    listed = json.dumps(value, indent=None if isinstance(value, list) else step, ensure_ascii=False)
    spelt = listed.replace("\n", margin)
    if old := _find_member(members, path[-1]):
        return text[: old.value] + spelt + text[old.end :]
    bare = _blank_out(_COMMENT, text)
    after = members[-1].end if members else opening + 1
    closing = bare.index("}", after)
    comma = "," if members and "," not in bare[after:closing] else ""
    remarks = text[after:closing].rstrip()
    member = f"{margin}{json.dumps(path[-1])}: {spelt}{margin.removesuffix(step)}"
    return text[:after] + comma + remarks + member + text[closing:]


def remove(text: str, path: Sequence[str]) -> str:
    """Remove an existing member, and one comma beside it."""
    _, members = _siblings(text, path)
    if (old := _find_member(members, path[-1])) is None:
        raise KeyError(path[-1])
    bare = _blank_out(_COMMENT, text)
    if bare[old.end :].lstrip().startswith(","):
        comma = bare.index(",", old.end)
    else:
        comma = bare.rfind(",", members[0].end, old.start)
    if comma >= 0:
        # Mark the comma, so that no position moves yet.
        text = f"{text[:comma]}\0{text[comma + 1 :]}"
    before, rest = text[: old.start], text[old.end :].removeprefix("\0")
    if rest.lstrip(" \t").startswith(("\n", "\r")):
        before = before.rstrip()
    return (before + rest).replace("\0", "")


def _blank_out(pattern: re.Pattern[str], text: str) -> str:
    """Replace the pattern's `blank` group with spaces, so that no other character moves."""
    return pattern.sub(lambda m: re.sub(r"[^\n]", " ", m[0]) if m["blank"] else m[0], text)


def _siblings(text: str, path: Sequence[str]) -> tuple[int, list[_Member]]:
    """Return the position of the `{` of the object that holds `path`, and that object's members."""
    strict = _blank_out(_TRAILING_COMMA, _blank_out(_COMMENT, text))
    opening = strict.index("{")
    for name in path[:-1]:
        if (member := _find_member(list(_members(strict, opening)), name)) is None:
            raise KeyError(name)
        opening = member.value
    return opening, list(_members(strict, opening))


def _members(strict: str, opening: int) -> Iterator[_Member]:
    decoder, end = json.JSONDecoder(), opening + 1
    while strict[start := _skip(strict, end)] != "}":
        name, end = decoder.raw_decode(strict, start)
        _, end = decoder.raw_decode(strict, value := _skip(strict, end))
        yield _Member(name, start, value, end)


def _skip(strict: str, position: int) -> int:
    between = _BETWEEN.match(strict, position)
    return between.end() if between else position


def _find_member(members: Sequence[_Member], name: str) -> _Member | None:
    """Return the last member with a name, which is the one that parsers keep."""
    return next((member for member in reversed(members) if member.name == name), None)
