"""Decides whether a demand and a limit measure the same thing."""

import re
from functools import lru_cache

from fourfold.rules.findings import other_things, wording
from fourfold.rules.findings.demands import Demand
from fourfold.rules.findings.other_things import ANYTHING
from fourfold.text.lazy_pattern import LazyPattern
from fourfold.text.measures import Measure, measures
from fourfold.text.quantities import MAX_CHARACTERS, PEOPLE, TIME_UNITS
from fourfold.text.words import terms

_CONCURRENT = wording.any_of(r"at once|simultaneous\w*|concurrent\w*|in parallel|at the same time")
_FIGURE_OR_TIME = LazyPattern(rf"\d\S*|\b(?:{TIME_UNITS})\b")
_RESOURCES = {"memory": wording.any_of("memory|ram|heap"), "disk": wording.any_of("disk|storage")}
_ONE = LazyPattern(r"(?:an?|each|one|any) ", re.IGNORECASE)
_SPREAD = LazyPattern(r"\b(?:of|in|across|over|among) (?:all |\w+ )?(\w+s)\b")
_PER = LazyPattern(r" per (\w+)")
_SHARE_OF = LazyPattern(r" of (?:all |the |our )?(\w+)")


def same_subject(demand: Demand, request: str, limit: Measure, evidence: str) -> bool:
    """Whether a limit in the evidence is on what a demand in the request asks for."""
    asked, words = demand.measure, _stems(request)
    if not _same_scope(demand, limit):
        return False
    if not (shared_words(request, evidence) or _holds_for_anything(asked, limit)):
        return False
    if other_things.goes_the_other_way(asked.sentence, f"{limit.before} {limit.after}"):
        return False
    another_kind = other_things.names_another_kind(asked.sentence, limit.before, evidence)
    if another_kind or other_things.is_exempt(request, limit, evidence):
        return False
    if asked.dimension == "count":
        if not limit.period and other_things.is_beside(asked, limit):
            return False
        return _same_things(asked, words, limit, _stems(evidence))
    if asked.dimension == "percent":
        if wording.AVAILABLE.search(asked.sentence):
            return bool(
                wording.AVAILABLE.search(limit.sentence) or wording.DOWN.search(limit.before)
            )
        whole = _SHARE_OF.match(asked.after)
        if whole and _stems(whole[1]).isdisjoint(_stems(limit.sentence)):
            return False
        if _nearest_words(asked).isdisjoint(_nearest_words(limit)):
            return False
    if asked.dimension == "size" and {_resource(asked), _resource(limit)} == {"memory", "disk"}:
        return False
    return not other_things.is_on_another_thing(asked, request, limit, evidence)


def _holds_for_anything(asked: Measure, limit: Measure) -> bool:
    """Whether a limit can apply to a demand with which it has no word in common."""
    both = (asked.sentence, limit.sentence)
    return bool(
        ANYTHING & (_stems(limit.before) | limit.things)
        or wording.SOURCE.search(limit.before)
        or all(map(_CONCURRENT.search, both))
        or (asked.dimension == "percent" and wording.AVAILABLE.search(asked.sentence))
    )


def _same_scope(demand: Demand, limit: Measure) -> bool:
    """A total does not break a limit on each item."""
    clause = f"{limit.before} {limit.after}"
    if demand.items:
        named = (demand.items.things | ANYTHING) & _stems(limit.before)
        return bool(wording.CONTAINER.search(clause) or not named)
    asked = demand.measure
    scopes = {" ".join(terms(per[1])) for m in (asked, limit) if (per := _PER.match(m.after))}
    if len(scopes - ANYTHING) == 2:
        return False
    spread = {
        stem
        for match in _SPREAD.finditer(asked.sentence[asked.start :])
        for stem in terms(match[1])
    }
    if _ONE.match(limit.before) and other_things.head(limit) in spread - _stems(asked.before):
        return False
    return not (wording.EACH.search(clause) and wording.TOTAL.search(asked.sentence))


def _same_things(
    asked: Measure, request: frozenset[str], limit: Measure, evidence: frozenset[str]
) -> bool:
    if asked.period:
        unnamed = not (asked.things and limit.things) or limit.things <= ANYTHING
        return unnamed or bool(asked.things & evidence or limit.things & request)
    if _CONCURRENT.search(asked.sentence) and _CONCURRENT.search(limit.sentence):
        return True
    same = asked.things & limit.things or (asked.things & PEOPLE and limit.things & PEOPLE)
    # Nine members of a committee are no limit on the members who get a newsletter.
    holder = other_things.head(limit)
    return bool(same) and (not holder or holder in request)


def _resource(size: Measure) -> str | None:
    """Return whether a size is one of memory or of disk, if the words beside it say so."""
    beside = f"{size.before[-25:]} {size.after[:20]}"
    return next((name for name, words in _RESOURCES.items() if words.search(beside)), None)


def _nearest_words(measure: Measure) -> set[str]:
    """Return the stems next to a percentage, which say what it is a share of."""
    return {*terms(measure.before)[-4:], *terms(measure.after)[:2]}


def shared_words(one: str, other: str) -> int:
    """Count the stems that two texts share, other than figures, units and words for a limit."""
    return len(_topic(one) & _topic(other))


@lru_cache(maxsize=256)
def _topic(text: str) -> frozenset[str]:
    figures = " ".join(m.sentence[m.start : m.end] for m in measures(text) if not m.things)
    plain = wording.CAP.sub(" ", _FIGURE_OR_TIME.sub(" ", text[:MAX_CHARACTERS]))
    return frozenset(terms(plain)).difference(terms(figures))


@lru_cache(maxsize=256)
def _stems(text: str) -> frozenset[str]:
    return frozenset(terms(text))
