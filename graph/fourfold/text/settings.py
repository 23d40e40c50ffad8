"""Reads the figures of settings, whose unit is often in their name or in a comment."""

from collections.abc import Iterator

from fourfold.text.lazy_pattern import LazyPattern
from fourfold.text.quantities import Quantity, seconds_in
from fourfold.text.words import terms

_TIMES = "ms|secs?|seconds|minutes|hours|days"
_SETTING = LazyPattern(
    r"(?<![\w.-])(?P<name>[A-Za-z][\w.-]{1,60})(?:\"? ?[=:] ?[\"']?|(?<=size) |(?<=memory) "
    r"|(?P<told> (?:is|is set to|stays at) ))"
    r"(?P<digits>\d[\d_]{0,18})(?P<letter>[kmgKMG])?\b(?![.,:/-]\d|%| (?!and )[A-Za-z%°])"
    rf"(?: ?[(#] ?(?P<remark>{_TIMES}|bytes)\b)?"
)
_NAMED_UNIT = LazyPattern(rf"(?i)(?:^| )({_TIMES}|bytes|[kmg]b)$")
_WORD_BREAK = LazyPattern(r"[_.-]|(?<=[a-z])(?=[A-Z])")
_IS_TIME = LazyPattern(r"(?i)ttl|time|interval|expir|period|\bage\b")
_IS_SIZE = LazyPattern(r"(?i)size|memory")
_IS_BOUND = LazyPattern(r"(?i)\b(?:max(?:imum)?|min(?:imum)?|limit|quota)\b")
_BYTES_IN = {"bytes": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9}


def settings(sentence: str) -> Iterator[Quantity]:
    """Yield the values of `ttl_seconds: 60`, `max_body_size 8m` and `max_connections = 100`."""
    for match in _SETTING.finditer(sentence):
        if match["told"] and "_" not in match["name"]:
            continue
        name, letter = _WORD_BREAK.sub(" ", match["name"]), (match["letter"] or "").lower()
        value, span = int(match["digits"].replace("_", "")), (match.start("digits"), match.end())
        named = _NAMED_UNIT.search(name)
        unit = (named[1] if named else match["remark"] or "").lower()
        if letter:
            is_time = letter == "m" and _IS_TIME.search(name)
            unit = "minutes" if is_time else f"{letter}b" if _IS_SIZE.search(name) else ""
        if unit in _BYTES_IN:
            yield Quantity("size", value * _BYTES_IN[unit], frozenset(), sentence, *span)
        elif unit:
            yield Quantity("duration", value * seconds_in(unit), frozenset(), sentence, *span)
        elif value and not letter and _IS_BOUND.search(name):
            counted = terms(_IS_BOUND.sub("", name).partition(" per ")[0])[-1:]
            yield Quantity("count", value, frozenset(counted), sentence, *span)
