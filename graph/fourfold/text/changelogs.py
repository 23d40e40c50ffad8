"""Finds the entries of a changelog: the text under each heading that names a version."""

import re
from dataclasses import dataclass
from functools import lru_cache

_VERSION = r"(?<![\w.])v?(?P<version>\d{1,9}(?:\.\d{1,9}){1,4}(?:[-.]?(?:[a-z]{1,9}\.?\d{0,4}))?)\b"
#: A Markdown heading, or a line of a plain file that starts with the version or with a word for it.
_HEADING = re.compile(
    rf"^(?:(?P<marks>#{{1,6}}) [^\n]{{0,60}}?|[*=\[]{{0,3}} ?(?:(?:version|release|changes in) )?"
    rf"|\*\*\d{{4}}-\d\d-\d\d[^\n]{{0,40}}?){_VERSION}(?P<after>[^\n]*)$",
    re.IGNORECASE | re.MULTILINE,
)
_ANY_HEADING = re.compile(r"^(#{1,6}) ", re.MULTILINE)
#: A plain line that goes on with a word in lower case is a sentence that was wrapped.
_SENTENCE = re.compile(r"[.,;)]?(?: [a-z]|$(?<=[.,;)]))|\]: ")


@dataclass(frozen=True, slots=True)
class Entry:
    version: str
    start: int
    """Where the text under its heading starts."""
    end: int


@lru_cache(maxsize=16)
def changelog_entries(text: str) -> tuple[Entry, ...]:
    headings = [m for m in _HEADING.finditer(text) if m["marks"] or not _SENTENCE.match(m["after"])]
    marked = [heading for heading in headings if heading["marks"]]
    headings = marked if 2 * len(marked) >= len(headings) else headings
    entries = []
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        end = following.start() if following else len(text)
        level = len(heading["marks"] or "")
        others = _ANY_HEADING.finditer(text, heading.end(), end)
        end = next((other.start() for other in others if len(other[1]) <= level), end)
        if text[heading.end() : end].strip():
            entries.append(Entry(heading["version"], heading.end(), end))
    return tuple(entries)
