"""Cuts text into passages, sentences and excerpts, without rewording it."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from fourfold.text.words import terms

#: About 150 words: short enough for a sentence model, long enough to hold one argument.
PASSAGE_CHARACTERS = 900

_BREAKS = tuple(map(re.compile, (r"\n(?=[#=]{1,6} )", r"\n\s*\n", r"(?<=[.!?])\s|\n", r"\s")))
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\bincl\.)\s+"
    r"|\n[ \t\r]*\n|\n(?=[ \t]*(?:[-*+#|>]|\d+[.)]\s))"
)
_HEADING = re.compile(r"^[ \t]*[#=]{1,6} .*$", re.MULTILINE)
_BULLET = re.compile(r"^(?:[-*+>]\s+|\d+[.)]\s+)+")
_FENCE = re.compile(r"^[ \t]*(?:```|~~~).*$", re.MULTILINE)
_LINK = re.compile(r"\[([^\[\]]{1,300})\]\([^()\s]{1,500}\)")


def passages(text: str) -> Iterator[str]:
    """Split a text into passages of at most `PASSAGE_CHARACTERS`.

    Each is cut at the strongest boundary in its last two thirds: a heading, then a paragraph, then
    a sentence, then a word.
    """
    start = 0
    while start < len(text):
        end = start + PASSAGE_CHARACTERS
        if end < len(text):
            earliest = start + PASSAGE_CHARACTERS // 3
            cuts = ([m.start() for m in b.finditer(text, earliest, end)] for b in _BREAKS)
            end = next((found[-1] for found in cuts if found), end)
        if piece := text[start:end].strip():
            yield piece
        start = end


def sentences(text: str) -> list[str]:
    """Split a text into sentences, leaving out headings, bullets and line breaks."""
    pieces = (" ".join(piece.split()) for piece in _SENTENCE_END.split(_HEADING.sub("", text)))
    return [_BULLET.sub("", piece) for piece in pieces if any(c.isalnum() for c in piece)]


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each sentence or list item starts and ends."""
    breaks = [(0, 0), *(match.span() for match in _SENTENCE_END.finditer(text)), (len(text), 0)]
    for (_, start), (end, _) in pairwise(breaks):
        if any(map(str.isalnum, piece := text[start:end])):
            yield end - len(piece.lstrip()), start + len(piece.rstrip())


def clip(text: str, length: int, around: int = 0) -> str:
    """Shorten a text to one line of at most `length` characters that includes position `around`.

    It is cut between words.
    """
    if len(text) > length:
        start = max(0, min(around - length // 3, len(text) - length + 2))
        piece = text[start : start + length - 2]
        if start:
            piece = "…" + piece.split(" ", 1)[-1]
        text = piece.rsplit(" ", 1)[0] + "…" if start + length - 2 < len(text) else piece
    return " ".join(text.split())


def strip_markdown_links(text: str) -> str:
    """Replace each Markdown link with its text."""
    return _LINK.sub(r"\1", text)


def excerpt(text: str, weights: Mapping[str, float], length: int) -> str:
    """Return the most relevant run of sentences, in at most `length` characters.

    It begins at the sentence whose stems have the highest total in `weights`.
    """
    pieces = sentences(_FENCE.sub("", strip_markdown_links(text)))
    if not pieces:
        return clip(text.strip(), length)
    first = 0
    if len(" ".join(pieces)) > length:
        scores = [sum(weights.get(term, 0) for term in set(terms(piece))) for piece in pieces]
        first = max(range(len(pieces)), key=scores.__getitem__)
    while first and len(" ".join(pieces[first - 1 :])) <= length:
        first -= 1
    if len(pieces[first]) <= length:
        # List items have no full stops, so they would run together without a separator.
        ended = [p if p[-1] in ".!?:;," else f"{p};" for p in pieces[first:-1]]
        return clip(" ".join([*ended, pieces[-1]]), length)
    words = re.finditer(r"\S+", pieces[first])
    best = max(words, key=lambda word: sum(weights.get(term, 0) for term in terms(word[0])))
    return clip(pieces[first], length, best.start())


def text_after_heading(text: str, heading: re.Pattern[str]) -> str:
    """Return the text after the first matching heading, or after a label such as `Decision:`."""
    for line in _HEADING.finditer(text):
        if heading.fullmatch(line[0].strip("#= \t*:")):
            return text[line.end() :].strip()
    label = re.search(rf"(?:^|[.\n]\s?)\**(?:{heading.pattern})\**:\**\s", text, heading.flags)
    return text[label.end() :] if label else ""
