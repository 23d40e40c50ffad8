"""Pairs each figure that is asked for with each limit that it can be compared with."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from fourfold.rules.findings import wording
from fourfold.rules.findings.demands import Demand, demands
from fourfold.rules.findings.limits import Limit, stated_limits
from fourfold.text.measures import Measure, measures
from fourfold.text.units import convert
from fourfold.text.words import terms

#: A demand must pass a limit by this share if either is rounded. A size always may be, as a GB has
#: 1,000 or 1,024 MB, and so may a month. Other figures need only pass the error of a conversion.
_ROUNDED, _EXACT = 0.1, 1e-6
#: What takes this long is a batch, and not the work that is asked for in milliseconds.
_BATCH_SECONDS = 3_600
#: The most figures of each text that are tried as the one that a multiple is of.
_MOST_BASES = 6


@dataclass(frozen=True, slots=True)
class FigurePair:
    demand: Demand
    limit: Limit

    @property
    def is_floor(self) -> bool:
        return self.demand.is_deadline or self.limit.role in ("floor", "delay", "copy")

    @property
    def is_broken(self) -> bool:
        return breaks(self.demand, self.limit.measure, self.is_floor)


def figure_pairs(requirement: str, evidence: str, incident: bool) -> Iterator[FigurePair]:
    """Yield the pairs of one dimension, whether or not they are figures of the same thing."""
    limits = stated_limits(evidence).figures
    totals = [_as_total(limit, limits) for limit in limits]
    if incident and all(limit.role != "ceiling" for limit in limits):
        # The length of an outage is no limit.
        totals = [one for one in totals if one.role == "floor" or not _happened_once(one.measure)]
    for stated in demands(requirement):
        for demand in (stated, *_grown(stated.measure, requirement, limits)):
            every = (FigurePair(_in_terms_of(demand, k.measure, requirement), k) for k in totals)
            pairs = [pair for pair in every if _applies(pair)]
            # Beside a figure that is worded as a limit, one that is not tells of today's load.
            yield from [pair for pair in pairs if pair.limit.role != "unworded"] or pairs


def _happened_once(figure: Measure) -> bool:
    return figure.dimension == "duration" and not wording.HABITUAL.search(figure.before)


def comparable(asked: Measure, limit: Measure) -> bool:
    return asked.dimension == limit.dimension and bool(asked.period) == bool(limit.period)


def in_units_of(demand: Demand, limit: Measure) -> float:
    """Return what a demand comes to, in the unit and the period of a limit."""
    asked = demand.measure
    amount = convert(asked.amount, asked.unit, limit.unit)
    if asked.period and limit.period:
        # A burst that is shorter than the limit's period may use all of that period's allowance.
        burst = demand.once or wording.BURST.search(asked.sentence)
        amount *= limit.period / (max(asked.period, limit.period) if burst else asked.period)
    return amount


def breaks(demand: Demand, limit: Measure, is_floor: bool) -> bool:
    asked, amount = demand.measure, in_units_of(demand, limit)
    rounded = asked.dimension in ("size", "duration") or any(
        wording.ROUGHLY.search(measure.before) for measure in (asked, limit)
    )
    margin = abs(limit.amount) * (_ROUNDED if rounded and asked.dimension != "percent" else _EXACT)
    return amount < limit.amount - margin if is_floor else amount > limit.amount + margin


def _applies(pair: FigurePair) -> bool:
    """Whether the sort of limit can stand against the sort of demand."""
    asked, role, limit = pair.demand.measure, pair.limit.role, pair.limit.measure
    if not comparable(asked, limit):
        return False
    if pair.demand.is_interval:
        return role == "floor" or (role == "delay" and bool(wording.EVERY.search(limit.before)))
    if pair.demand.is_instant:
        return role == "delay" and _holds_up(limit, asked.sentence)
    if pair.demand.is_deadline:
        if wording.FRESHNESS.search(asked.sentence):
            return role != "ceiling"
        is_batch = asked.amount < 1 and limit.amount >= _BATCH_SECONDS
        return role not in ("ceiling", "copy") and _holds_up(limit, asked.sentence) and not is_batch
    if pair.is_floor:
        # Who asks for at least so much is content with more.
        is_open = wording.ABOVE.search(asked.before) or wording.AT_LEAST.search(asked.before)
        is_same = not limit.things or not limit.things.isdisjoint(asked.things)
        return role == "floor" and is_same and not is_open
    if asked.dimension == "duration":
        return not wording.POINT_IN_TIME.search(f"{asked.before[-12:]} {asked.after[:12]}")
    # "One" is more often an article than a figure.
    is_article = asked.amount == 1 or (limit.amount == 1 and role == "unworded")
    return not (is_article and asked.dimension == "count" and not asked.period)


def _holds_up(delay: Measure, request: str) -> bool:
    """What is done at intervals is late to show a change, but no slower to answer."""
    is_periodic = wording.EVERY.search(delay.before)
    wants_answer = wording.ANSWERS.search(request) and not wording.FRESHNESS.search(request)
    return not (is_periodic and wants_answer)


def _in_terms_of(demand: Demand, limit: Measure, requirement: str) -> Demand:
    """Restate a demand as the limit is stated: as an interval, a share, hertz, or for each one."""
    asked, sorts = demand.measure, (demand.measure.dimension, limit.dimension)
    rate = asked.amount / asked.period if asked.period else 0
    if asked.dimension == "frequency":
        rate = convert(asked.amount, asked.unit, "Hz")
    if sorts in (("count", "duration"), ("frequency", "duration")) and rate:
        between = replace(asked, dimension="duration", amount=1 / rate, unit="", period=None)
        return Demand(between, is_interval=True)
    if sorts == ("count", "frequency") and rate:
        asked = replace(asked, dimension="frequency", amount=rate, unit="Hz", period=None)
    elif sorts == ("multiple", "percent"):
        asked = replace(asked, dimension="percent", amount=asked.amount * 100)
    elif comparable(asked, limit) and _is_undivided(demand):
        others = (one for one in measures(requirement) if one.start != asked.start)
        if many := _how_many(limit, others):
            asked = replace(asked, amount=asked.amount / many)
    return demand if asked is demand.measure else replace(demand, measure=asked)


def _is_undivided(demand: Demand) -> bool:
    asked = demand.measure
    is_shared = wording.EACH.search(asked.sentence) or wording.ACROSS.search(asked.sentence)
    return not (is_shared or demand.items or asked.dimension == "duration")


def _as_total(limit: Limit, limits: tuple[Limit, ...]) -> Limit:
    """Multiply a limit on each of some things by how many there are, if the text says."""
    one = limit.measure
    many = _how_many(one, (other.measure for other in limits if other.measure is not one))
    if many and one.dimension in ("count", "size"):
        return Limit(replace(one, amount=one.amount * many), limit.role)
    return limit


def _how_many(limit: Measure, figures: Iterable[Measure]) -> float | None:
    """Return the number of the things on each of which a limit holds."""
    each = per_thing(limit)
    counts = (one for one in figures if one.dimension == "count" and not one.period)
    return next((one.amount for one in counts if one.things & each and one.amount > 1), None)


def per_thing(limit: Measure) -> set[str]:
    """Return the stems of "node" in "9 GB per node" and in "each node has 9 GB"."""
    match = wording.PER.match(limit.after) or wording.EACH_ONE.match(limit.before)
    return set(terms(match[1])) - limit.things if match else set()


def _grown(asked: Measure, requirement: str, limits: tuple[Limit, ...]) -> Iterator[Demand]:
    """Yield what a multiple or an addition comes to, if today's figure is stated."""
    today = [limit.measure for limit in limits if limit.role == "unworded"][:_MOST_BASES]
    if asked.dimension == "multiple":
        for base in (*measures(requirement)[:_MOST_BASES], *today):
            if base.dimension not in ("multiple", "duration", "percent"):
                # It keeps the multiple's place, so that a finding quotes the requirement.
                placed = replace(base, sentence=asked.sentence, start=asked.start, end=asked.end)
                yield Demand(replace(placed, amount=base.amount * asked.amount), is_grown=True)
    elif wording.ADDS.search(asked.sentence[: asked.end]):
        for base in today:
            is_alike = comparable(asked, base) and (base.unit, base.period) == (
                asked.unit,
                asked.period,
            )
            if is_alike and wording.TODAY.search(base.before + base.after[:12]):
                yield Demand(replace(asked, amount=asked.amount + base.amount), is_grown=True)
