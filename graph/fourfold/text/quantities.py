"""Finds amounts and their units, so that 4,000 a second can be compared with 60k an hour."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Literal

from fourfold.text.pieces import sentences
from fourfold.text.words import STOP_WORDS, terms

Dimension = Literal["size", "bandwidth", "duration", "rate", "count", "multiple"]


@dataclass(frozen=True, slots=True)
class Quantity:
    dimension: Dimension
    value: float
    """The amount in the dimension's base unit: bytes, bytes a second, seconds, items a second,
    items, or a factor.
    """
    things: frozenset[str]
    """The stems of what is counted."""
    sentence: str
    start: int
    end: int

    @property
    def words(self) -> str:
        return self.sentence[self.start : self.end]

    def comparable(self, other: "Quantity") -> bool:
        same = self.dimension == other.dimension
        return same and (self.dimension != "count" or bool(self.things & other.things))


_UNDER_TWENTY = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = (
    {word: float(number) for number, word in enumerate(_UNDER_TWENTY.split())}
    | {word: 10.0 * number for number, word in enumerate(_TENS.split(), 2)}
    | {"a dozen": 12, "half a million": 5e5, "quarter of a million": 2.5e5, "a million": 1e6}
    | {"a single": 1, "a hundred": 100, "a thousand": 1e3}
)
NUMBER_WORDS = "|".join(_NUMBER_WORDS)
_DIGIT_WORDS = "|".join(_UNDER_TWENTY.split()[1:10])
SCALES = {"hundred": 1e2, "k": 1e3, "thousand": 1e3, "M": 1e6, "million": 1e6, "billion": 1e9}
_SECONDS = {
    r"µs|microseconds?": 1e-6,
    r"ms|milliseconds?": 1e-3,
    r"s|secs?|seconds?": 1,
    r"mins?|minutes?": 60,
    r"h|hrs?|hours?": 3_600,
    r"d|days?|nights?": 86_400,
    r"weeks?": 604_800,
    r"months?": 2_592_000,
    r"yrs?|years?": 31_536_000,
}
TIME_UNITS = "|".join(_SECONDS)
_PREFIXES = {"k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12, "p": 1e15}

_NUMBER = re.compile(
    r"(?<![\w.:#/$€£-])(?:\d+[-\u2013])?(?P<digits>\d{1,3}(?:,\d{3})+|\d{1,15}(?:\.\d+)?)(?![\d:%]|\.\d|-\d)"
    r"(?P<short>[kM](?![A-Za-z]))?(?: (?P<scale>hundred|thousand|million|billion)\b)?"
    rf"|(?i:\b(?P<word>{NUMBER_WORDS})(?:-(?P<units>{_DIGIT_WORDS}))?\b"
    r"(?: (?P<of>hundred|thousand|million|billion)\b)?"
    rf"|(?:(?<=within )|(?<=under )|(?<=than )|(?<=takes )|(?<=in )|(?<=to )|(?<=for ))"
    rf"(?P<one>an?)(?= (?:{TIME_UNITS})\b)"
    r"|\b(?:next|following)(?= (?:working |business )?day\b))"
)
_SIZE = re.compile(
    r"[ -]?([kmgtp])(i?b|bit|bps|(?:ilo|ega|iga|era)bytes?)(/s|ps)?\b", re.IGNORECASE
)
_DURATION = re.compile(rf"[ -]?(?:working |business |calendar |full )?({TIME_UNITS})\b")
_MULTIPLE = re.compile(r"[x\u00d7](?!\w)| times\b(?! (?:a|an|per|each)\b)|-?fold\b")
_RATE = re.compile(
    rf"((?: [A-Za-z-]+){{0,3}}?)(?: ?/ ?| (?:per|an?|each|every) )({TIME_UNITS})\b"
    r"| ?([rqt]ps|[rqt]pm)\b",
    re.IGNORECASE,
)
_COUNTED_NOUNS = re.compile(r"(?:[ -][A-Za-z]+){1,3}")
_NOT_NOUNS = ("every", "max", "maximum", "minimum", "tops")
_AT_ONCE = re.compile(
    r"\b(?:at once|simultaneous|concurrent|in parallel|at (?:the same|a) (?:time|moment))"
)
_PEOPLE = frozenset(terms("user people person customer member visitor client"))
_WINDOW = re.compile(r"\b(?:between|from) (\d\d?):(\d\d) (?:and|to) (\d\d?):(\d\d)\b")
_GROWTH = re.compile(
    r"\b(?:doubl(?:e|ing)|twice|tripl(?:e|ing)|quadruple|order of magnitude)\b(?!-)", re.I
)
#: Only this many characters are read. A longer document lists figures rather than stating limits.
MAX_CHARACTERS = 20_000
#: Only this many figures are read from a sentence, because it is scanned again for each of them.
MAX_PER_SENTENCE = 50


def quantities(text: str) -> list[Quantity]:
    return list(_quantities(text[:MAX_CHARACTERS]))


@lru_cache(maxsize=1_024)
def _quantities(text: str) -> list[Quantity]:
    found = []
    for sentence in sentences(text):
        plain = list(islice(_stated_quantities(sentence), MAX_PER_SENTENCE))
        found += [*plain, *_implied_rates(sentence, plain)]
        found += [
            Quantity("multiple", 2, frozenset(), sentence, *m.span())
            for m in islice(_GROWTH.finditer(sentence), MAX_PER_SENTENCE)
        ]
    return found


def _stated_quantities(sentence: str) -> Iterator[Quantity]:
    for match in _NUMBER.finditer(sentence):
        if unit := _unit(sentence, match.end()):
            dimension, factor, things, end = unit
            if dimension == "count":
                things |= {"people"} if things & _PEOPLE else set()
                things |= (
                    {"at once"} if _AT_ONCE.search(sentence[match.end() : end + 30]) else set()
                )
            yield Quantity(dimension, _value(match) * factor, things, sentence, match.start(), end)


def _value(match: re.Match[str]) -> float:
    if match["digits"]:
        number = float(match["digits"].replace(",", ""))
    else:
        number = number_of(match["word"] or "one") + number_of(match["units"] or "0")
    return number * SCALES.get(match["short"] or match["scale"] or match["of"], 1)


def _unit(text: str, at: int) -> tuple[Dimension, float, frozenset[str], int] | None:
    """Parse the unit at position `at`.

    Returns its dimension, its factor to the base unit, the stems of what is counted, and the
    position where it ends.
    """
    nothing: frozenset[str] = frozenset()
    if match := _SIZE.match(text, at):
        bits = match[2].lower() in ("bit", "bps")
        flow = match[3] or match[2].lower() == "bps"
        factor = _PREFIXES[match[1].lower()] / (8 if bits else 1)
        return "bandwidth" if flow else "size", factor, nothing, match.end()
    if match := _DURATION.match(text, at):
        return "duration", seconds_in(match[1]), nothing, match.end()
    if match := _MULTIPLE.match(text, at):
        return "multiple", 1, nothing, match.end()
    if match := _RATE.match(text, at):
        period = seconds_in(match[2]) if match[2] else 60 if match[3].lower().endswith("m") else 1
        return "rate", 1 / period, frozenset(terms(match[1] or "")), match.end()
    if match := _COUNTED_NOUNS.match(text, at):
        end = at
        for word in re.finditer(r"[A-Za-z]+", match[0]):
            if word[0] == "more" and end == at:
                continue
            if word[0] in STOP_WORDS or word[0] in _NOT_NOUNS:
                break
            end = at + word.end()
        if end > at:
            return "count", 1, frozenset(terms(text[at:end]) or [text[at:end].strip()]), end
    return None


def number_of(written: str) -> float:
    """Return the value of some digits, or of one of `NUMBER_WORDS`."""
    return float(written) if written.isdigit() else _NUMBER_WORDS.get(written.lower(), 1)


def seconds_in(unit: str) -> float:
    return next(value for names, value in _SECONDS.items() if re.fullmatch(names, unit, re.I))


def _implied_rates(sentence: str, stated: list[Quantity]) -> Iterator[Quantity]:
    """Yield the rate that a count and a time window imply, as in "500 orders within an hour"."""
    windows = [
        (q.value, q.end)
        for q in stated
        if q.dimension == "duration"
        and re.search(r"\b(?:in|within)(?: under)? $", sentence[: q.start])
    ]
    for match in _WINDOW.finditer(sentence):
        hour, minute, last_hour, last_minute = map(int, match.groups())
        windows.append((((last_hour - hour) * 60 + last_minute - minute) % 1440 * 60, match.end()))
    counts = [q for q in stated if q.dimension == "count"]
    if counts and len(windows) == 1 and windows[0][0] > 0:
        (seconds, end), most = windows[0], max(counts, key=lambda q: q.value)
        if most.value >= 100:
            yield Quantity(
                "rate", most.value / seconds, most.things, sentence, most.start, max(end, most.end)
            )
