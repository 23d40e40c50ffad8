"""Recognises a line, a range or a symbol in a question. Every question passes through here."""

import re
from dataclasses import dataclass

from fourfold.text.words import terms

_PATH = r"(?P<path>[^\s`'\"(<\[:]*[^\s`'\"(<\[:.#])"
_NAME = r"[^\W\d]\w*(?:(?:\.|::|#|->)[^\W\d]\w*)*[?!]??"
_RANGE = r"L?(?P<first>\d{1,9})(?:[-\u2013,]L?(?P<last>\d{1,9})|:\d+)?"
_START = r"(?<![^\s`'\"(<\[])"
_END = r"(?=[`'\")>\]?!.,;:]*(?:\s|$))"
_LINES = r"\blines? (?P<first>\d{1,9})(?:(?:-| to )(?P<last>\d{1,9}))?"
_PLACES = tuple(
    re.compile(pattern)
    for pattern in (
        rf"{_START}{_PATH}(?:(?::|#(?=L)){_RANGE}|::?(?P<symbol>{_NAME})(?:\(\))?){_END}",
        rf"(?i){_LINES} (?:of|in) [`'\"]?{_PATH}{_END}",
        rf"(?i){_START}{_PATH}[`'\"]?,? {_LINES}",
    )
)
#: A path may hold spaces if the question is nothing else.
_WHOLE = re.compile(rf"(?P<path>[^:\n]+?):(?:{_RANGE}|:?(?P<symbol>{_NAME}))")
_SYMBOL = re.compile(rf"{_START}(?P<symbol>{_NAME})(?:\(\))?{_END}")
_LIKE_CODE = re.compile(r"_|[a-z][A-Z]|::|\(\)|`")
_FILE_OR_SHA = re.compile(r"[0-9a-f]{4,64}|[\w.]*\.[a-z]{1,4}")
#: Words that ask about a place, and add nothing to what is asked.
_ASKING = frozenset(
    terms("exist need necessary line code function method class written added reason purpose mean")
    + terms("explain like use used")
)
#: A longer question is a pasted log, and its places are not what it asks about.
_MOST_CHARACTERS = 1_000


@dataclass(frozen=True, slots=True)
class Mention:
    path: str
    """As it was written. Empty for a symbol alone."""
    lines: tuple[int, int] | None
    symbol: str
    rest: str
    """The rest of the question, or nothing if that only asks why."""

    @property
    def is_certain(self) -> bool:
        """Whether it can only be a place, unlike `localhost:8080` or a symbol alone."""
        return bool(re.search(r"^[^/]*[^\W\d]\.[a-z]\w?$|[^/]/[^/]+\.\w+$", self.path))


def mentions_in(question: str) -> list[Mention]:
    """Return what may be places in a question, the likeliest first."""
    if len(question := question.strip()) > _MOST_CHARACTERS or not question.isprintable():
        return []
    whole = _WHOLE.fullmatch(question)
    matches = [match for pattern in _PLACES for match in pattern.finditer(question)]
    found = [_mention(question, match) for match in filter(None, [whole, *matches])]
    for match in _SYMBOL.finditer(question):
        written = question[max(0, match.start() - 1) : match.end()]
        is_alone = match[0] == question and not _FILE_OR_SHA.fullmatch(question)
        # A longer question that names a symbol asks for more than the history of its lines.
        if (is_alone or _LIKE_CODE.search(written)) and not (one := _mention(question, match)).rest:
            found.append(one)
    return found


def _mention(question: str, match: re.Match[str]) -> Mention:
    parts = match.groupdict()
    first = parts.get("first")
    lines = (int(first), int(parts["last"] or first)) if first else None
    rest = f"{question[: match.start()]} {question[match.end() :]}"
    asks_more = set(terms(rest)) - _ASKING
    return Mention(parts.get("path", ""), lines, parts.get("symbol") or "", rest * bool(asks_more))
