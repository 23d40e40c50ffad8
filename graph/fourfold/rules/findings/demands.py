"""Works out what a requirement asks for: counts times sizes, and amounts over their periods."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

from fourfold.rules.findings import wording
from fourfold.text.lazy_pattern import LazyPattern
from fourfold.text.measures import Measure, measures, recurrence
from fourfold.text.pieces import sentences
from fourfold.text.quantities import MAX_CHARACTERS, NUMBER_WORDS, number_of
from fourfold.text.words import terms

#: Each demand is compared with each limit. A text with more figures than this is a table.
_MOST = 40
#: Slower than this is not "immediately" to anybody.
_INSTANT_SECONDS = 60
_WINDOW = LazyPattern(r"\b(?:between|from) (\d\d?):(\d\d) (?:and|to) (\d\d?):(\d\d)\b")
_WITHIN = wording.just_before("(?:in|within|inside)(?: under| the first)?")
_ACROSS = wording.just_before(wording.SHARED_BY)
_APIECE = LazyPattern(
    r"(?: \w+)?,? (?:each|apiece|per \w+)\b(?! (?:second|minute|hour|day|week|month|year))"
)
_EACH_WITH = LazyPattern(r"(?:^|[,;]|, and) each (?:with|of|\w+ing|\w+s|\w+ is) (?:\w+ ){0,5}$")
_NUMBER_BEFORE = LazyPattern(rf"\b({NUMBER_WORDS}) $")
_OF = wording.just_before(r"(?:\w+ ){0,3}?(?:of|at)")


@dataclass(frozen=True, slots=True)
class Demand:
    measure: Measure
    items: Measure | None = None
    """The count that the measure has been multiplied by."""
    once: bool = False
    """The amount is needed once, within the measure's period."""
    is_grown: bool = False
    """It is a multiple of today's figure, or an addition to it."""
    is_interval: bool = False
    """It is the time between two of the things of which a rate was asked."""
    is_instant: bool = False
    """It stands for a word like "immediately"."""

    @property
    def is_deadline(self) -> bool:
        """Whether it asks for a short time, and not for a long one."""
        before = self.measure.before
        return self.measure.dimension == "duration" and bool(
            self.is_interval
            or self.is_instant
            or wording.DEADLINE.search(before)
            or wording.EVERY.search(before)
        )


@lru_cache(maxsize=512)
def demands(text: str) -> tuple[Demand, ...]:
    """Return the figures that a text asks for, and those that follow from them."""
    found: list[Demand] = []
    for sentence, group in groupby(measures(text), key=lambda measure: measure.sentence):
        stated = [measure for measure in group if not _is_ruled_out(measure)]
        counts = [m for m in stated if m.dimension == "count" and m.amount > 1]
        shares = next((m.amount for m in counts if _ACROSS.search(m.before)), 1)
        amounts = [Demand(replace(m, amount=_share_of(m, shares))) for m in stated]
        amounts += [*_products(stated, counts), *_accumulated(stated)]
        found += [*amounts, *_rates(sentence, amounts)]
    # A requirement that gives its deadline in figures has said what it means by "instant".
    if not any(demand.is_deadline for demand in found):
        found += _instants(text)
    return tuple(found[:_MOST])


def _instants(text: str) -> Iterator[Demand]:
    for sentence in sentences(text[:MAX_CHARACTERS]):
        if (at_once := wording.AT_ONCE.search(sentence)) and not wording.NEGATION.search(sentence):
            measure = Measure("duration", _INSTANT_SECONDS, sentence, *at_once.span())
            yield Demand(measure, is_instant=True)


def _is_ruled_out(measure: Measure) -> bool:
    """Whether the text itself refuses the figure, as in "reject files over 2 GB"."""
    before = measure.before
    if wording.OBSERVES.search(before) and wording.CONDITION.search(before.rpartition(",")[2]):
        return not wording.DEADLINE.search(before)  # It sets off an alarm.
    refused = wording.REFUSAL.search(before) or wording.NEGATION.search(before)
    return bool(refused and wording.ABOVE.search(before) and not wording.DEADLINE.search(before))


def _share_of(measure: Measure, shares: float) -> float:
    """Return the part of an amount that falls to one of those it is spread across."""
    divisible = measure.dimension in ("count", "size") and not _ACROSS.search(measure.before)
    return measure.amount / shares if divisible else measure.amount


def _products(stated: Sequence[Measure], counts: Sequence[Measure]) -> Iterator[Demand]:
    """Yield the totals of phrases like "40 boxes of 25 kg" and "40 boxes, 25 kg each"."""
    for one in stated:
        if many := _NUMBER_BEFORE.search(one.before):
            count = replace(
                one,
                dimension="count",
                amount=number_of(many[1]),
                things=frozenset(terms(one.after)[:1]),
            )
            yield Demand(replace(one, amount=one.amount * count.amount), items=count)
        earlier = [count for count in counts if count.end <= one.start]
        if not earlier or one.dimension in ("duration", "percent", "multiple", "temperature"):
            continue
        count = earlier[-1]
        between = one.sentence[count.end : one.start]
        joined = _OF.match(between[1:]) or _EACH_WITH.search(between)
        if (joined or _APIECE.match(one.after)) and not (one.period and count.period):
            total = replace(
                one, amount=one.amount * count.amount, period=one.period or count.period
            )
            yield Demand(total, items=count)


def _accumulated(stated: Sequence[Measure]) -> Iterator[Demand]:
    """Yield the size that is held when "30 days" of "2 GB a day" are kept."""
    kept = (m for m in stated if m.dimension == "duration" and wording.LIFETIME.search(m.before))
    flows = (m for m in stated if m.dimension == "size" and m.period)
    if (time := next(kept, None)) and (flow := next(flows, None)) and flow.period:
        yield Demand(replace(flow, amount=flow.amount * time.amount / flow.period, period=None))


def _rates(sentence: str, amounts: Sequence[Demand]) -> Iterator[Demand]:
    """Yield the rates of amounts that recur, or that are due within a time."""
    times = [demand.measure for demand in amounts if demand.measure.dimension == "duration"]
    windows = [time.amount for time in times if _WITHIN.search(time.before)]
    for match in _WINDOW.finditer(sentence):
        hour, minute, last_hour, last_minute = map(int, match.groups())
        windows.append(((last_hour - hour) * 60 + last_minute - minute) % 1440 * 60)
    spelt = (time.amount for time in times if wording.EVERY.search(time.before))
    repeat = next(spelt, None) or recurrence(sentence)
    window = windows[0] if len(windows) == 1 else None
    for time in times:
        if wording.EVERY.search(time.before) and time.amount and len(amounts) == 1:
            acts = frozenset(terms(sentence))
            yield Demand(
                replace(time, dimension="count", amount=1, period=time.amount, things=acts)
            )
    for demand in amounts:
        measure = demand.measure
        if not (
            measure.period or demand.is_deadline or measure.dimension in ("percent", "multiple")
        ):
            if repeat:
                yield replace(demand, measure=replace(measure, period=repeat))
            if window and measure.dimension != "duration":
                yield replace(demand, measure=replace(measure, period=window), once=True)
