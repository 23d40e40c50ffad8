"""Reads every figure that could be a limit or a demand, with its unit and its period.

It adds to `quantities`: physical units, money, percentages, settings, and amounts that recur.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, islice

from fourfold.text.lazy_pattern import LazyPattern
from fourfold.text.pieces import sentences
from fourfold.text.quantities import (
    MAX_CHARACTERS,
    MAX_PER_SENTENCE,
    SCALES,
    TIME_UNITS,
    Quantity,
    quantities,
    seconds_in,
)
from fourfold.text.units import unit_at
from fourfold.text.words import terms


@dataclass(frozen=True, slots=True)
class Measure:
    dimension: str
    """size, duration, count, multiple, percent, a currency, or a dimension of `units`."""
    amount: float
    sentence: str
    start: int
    end: int
    unit: str = ""
    """Its name in `units`. It is empty for bytes, seconds, items and money."""
    period: float | None = None
    """The seconds in which the amount is used, if it is a rate."""
    things: frozenset[str] = frozenset()
    """The stems of what is counted."""

    @property
    def before(self) -> str:
        """The words of its clause that come before it."""
        return _CLAUSE_END.split(self.sentence[max(0, self.start - _REACH) : self.start])[-1]

    @property
    def after(self) -> str:
        return _CLAUSE_END.split(self.sentence[self.end : self.end + _REACH])[0]


_REACH = 120
_CLAUSE_END = LazyPattern(r";|, (?:and|but|so|which) | because ")
_CURRENCIES = {
    "USD": r"\$|USD|dollars?",
    "EUR": "€|EUR|euros?",
    "GBP": "£|GBP",
    "JPY": "¥|JPY|yen",
    "INR": "₹|INR|rupees?",
}
_CURRENCY = "|".join(_CURRENCIES.values())
_FIGURE = LazyPattern(
    rf"(?<![\w.:#/,-])(?:(?P<currency>{_CURRENCY}) ?)?(?P<minus>[-\u2212])?"
    r"(?P<digits>\d{1,3}(?:,\d{3}){1,5}|\d{1,15})(?P<fraction>\.\d{1,9})?(?![\d:]|[.,]\d)"
    rf"(?: ?(?P<scale>{'|'.join(SCALES)})\b)?"
)
_DIGIT = LazyPattern(r"\d")
_MONEY = LazyPattern(rf" ?({_CURRENCY})(?!\w)")
_PERCENT = LazyPattern(r" ?(?:%|per ?cent\b)")
_MORE = LazyPattern(r" (?:more|higher|growth|increase)\b")
_BYTES = LazyPattern(r"[ -]bytes?\b|(?P<binary>[KMGT])i\b")
_FRACTIONS = {"half": 2, "third of": 3, "quarter of": 4, "fifth of": 5, "tenth of": 10}
_FRACTION = LazyPattern(rf"\b(?:an? )?({'|'.join(_FRACTIONS)}) an? ({TIME_UNITS})\b")
_SETTING = LazyPattern(
    r"(?:[_.-](?P<unit>ms|secs?|seconds|minutes|hours|days|bytes|[kmg]b))?"
    r"\"? ?[=:] ?\"?(?P<digits>\d{1,15})\b"
    r"(?: ?[(#] ?(?P<remark>ms|seconds|minutes|hours|days|bytes)\b)?",
    re.IGNORECASE | re.ASCII,
)
#: A setting that names what it counts, as `max_connections = 100` does.
_MOST_OF = LazyPattern(
    r"\bmax(?:imum)?[_.-]?(?P<things>[A-Za-z_-]{2,40}[a-z]s)(?<!ms)(?<!secs)(?<!seconds)(?<!minutes)"
    r"(?<!hours)(?<!days)(?<!bytes)\"? ?[=:] ?\"?(?P<digits>[1-9]\d{0,14})\b"
)
#: Servers write sizes with one letter, as in `max_body_size 512m`.
_SHORT_SIZE = LazyPattern(
    r"[_-](?:size|memory)\"?[ =:]{1,3}\"?(?P<digits>\d{1,9})(?P<unit>[kmgKMG])\b"
)
_BYTES_IN = {"bytes": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9}
_FACTORS = {"tripl": 3, "quadr": 4, "order": 10}
_ADVERBS = {"hourly": "hour", "daily": "day", "nightly": "day", "weekly": "week"} | {
    "monthly": "month",
    "yearly": "year",
    "annually": "year",
}
#: "500 texts within an hour" are needed once, and not every hour.
_DUE = LazyPattern(rf" (?:within|in|in under) an? ({TIME_UNITS})$")
_PERIOD = LazyPattern(rf"(?: of(?: \w+){{1,2}}?| per \w+)?(?: ?/ ?| (?:per|an?) )({TIME_UNITS})\b")
_RECURS = LazyPattern(
    rf"(?i)\b(?:(?:every|each|per) (?:(?P<many>\d{{1,6}}) |\w+ (?=day))?(?P<unit>{TIME_UNITS})"
    rf"|(?P<adverb>{'|'.join(_ADVERBS)}))\b"
)


@lru_cache(maxsize=1_024)
def measures(text: str) -> tuple[Measure, ...]:
    """Return the figures of a text, in order."""
    found: list[Measure] = []
    known = {s: [*group] for s, group in groupby(quantities(text), key=lambda q: q.sentence)}
    for sentence in dict.fromkeys(sentences(text[:MAX_CHARACTERS])):
        own = list(islice(_other_figures(sentence), MAX_PER_SENTENCE))
        plain = dict.fromkeys(filter(None, map(_from_quantity, known.get(sentence, ()))))
        # `quantities` takes "5 kg" for five things that are called kg.
        own += [m for m in plain if not any(o.start <= m.start < o.end for o in own)]
        for measure in sorted(map(_with_period, own), key=lambda m: m.start):
            if found and _continues(found[-1], measure):
                amount = found[-1].amount + measure.amount
                found[-1] = replace(found[-1], amount=amount, end=measure.end)
            else:
                found.append(measure)
    return tuple(found)


def _continues(first: Measure, second: Measure) -> bool:
    """Whether two figures are one time, as in "2 hours 30 minutes"."""
    are_times = first.dimension == second.dimension == "duration"
    adjoin = first.sentence == second.sentence and second.start == first.end + 1
    return are_times and adjoin and second.amount < first.amount


def recurrence(text: str) -> float | None:
    """Return the seconds between repeats, from words like "daily" or "every 5 minutes"."""
    if not (match := _RECURS.search(text)):
        return None
    unit = match["unit"] or _ADVERBS[match["adverb"].lower()]
    return int(match["many"] or 1) * seconds_in(unit) or None


def _from_quantity(q: Quantity) -> Measure | None:
    read = Measure(q.dimension, q.value, q.sentence, q.start, q.end)
    if q.dimension == "bandwidth":
        return replace(read, dimension="size", period=1)
    if q.dimension == "multiple":
        return replace(read, amount=_FACTORS.get(q.words[:5].lower(), q.value))
    if q.dimension == "rate" and (due := _DUE.search(q.words)):
        amount = q.value * seconds_in(due[1])
        return Measure("count", amount, q.sentence, q.start, q.start + due.start(), things=q.things)
    if q.dimension == "rate":
        unit = re.search(rf"(?:/ ?| (?:per|an?|each|every) )({TIME_UNITS})$", q.words, re.I)
        if not (unit or re.search(r"p[sm]$", q.words, re.IGNORECASE)):
            return None  # The rate is only implied. Its count and its time are read on their own.
        period = seconds_in(unit[1]) if unit else 60 if q.words[-1] in "mM" else 1
        return replace(
            read, dimension="count", amount=q.value * period, period=period, things=q.things
        )
    named = frozenset(terms(q.words)[1:] if q.dimension == "count" else ())
    return replace(read, things=(named & q.things) or q.things)


def _other_figures(sentence: str) -> Iterator[Measure]:
    for match in _FRACTION.finditer(sentence):
        yield Measure(
            "duration", seconds_in(match[2]) / _FRACTIONS[match[1]], sentence, *match.span()
        )
    if not _DIGIT.search(sentence):
        return
    yield from _settings(sentence)
    for match in _FIGURE.finditer(sentence):
        number = float(match["digits"].replace(",", "") + (match["fraction"] or ""))
        number *= SCALES.get(match["scale"], 1) * (-1 if match["minus"] else 1)
        start, end = match.span()
        money = _MONEY.match(sentence, end)
        if sign := match["currency"] or (money and money[1]):
            name = next(name for name, signs in _CURRENCIES.items() if re.fullmatch(signs, sign))
            yield Measure(name, number, sentence, start, money.end() if money else end)
        elif percent := _PERCENT.match(sentence, end):
            if _MORE.match(sentence, percent.end()):
                yield Measure("multiple", 1 + number / 100, sentence, start, percent.end())
            else:
                yield Measure("percent", number, sentence, start, percent.end())
        elif size := _BYTES.match(sentence, end):
            factor = 1024 ** ("KMGT".index(size["binary"]) + 1) if size["binary"] else 1
            yield Measure("size", number * factor, sentence, start, size.end())
        elif physical := unit_at(sentence, end):
            yield Measure(physical[0], number, sentence, start, physical[2], physical[1])


def _settings(sentence: str) -> Iterator[Measure]:
    for match in _SETTING.finditer(sentence):
        if unit := (match["unit"] or match["remark"] or "").lower():
            dimension = "size" if unit in _BYTES_IN else "duration"
            amount = int(match["digits"]) * (_BYTES_IN.get(unit) or seconds_in(unit))
            yield Measure(dimension, amount, sentence, match.start("digits"), match.end())
    for match in _SHORT_SIZE.finditer(sentence):
        amount = int(match["digits"]) * _BYTES_IN[f"{match['unit'].lower()}b"]
        yield Measure("size", amount, sentence, match.start("digits"), match.end())
    for match in _MOST_OF.finditer(sentence):
        things = frozenset(terms(match["things"])[-1:])
        yield Measure("count", int(match["digits"]), sentence, *match.span("digits"), things=things)


def _with_period(measure: Measure) -> Measure:
    """Read the period that follows an amount, as in "2 GB a month" or "$5 per user per day"."""
    if measure.period or measure.dimension in ("multiple", "percent", "temperature"):
        return measure
    if match := _PERIOD.match(measure.sentence, measure.end):
        return replace(measure, period=seconds_in(match[1]), end=match.end())
    return measure
