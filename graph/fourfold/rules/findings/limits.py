"""Reads the limits that a text states: ceilings, floors, delays and prohibitions."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from fourfold.rules.findings import wording
from fourfold.rules.findings.prohibitions import Prohibition, prohibitions
from fourfold.text.lazy_pattern import LazyPattern
from fourfold.text.measures import Measure, measures, recurrence
from fourfold.text.pieces import sentences
from fourfold.text.quantities import MAX_CHARACTERS

#: A word marks a figure as a limit if it stands within this many characters before or after it.
_BEFORE, _AFTER = 45, 25
#: In "5 a second, at most 320 wide", the word belongs to the next figure.
_NEXT_FIGURE = LazyPattern(r", (?:[a-z]+ ){1,2}\d")
#: The most limits of each sort that are read. Each is compared with each demand.
_MOST = 60


@dataclass(frozen=True, slots=True)
class Limits:
    """The limits that one text states."""

    ceilings: tuple[Measure, ...]
    floors: tuple[Measure, ...]
    delays: tuple[Measure, ...]
    copies: tuple[Measure, ...]
    """How long a cached or issued copy lasts."""
    others: tuple[Measure, ...]
    """Figures that are no limit, such as today's load."""
    overload: str | None
    prohibitions: tuple[Prohibition, ...]

    @property
    def figures(self) -> tuple[Measure, ...]:
        return *self.ceilings, *self.floors, *self.delays, *self.copies

    @property
    def sentences(self) -> list[str]:
        """The sentences that state a limit."""
        said = [one.sentence for one in self.figures] + [r.sentence for r in self.prohibitions]
        return [*said, self.overload] if self.overload else said


@lru_cache(maxsize=512)
def stated_limits(text: str) -> Limits:
    """Return the limits that a text states."""
    said = sentences(text[:MAX_CHARACTERS])
    by_role: dict[str, list[Measure]] = defaultdict(list)
    capped = {one for one, after in pairwise(said) if wording.THAT_IS_THE_LIMIT.match(after)}
    last = {measure.sentence: measure for measure in measures(text)}
    for measure in measures(text):
        if uptime := _uptime(measure):
            by_role["ceiling"].append(uptime)
        elif measure.dimension != "multiple":
            role = _role(measure)
            if role == "other" and measure.sentence in capped and last[measure.sentence] is measure:
                role = "ceiling"
            by_role[role].append(measure)
            if measure.dimension == "duration" and wording.COPY_LASTS.search(measure.before):
                by_role["copy"].append(measure)
    return Limits(
        ceilings=tuple(by_role["ceiling"][:_MOST]),
        floors=tuple(by_role["floor"][:_MOST]),
        delays=tuple(by_role["delay"][:_MOST]),
        copies=tuple(by_role["copy"][:_MOST]),
        others=tuple(by_role["other"][:_MOST]),
        overload=next(filter(wording.OVERLOAD.search, said), None),
        prohibitions=tuple(rule for sentence in said for rule in prohibitions(sentence))[:_MOST],
    )


def _role(measure: Measure) -> str:
    before = measure.before
    around = f"{before[-_BEFORE:]} {_NEXT_FIGURE.split(measure.after)[0][:_AFTER]}"
    refused = wording.NEGATION.search(before) or wording.REFUSAL.search(before)
    if wording.FORMER.search(before):
        return "other"
    smallest = wording.SMALLEST.search(before) or wording.IS_SMALLEST.match(measure.after)
    if smallest or wording.AT_LEAST.search(before):
        return "floor"
    if wording.LARGEST.search(before) or wording.IS_LARGEST.match(measure.after):
        return "ceiling"
    if wording.BELOW.search(before) and not (measure.period and "faster" in before):
        if measure.dimension == "duration":
            return "delay" if refused else "other"
        return "floor" if refused else "ceiling"
    if wording.CONDITION.search(before) and not wording.FAILURE.search(measure.sentence):
        return "other"  # It sets something off, such as an alert, and may well be passed.
    if wording.AT_OR_AFTER.search(before) and wording.FAILURE.search(before[-_BEFORE:]):
        return "ceiling"
    if measure.dimension == "duration":
        if wording.EVERY.search(before):
            return "delay"
        # What must be kept for a year may be kept for two.
        lasts = wording.LIFETIME.search(around) and not wording.NEEDED.search(around)
        if lasts or (refused and wording.ABOVE.search(before)):
            return "ceiling"
        return "delay" if wording.DELAY.search(around) else "other"
    has_unit = measure.dimension not in ("count", "percent") or measure.period
    carried = wording.CARRIES.search(before) or (has_unit and wording.HAS.search(before))
    if measure.dimension == "size" and measure.period == 1 and not wording.LOAD.search(before):
        carried = carried or wording.CONNECTION.search(before)  # A line carries its speed at most.
    carried = carried or (measure.dimension == "size" and wording.SPACE_IS.search(before))
    limited = carried or wording.ABOVE.search(before) or wording.CAP.search(around)
    return "ceiling" if limited else "other"


def _uptime(measure: Measure) -> Measure | None:
    """Return the best availability that a recurring downtime leaves, as a percentage."""
    if measure.dimension != "duration" or not wording.DOWN.search(measure.before):
        return None
    period = measure.period or recurrence(measure.after)
    if not period or period <= measure.amount:
        return None
    share = 100 * (1 - measure.amount / period)
    return replace(measure, dimension="percent", amount=share, period=None)
