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
    NUMBER_WORDS,
    SCALES,
    TIME_UNITS,
    Quantity,
    number_of,
    quantities,
    seconds_in,
)
from fourfold.text.settings import settings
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
    def words(self) -> str:
        return self.sentence[self.start : self.end]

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
_PERCENT = LazyPattern(r" ?(?:%|per ?cent\b|(?P<hundredths>basis points?\b))")
_MORE = LazyPattern(r" (?:more|higher|growth|increase)\b")
_BYTES = LazyPattern(r"[ -]bytes?\b|(?P<binary>[KMGT])i\b")
_FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_PART = "|".join(_FRACTIONS)
_FRACTION = LazyPattern(rf"\b(?:an? |the )?({_PART})(?:(?: of)? an? |[ -](?=hour))({TIME_UNITS})\b")
_AND_A_PART = LazyPattern(rf"\b(an?|{NUMBER_WORDS}) ({TIME_UNITS}) and a ({_PART})\b")
_SHARE = LazyPattern(
    rf"\b(?:(?:(?:one|a) |(?<!first )(?<!second )(?=half))(?P<part>{_PART})(?= of (?!an? ))"
    rf"|one (?:\w+ )?in (?P<whole>\d{{1,6}}|{NUMBER_WORDS})\b(?![,.]\d|[ -](?:{TIME_UNITS})\b))"
)
_TIMES_A = LazyPattern(rf"\b(once|twice) (?:an?|per) ({TIME_UNITS})\b")
#: In "seats are capped at 50" and "batches of more than 500", what is counted comes first.
_BOUND = LazyPattern(
    r"(\w+) (?:(?:is|are) (?:capped at|limited to|at most)|(?:limit|cap) (?:is|of)"
    r"|of (?:more than|up to)) $"
)
_NO_NOUN = LazyPattern(r"[.,;]|$| (?:is|are|and|in total)\b")
_FACTORS = {"tripl": 3, "quadr": 4, "order": 10}
_ADVERBS = {"hourly": "hour", "daily": "day", "nightly": "day", "weekly": "week"} | {
    "monthly": "month",
    "yearly": "year",
    "annually": "year",
}
#: "500 texts within an hour" are needed once, and not every hour.
_DUE = LazyPattern(rf" (?:within|in|in under) an? ({TIME_UNITS})$")
_PERIOD = LazyPattern(
    r"(?: of(?: \w+){1,3}?)?(?: per \w+)?(?: ?/ ?| (?:per|an?|every|in (?:any|each|one)) )"
    rf"(?:(?P<many>[1-9]\d{{0,3}})[ -]?|calendar )?(?P<unit>{TIME_UNITS})\b"
)
_RECURS = LazyPattern(
    rf"(?i)\b(?:(?:every|each|per) (?:(?P<many>\d{{1,6}}|{NUMBER_WORDS}) |\w+ (?=day))?"
    rf"(?P<unit>{TIME_UNITS})|(?P<adverb>{'|'.join(_ADVERBS)})"
    r"|every (?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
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
    unit = match["unit"] or _ADVERBS[(match["adverb"] or "weekly").lower()]
    return number_of(match["many"] or "1") * seconds_in(unit) or None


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
    for match in _AND_A_PART.finditer(sentence):
        units = number_of(match[1]) + 1 / _FRACTIONS[match[3]]
        yield Measure("duration", units * seconds_in(match[2]), sentence, *match.span())
    yield from _shares(sentence)
    for match in _TIMES_A.finditer(sentence):
        times, period = 1 + (match[1] == "twice"), seconds_in(match[2])
        yield Measure("count", times, sentence, *match.span(), period=period)
    if not _DIGIT.search(sentence):
        return
    yield from filter(None, map(_from_quantity, settings(sentence)))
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
                number /= 100 if percent["hundredths"] else 1
                yield Measure("percent", number, sentence, start, percent.end())
        elif size := _BYTES.match(sentence, end):
            factor = 1024 ** ("KMGT".index(size["binary"]) + 1) if size["binary"] else 1
            yield Measure("size", number * factor, sentence, start, size.end())
        elif physical := unit_at(sentence, end):
            yield Measure(physical[0], number, sentence, start, physical[2], physical[1])
        elif _NO_NOUN.match(sentence, end) and (
            named := _BOUND.search(sentence[max(0, start - _REACH) : start])
        ):
            yield Measure("count", number, sentence, start, end, things=frozenset(terms(named[1])))


def _shares(sentence: str) -> Iterator[Measure]:
    """Yield the percentages in "one fifth of" and "one call in four"."""
    for match in _SHARE.finditer(sentence):
        whole = _FRACTIONS[match["part"]] if match["part"] else number_of(match["whole"])
        yield Measure("percent", 100 / max(whole, 1), sentence, *match.span())


def _with_period(measure: Measure) -> Measure:
    """Read the period that follows an amount, as in "2 GB a month" or "$5 per user per day"."""
    if measure.period or measure.dimension in ("multiple", "percent"):
        return measure
    if match := _PERIOD.match(measure.sentence, measure.end):
        period = int(match["many"] or 1) * seconds_in(match["unit"])
        return replace(measure, period=period, end=match.end())
    return measure
