"""Reads the limits that a text states: ceilings, floors, delays and prohibitions."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice, pairwise
from typing import Literal

from fourfold.rules.findings import wording
from fourfold.rules.findings.bans import Ban, bans
from fourfold.text.lazy_pattern import LazyPattern
from fourfold.text.measures import Measure, measures, recurrence
from fourfold.text.pieces import sentences
from fourfold.text.quantities import MAX_CHARACTERS

#: A word marks a figure as a limit if it stands within this many characters before or after it.
_BEFORE, _AFTER = 45, 25
#: In "5 a second, at most 320 wide", the word belongs to the next figure.
_NEXT_FIGURE = LazyPattern(r", (?:[a-z]+ ){1,2}\d")
#: A setting is a sentence of its own. So is a comment, which would be taken for a heading.
_CONFIG_LINE = LazyPattern(r"(?m)^[ \t]*(?:# (.*)|(\w+[_.-][\w.-]+ ?[=:].*))$")
_HOW_OFTEN = wording.any_of(
    r"(?:hourly|daily|weekly|monthly) (?:\w+ )?(?:limit|cap|quota|allowance|budget|plan)"
)
#: The most limits of each sort that are read. Each is compared with each demand.
_MOST = 60


Role = Literal["ceiling", "floor", "delay", "copy", "unworded"]
"""A `copy` is how long something cached or issued lasts. An `unworded` figure has no word that
marks it as a limit. It may be one all the same, or only today's load."""


@dataclass(frozen=True, slots=True)
class Limit:
    measure: Measure
    role: Role


@dataclass(frozen=True, slots=True)
class Limits:
    """The limits that one text states."""

    figures: tuple[Limit, ...]
    overload: str | None
    bans: tuple[Ban, ...]
    exemptions: tuple[str, ...]
    """The sentences that name something which a limit does not hold for."""

    @property
    def worded(self) -> list[Measure]:
        return [limit.measure for limit in self.figures if limit.role != "unworded"]

    @property
    def prohibitions(self) -> list[Ban]:
        return [ban for ban in self.bans if ban.is_outright or ban.rules]

    @property
    def sentences(self) -> list[str]:
        """The sentences that state a limit."""
        said = [one.sentence for one in self.worded] + [r.sentence for r in self.prohibitions]
        return [*said, self.overload] if self.overload else said


@lru_cache(maxsize=512)
def stated_limits(text: str) -> Limits:
    """Return the limits that a text states."""
    text = _CONFIG_LINE.sub(r"\n\1\2\n", text[:MAX_CHARACTERS])
    said = sentences(text)
    figures: list[Limit] = []
    capped = {one for one, after in pairwise(said) if wording.THAT_IS_THE_LIMIT.match(after)}
    last = {measure.sentence: measure for measure in measures(text)}
    for measure in measures(text):
        if figures and _is_period_of(figures[-1], measure):
            continue
        if uptime := _uptime(measure):
            figures.append(Limit(uptime, "ceiling"))
        role = _role(measure)
        if role == "unworded" and measure.sentence in capped and last[measure.sentence] is measure:
            role = "ceiling"
        if role:
            figures.append(Limit(_with_adverb(measure), role))
        if measure.dimension == "duration" and wording.COPY_LASTS.search(measure.before):
            figures.append(Limit(measure, "copy"))
    figures.sort(key=lambda limit: limit.role == "unworded")
    return Limits(
        figures=tuple(figures[:_MOST]),
        overload=next(filter(wording.OVERLOAD.search, said), None),
        bans=tuple(islice((ban for sentence in said for ban in bans(sentence)), _MOST)),
        exemptions=tuple(islice(filter(wording.EXEMPTS.search, said), _MOST)),
    )


def _role(measure: Measure) -> Role | None:
    before, after = measure.before, _NEXT_FIGURE.split(measure.after)[0]
    if wording.FORMER.search(before):
        return None
    smallest = wording.SMALLEST.search(before) or wording.IS_SMALLEST.match(after)
    if smallest or wording.AT_LEAST.search(before):
        return "floor"
    if wording.LARGEST.search(before) or wording.IS_LARGEST.match(after):
        return "ceiling"
    is_bound = wording.UP_TO.search(before) or wording.FAILURE.search(measure.sentence)
    if wording.CONDITION.search(before) and not is_bound:
        return None  # It sets something off, such as an alert, and may well be passed.
    # "Stay below" is a ceiling. "Never below" and "fails below" are floors.
    refused = wording.IS_REFUSED.match(after) or any(
        w.search(before) for w in (wording.NEGATION, wording.REFUSAL, wording.FAILURE)
    )
    if wording.BELOW.search(before) and not (
        "faster" in before and measure.dimension != "duration"
    ):
        return "floor" if refused else "ceiling"
    if measure.dimension == "duration" and wording.EVERY.search(before):
        return "delay"
    if wording.OVER.search(before):
        return "floor" if wording.MUST_BE.search(before) and not refused else "ceiling"
    return _role_without_comparison(measure, f"{before[-_BEFORE:]} {after[:_AFTER]}")


def _role_without_comparison(measure: Measure, around: str) -> Role:
    before = measure.before
    if wording.AT_OR_AFTER.search(before) and wording.FAILURE.search(before[-_BEFORE:]):
        return "ceiling"
    if measure.dimension == "duration":
        if wording.NEEDED.search(around) and not wording.CAP.search(around):
            return "floor"  # What must be kept for a year may be kept for two.
        if wording.LIFETIME.search(around) or wording.UP_TO.search(before):
            return "ceiling"
        if wording.DELAY.search(around):
            return "delay"
    limited = wording.CARRIES.search(before) or wording.UP_TO.search(before)
    return "ceiling" if limited or wording.CAP.search(around) else "unworded"


def _is_period_of(limit: Limit, time: Measure) -> bool:
    """In "at most 300 calls every 15 minutes", the time is no limit of its own."""
    rate = limit.measure
    is_inside = rate.sentence == time.sentence and rate.start < time.start < rate.end
    return is_inside and limit.role == "ceiling"


def _with_adverb(measure: Measure) -> Measure:
    """Give its period to the figure of "a daily quota of 500" or "a 50 MB monthly plan"."""
    adverb = _HOW_OFTEN.search(f"{measure.before[-_BEFORE:]}|{measure.after[:_AFTER]}")
    if measure.period or not adverb or measure.dimension in ("duration", "percent", "multiple"):
        return measure
    return replace(measure, period=recurrence(adverb[0]))


def _uptime(measure: Measure) -> Measure | None:
    """Return the best availability that a recurring downtime leaves, as a percentage."""
    if measure.dimension != "duration" or not wording.DOWN.search(measure.before):
        return None
    period = measure.period or recurrence(measure.after)
    if not period or period <= measure.amount:
        return None
    share = 100 * (1 - measure.amount / period)
    return replace(measure, dimension="percent", amount=share, period=None)
