"""Cuts a file's note into passages that each hold one comment, or a few paragraphs of a section."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from fourfold.text.pieces import passages
from fourfold.text.quoting import QUOTE_CHARACTERS, prose_of

_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
_FENCE = re.compile(r"[ \t]*(```|~~~)")
_ITEM = re.compile(r" {0,4}[-*+] ")
_WORD = re.compile(r"[^\W\d_]{2}")
#: The section in which a source file's note lists its names, or a part of that section.
_NAMES = re.compile(r"(?:## (?:Uses|Declares)\n```\n)?(?:[\w-]++,\s*+)++[\w-]*(?:```)?")
_CONCLUSION = re.compile(
    r"#+ [^\n]*\b(?:summary|causes?|why|rationale|motivation|decision|context|reasons?"
    r"|conclusions?|went wrong)\b",
    re.IGNORECASE,
)
#: A passage takes the code that follows its prose, unless that makes it longer than this.
_WITH_CODE = 1_200
#: An item with less text explains nothing, and is not worth a vector of its own.
_SHORTEST_ITEM = 100


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    """A part of the content. The first piece of a section begins with its heading."""
    headings: tuple[str, ...]
    """The headings above it, outermost first."""


@lru_cache(maxsize=16)
def pieces(content: str, *, unrelated_items: bool = False) -> Mapping[str, Piece]:
    """Return a content's pieces in order, by their text.

    With `unrelated_items`, as in a changelog, each list item starts a piece.
    """
    found: dict[str, Piece] = {}
    for headings, blocks in _sections(content):
        for start, end in _runs(blocks, unrelated_items):
            for text in _cut(content[start:end]):
                found.setdefault(text, Piece(text, headings))
    return found


def has_prose(passage: str) -> bool:
    """Return whether a passage says something, and is not only code, settings or names."""
    return not is_list_of_names(passage) and bool(_WORD.search(prose_of(passage)))


def is_list_of_names(passage: str) -> bool:
    """Return whether a passage only lists identifiers, which find a file but are no quote."""
    return bool(_NAMES.fullmatch(passage))


def is_conclusion(passage: str) -> bool:
    """Return whether a passage opens a section whose heading promises the cause or the reasons."""
    return bool(_CONCLUSION.match(passage))


@dataclass(slots=True)
class _Block:
    """A heading, a paragraph, a list item or fenced code."""

    start: int
    end: int
    kind: str


def _sections(content: str) -> Iterator[tuple[tuple[str, ...], list[_Block]]]:
    above: dict[int, str] = {}
    blocks: list[_Block] = []
    position, fence, ended = 0, "", True
    for line in content.split("\n"):
        start, position = position, position + len(line) + 1
        end = start + len(line)
        if fence:
            blocks[-1].end = end
            fence = "" if line.strip().startswith(fence) else fence
        elif opening := _FENCE.match(line):
            fence, ended = opening[1], True
            blocks.append(_Block(start, end, "code"))
        elif heading := _HEADING.fullmatch(line):
            yield tuple(above.values()), blocks
            level = len(heading[1])
            above = {n: text for n, text in above.items() if n < level} | {level: heading[2]}
            blocks, ended = [_Block(start, end, "heading")], True
        elif not line.strip():
            ended = True
        elif (item := _ITEM.match(line)) or ended:
            blocks.append(_Block(start, end, "item" if item else "prose"))
            ended = False
        else:
            blocks[-1].end = end
    yield tuple(above.values()), blocks


def _runs(blocks: list[_Block], unrelated_items: bool) -> Iterator[tuple[int, int]]:
    """Join a section's blocks into runs whose prose can be quoted whole."""
    if all(block.kind == "heading" for block in blocks):
        return
    start, end, prose = blocks[0].start, blocks[0].start, 0
    for block in blocks:
        size = block.end - block.start if block.kind in ("prose", "item") else 0
        only_heading = end == start or (end == blocks[0].end and blocks[0].kind == "heading")
        too_long = (prose and prose + size > QUOTE_CHARACTERS and size) or (
            block.end - start > _WITH_CODE
        )
        next_item = unrelated_items and block.kind == "item" and prose > _SHORTEST_ITEM
        if (too_long or next_item) and not only_heading:
            yield start, end
            start, prose = block.start, 0
        end, prose = block.end, prose + size
    yield start, end


def _cut(text: str) -> Iterator[str]:
    return iter([text.strip()]) if len(text) <= _WITH_CODE else passages(text)
