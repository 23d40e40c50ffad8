"""Gives a draft the lines of the file that its content came from."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from fourfold.model import source_lines
from fourfold.model.drafts import Draft
from fourfold.text.secrets import mask

_WORD = re.compile(r"[^\W_]+")
#: A line that a reader rewrote is looked for this far below the last line that was found.
_REACH = 12
#: It is taken to be the line that has at least this share of its words.
_SHARED_WORDS = 0.6


class LineFinder:
    """Finds the lines of other texts in one text. Only their words count, not their markup."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _words(self) -> list[tuple[str, ...]]:
        return _words_by_line(self._text)

    @cached_property
    def _places(self) -> dict[tuple[str, ...], list[int]]:
        places = defaultdict(list)
        for index, words in enumerate(self._words):
            places[words].append(index)
        return dict(places)

    def find(self, content: str) -> list[int | None]:
        """Return the text's line for each line of `content`, or None where it has none."""
        wanted = _words_by_line(content)
        if content == self._text.rstrip("\n"):
            return list(range(1, len(wanted) + 1))
        found: list[int | None] = [None] * len(wanted)
        anchors = self._anchors(wanted)
        if not anchors:
            anchors = self._likeliest_line(wanted)
        bounds = [(-1, -1), *anchors, (len(wanted), len(self._words))]
        for (ours, theirs), (next_ours, next_theirs) in pairwise(bounds):
            if ours >= 0:
                found[ours] = theirs + 1
            start = theirs + 1 if ours >= 0 else max(0, next_theirs - next_ours - _REACH)
            for index in range(ours + 1, next_ours if anchors else 0):
                place = self._near(wanted[index], start, next_theirs)
                if place is not None:
                    found[index], start = place + 1, place + 1
        return found

    def _anchors(self, wanted: Sequence[tuple[str, ...]]) -> list[tuple[int, int]]:
        """Pair the lines that the text has once. Keep the longest series that is in order."""
        pairs = [
            (index, places[0])
            for index, words in enumerate(wanted)
            if words and len(places := self._places.get(words, [])) == 1
        ]
        # For each length, the series that ends earliest: its last line, and its last pair.
        ends: list[int] = []
        tails: list[int] = []
        before: list[int] = []
        for position, (_, place) in enumerate(pairs):
            length = bisect_left(ends, place)
            before.append(tails[length - 1] if length else -1)
            ends[length : length + 1], tails[length : length + 1] = [place], [position]
        series, position = [], tails[-1] if tails else -1
        while position >= 0:
            series.append(pairs[position])
            position = before[position]
        return series[::-1]

    def _likeliest_line(self, wanted: Sequence[tuple[str, ...]]) -> list[tuple[int, int]]:
        """Pair the longest wanted line with the first line that holds its words, such as a row."""
        index = max(range(len(wanted)), key=lambda i: len(wanted[i]))
        rarest = min(wanted[index], key=lambda word: len(self._lines_with(word)), default="")
        own = set(wanted[index])
        holders = [p for p in self._lines_with(rarest) if own <= set(self._words[p])]
        holders = holders or [
            p for p in self._lines_with(rarest) if _is_alike(wanted[index], self._words[p])
        ]
        return [(index, min(holders, key=lambda p: len(self._words[p])))] if holders else []

    def _lines_with(self, word: str) -> Sequence[int]:
        return self._by_word.get(word) or ()

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        lines = defaultdict(list)
        for index, words in enumerate(self._words):
            for word in set(words):
                lines[word].append(index)
        return dict(lines)

    def _near(self, words: tuple[str, ...], start: int, end: int) -> int | None:
        """Return the first line from `start`, and before `end`, that has these or similar words."""
        if not words:
            return start if start < end and not self._words[start] else None
        places = self._places.get(words, [])
        position = bisect_left(places, start)
        same = places[position] if position < len(places) and places[position] < end else None
        if same is not None and same < start + _REACH:
            return same
        near = range(start, min(end, start + _REACH))
        return next((p for p in near if _is_alike(words, self._words[p])), same)


def with_source_lines(draft: Draft, file: LineFinder) -> Draft:
    """Return the draft with `source_lines` for its content as it will be stored, masked."""
    stated = draft.attributes.get(source_lines.ATTRIBUTE)
    masked = mask(draft.content)
    # A secret of several lines becomes one mask.
    same_lines = masked.count("\n") == draft.content.count("\n")
    if isinstance(stated, str) and same_lines:
        return draft
    if isinstance(stated, str):
        lines = _decode(stated, draft.content.count("\n") + 1)
    else:
        lines = file.find(draft.content)
    if not same_lines:
        lines = [line and lines[line - 1] for line in LineFinder(draft.content).find(masked)]
    if not any(lines):
        return draft
    numbers = {source_lines.ATTRIBUTE: source_lines.encode(lines)}
    return draft.model_copy(update={"attributes": draft.attributes | numbers})


def _decode(encoded: str, count: int) -> list[int | None]:
    starts = {int(ours): int(theirs) for ours, theirs in re.findall(r"(\d+):(\d+)", encoded)}
    lines: list[int | None] = []
    line = 0
    for number in range(1, count + 1):
        line = starts.get(number, line and line + 1)
        lines.append(line or None)
    return lines


def _words_by_line(text: str) -> list[tuple[str, ...]]:
    return [tuple(_WORD.findall(line)) for line in text.lower().split("\n")]


def _is_alike(words: tuple[str, ...], other: tuple[str, ...]) -> bool:
    own = set(words)
    return len(own.intersection(other)) >= _SHARED_WORDS * len(own)
