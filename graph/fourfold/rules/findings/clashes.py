"""Decides whether one text asks for what another says is impossible or forbidden.

Rules find the candidates. `benchmarks/fit_conflicts.py` fits the weights that choose among them.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import islice
from typing import Literal

from fourfold.model.logistic import Linear, logistic_probability
from fourfold.rules.findings import wording
from fourfold.rules.findings.bans import ban_signals
from fourfold.rules.findings.demands import Demand, demands
from fourfold.rules.findings.figure_pairs import breaks, comparable, figure_pairs
from fourfold.rules.findings.figure_signals import figure_signals
from fourfold.rules.findings.limits import stated_limits
from fourfold.text.measures import Measure, measures
from fourfold.text.pieces import clip, sentences
from fourfold.text.quantities import MAX_CHARACTERS

Family = Literal["figures", "bans"]

#: The least probability of a clash. In the cross-validation, most of what lower ones added was a
#: false conflict with one of a project's other limits.
THRESHOLDS: dict[Family, float] = {"figures": 0.6, "bans": 0.7}
#: The most pairs of figures that are weighed for two texts.
_MOST_PAIRS = 60
#: The weights were fitted on notes up to this long. A longer one denies so many things that some
#: look broken by chance, so only what it plainly forbids counts.
_SHORT_CHARACTERS = 1_000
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


@dataclass(frozen=True, slots=True)
class Candidate:
    """A limit that may bear on a demand. The weights say how likely it is to."""

    clash: Clash
    family: Family
    signals: dict[str, float]


def find_clash(requirement: str, evidence: str, *, incident: bool) -> Clash | None:
    """Return the likeliest demand of a requirement to break a limit in the evidence, or None."""
    if broken := _likely(requirement, evidence, incident, broken=True):
        return broken[0]
    return _growth_past_overload(requirement, evidence) if incident else None


def has_limit_on(requirement: str, evidence: str, asked: Demand) -> bool:
    """Whether the evidence limits what a demand asks for, be the limit broken or not."""
    own = (
        one.asked
        for broken in (False, True)
        for one in _likely(requirement, evidence, False, broken=broken)
    )
    return any(demand and demand.measure.dimension == asked.measure.dimension for demand in own)


def meets_demand(text: str, asked: Demand, is_floor: bool) -> bool:
    """Whether a text states a capacity that meets the demand."""
    return any(
        comparable(asked.measure, stated)
        and (stated.dimension != "count" or stated.period or stated.things & asked.measure.things)
        and not breaks(asked, stated, is_floor)
        for stated in measures(text)
    )


def candidates(
    requirement: str, evidence: str, incident: bool, broken: bool
) -> Iterator[Candidate]:
    """Yield the limits that the requirement would break if they bore on it, or else would keep."""
    pairs = (
        one for one in figure_pairs(requirement, evidence, incident) if one.is_broken == broken
    )
    for pair in islice(pairs, _MOST_PAIRS):
        asked = pair.demand.measure
        firm = asked.dimension != "duration"
        clash = Clash(_quote(asked), _quote(pair.limit.measure), pair.demand, firm, pair.is_floor)
        yield Candidate(clash, "figures", figure_signals(pair, requirement, evidence))
    if broken:
        yield from _ban_candidates(requirement, evidence)


def _ban_candidates(requirement: str, evidence: str) -> Iterator[Candidate]:
    is_short = max(len(requirement), len(evidence)) <= _SHORT_CHARACTERS
    bans = [ban for ban in stated_limits(evidence).bans if is_short or ban.rules]
    for sentence in sentences(requirement[:MAX_CHARACTERS]) if bans else ():
        for ban in (ban for ban in bans if is_short or ban.plainly_forbids(sentence)):
            if found := ban_signals(ban, sentence, evidence):
                yield Candidate(
                    Clash(_clip(sentence), _clip(ban.sentence), firm=False), "bans", found
                )


@lru_cache(maxsize=2_048)
def _likely(requirement: str, evidence: str, incident: bool, *, broken: bool) -> list[Clash]:
    """Return the candidates that pass their threshold, the likeliest first."""
    found = candidates(requirement, evidence, incident, broken)
    scored = [(logistic_probability(_weights()[one.family], one.signals), one) for one in found]
    scored.sort(key=lambda item: -item[0])
    return [one.clash for probability, one in scored if probability >= THRESHOLDS[one.family]]


@cache
def _weights() -> dict[str, Linear]:
    return dict(json.loads((files(__package__) / "weights.json").read_bytes()))


def _growth_past_overload(requirement: str, evidence: str) -> Clash | None:
    """Several times the load is too much for what has failed under load, unless figures tell."""
    overload = stated_limits(evidence).overload
    for asked in demands(requirement) if overload else ():
        factor = asked.measure
        if (
            factor.dimension == "multiple"
            and factor.amount >= 2
            and wording.LOAD.search(factor.sentence)
        ):
            pairs = figure_pairs(requirement, evidence, incident=True)
            if not any(
                p.limit.role == "ceiling" and p.demand.measure.start == factor.start for p in pairs
            ):
                return Clash(_quote(factor), _clip(overload or ""), asked, firm=False)
    return None


def _clip(sentence: str) -> str:
    return clip(sentence, _QUOTE_CHARACTERS)


def _quote(measure: Measure) -> str:
    return clip(measure.sentence, _QUOTE_CHARACTERS, measure.start)
