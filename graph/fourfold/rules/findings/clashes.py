"""Decides whether one text asks for what another says is impossible or forbidden.

When in doubt, it finds no clash.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from fourfold.rules.findings import wording
from fourfold.rules.findings.demands import Demand, demands
from fourfold.rules.findings.limits import Limits, stated_limits
from fourfold.rules.findings.other_things import is_on_another_thing
from fourfold.rules.findings.subjects import same_subject
from fourfold.text.measures import Measure, measures
from fourfold.text.pieces import clip, sentences
from fourfold.text.quantities import MAX_CHARACTERS
from fourfold.text.units import convert
from fourfold.text.words import terms

#: Slower than this is not "immediately" to anybody.
_NOT_INSTANT_SECONDS = 60
#: What takes this long is a batch, and not the work that is asked for in milliseconds.
_BATCH_SECONDS = 3_600
#: A demand must pass a limit by this share if either is rounded. A size always may be, as a GB has
#: 1,000 or 1,024 MB, and so may a month. Other figures need only pass the error of a conversion.
_ROUNDED, _EXACT = 0.1, 1e-6
_QUOTE_CHARACTERS = 160


@dataclass(frozen=True, slots=True)
class Clash:
    """A demand, and the limit that it breaks."""

    demand: str
    limit: str
    """Like `demand`, this is a quotation."""
    asked: Demand | None = None
    firm: bool = True
    """True if it compares figures with a distinctive unit. Durations and wordings more often
    clash by chance."""
    is_floor: bool = False
    """True if the demand is for less than the limit allows."""


@lru_cache(maxsize=2_048)
def find_clash(requirement: str, evidence: str, *, incident: bool) -> Clash | None:
    """Return the first demand of a requirement that breaks a limit in the evidence, or None."""
    known = stated_limits(evidence)
    for stated in demands(requirement):
        measure = stated.measure
        grown = (
            _multiplied(measure, known, requirement) if measure.dimension == "multiple" else None
        )
        asked = grown or stated
        if asked.measure.dimension == "multiple":
            growth = measure.amount >= 2 and wording.LOAD.search(measure.sentence)
            if growth and incident and known.overload:
                return Clash(_quote(measure), _clip(known.overload), asked, firm=False)
            continue
        for limits, is_floor in _applicable(asked, known, incident):
            own = [
                limit
                for limit in limits
                if _comparable(asked.measure, limit)
                and (grown or same_subject(asked, requirement, limit, evidence))
            ]
            # A text with several limits on one thing may tell of an old one, so all must be broken.
            if own and all(_breaks(asked, limit, is_floor) for limit in own):
                firm = measure.dimension != "duration"
                return Clash(_quote(measure), _quote(own[-1]), asked, firm, is_floor)
    return None if incident else next(_clashes_in_wording(requirement, known, evidence), None)


def has_limit_on(requirement: str, evidence: str, asked: Demand) -> bool:
    """Whether the evidence limits what a demand asks for, be the limit broken or not."""
    known = stated_limits(evidence)
    return any(
        _comparable(demand.measure, limit) and same_subject(demand, requirement, limit, evidence)
        for demand in demands(requirement)
        if demand.measure.dimension == asked.measure.dimension
        for limit in known.figures
    )


def meets_demand(text: str, asked: Demand, is_floor: bool) -> bool:
    """Whether a text states a capacity that meets the demand."""
    return any(
        _comparable(asked.measure, stated)
        and (stated.dimension != "count" or stated.period or stated.things & asked.measure.things)
        and not _breaks(asked, stated, is_floor)
        for stated in measures(text)
    )


def _applicable(
    asked: Demand, known: Limits, incident: bool
) -> Iterator[tuple[Sequence[Measure], bool]]:
    """Yield the limits that a demand could break, and whether they are floors."""
    measure = asked.measure
    if asked.is_deadline:
        # The length of an outage is not a limit, unless the report also states a ceiling.
        lasting = [d for d in known.delays if not incident or known.ceilings or _is_habitual(d)]
        lasting = [delay for delay in lasting if _holds_up(delay, measure.sentence)]
        lasting += known.copies if wording.FRESHNESS.search(measure.sentence) else ()
        lasting += known.floors
        if measure.amount < 1 and not wording.FRESHNESS.search(measure.sentence):
            lasting = [limit for limit in lasting if limit.amount < _BATCH_SECONDS]
        yield lasting, True
        return
    if not (wording.AT_LEAST.search(measure.before) or wording.ABOVE.search(measure.before)):
        yield known.floors, True
    around = f"{measure.before[-12:]} {measure.after[:12]}"
    if measure.dimension != "duration" or not wording.POINT_IN_TIME.search(around):
        yield known.ceilings, False


def _holds_up(delay: Measure, request: str) -> bool:
    """What is done at intervals is late to show a change, but no slower to answer."""
    is_periodic = wording.EVERY.search(delay.before)
    wants_answer = wording.ANSWERS.search(request) and not wording.FRESHNESS.search(request)
    return not (is_periodic and wants_answer)


def _is_habitual(delay: Measure) -> bool:
    return bool(wording.HABITUAL.search(delay.before))


def _comparable(asked: Measure, limit: Measure) -> bool:
    return asked.dimension == limit.dimension and bool(asked.period) == bool(limit.period)


def _breaks(demand: Demand, limit: Measure, is_floor: bool) -> bool:
    asked = demand.measure
    amount = convert(asked.amount, asked.unit, limit.unit)
    if asked.period and limit.period:
        # A burst that is shorter than the limit's period may use all of that period's allowance.
        burst = demand.once or wording.BURST.search(asked.sentence)
        amount *= limit.period / (max(asked.period, limit.period) if burst else asked.period)
    rounded = asked.dimension in ("size", "duration") or any(
        wording.ROUGHLY.search(measure.before) for measure in (asked, limit)
    )
    margin = abs(limit.amount) * (_ROUNDED if rounded and asked.dimension != "percent" else _EXACT)
    return amount < limit.amount - margin if is_floor else amount > limit.amount + margin


def _multiplied(factor: Measure, known: Limits, requirement: str) -> Demand | None:
    """Return a multiple as an amount, if the figure that it multiplies is stated."""
    named = set(terms(factor.sentence))
    is_load = wording.LOAD.search(factor.sentence)
    for base in (*measures(requirement), *known.others):
        limited = any(
            _comparable(base, limit) and (base.things & limit.things or not base.things)
            for limit in known.ceilings
        )
        is_named = base.things & named or len(named.intersection(terms(base.before))) >= 2
        if limited and (is_named or (is_load and base.period)):
            return Demand(replace(base, amount=base.amount * factor.amount))
    return None


def _clashes_in_wording(requirement: str, known: Limits, evidence: str) -> Iterator[Clash]:
    """Yield the clashes that have no figure: "immediately" against a delay, or a forbidden act."""
    delays = [delay for delay in known.delays if delay.amount >= _NOT_INSTANT_SECONDS]
    # A requirement that gives its deadline in figures has said what it means by "instant".
    if any(demand.is_deadline for demand in demands(requirement)):
        delays = []
    for sentence in sentences(requirement[:MAX_CHARACTERS]):
        if (at_once := wording.AT_ONCE.search(sentence)) and not wording.NEGATION.search(sentence):
            asked = Measure("duration", 0, sentence, *at_once.span())
            for slow in delays:
                elsewhere = is_on_another_thing(asked, requirement, slow, evidence)
                if _holds_up(slow, sentence) and not elsewhere:
                    yield Clash(_clip(sentence), _quote(slow), firm=False)
        for rule in known.prohibitions:
            if rule.forbids(sentence):
                yield Clash(_clip(sentence), _clip(rule.sentence), firm=False)


def _clip(sentence: str) -> str:
    return clip(sentence, _QUOTE_CHARACTERS)


def _quote(measure: Measure) -> str:
    return clip(measure.sentence, _QUOTE_CHARACTERS, measure.start)
