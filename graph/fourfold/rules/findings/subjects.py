"""Decides whether a demand and a limit measure the same thing."""

import re
from functools import lru_cache

from fourfold.rules.findings import wording
from fourfold.rules.findings.demands import Demand
from fourfold.text.lazy_pattern import LazyPattern
from fourfold.text.measures import Measure, measures
from fourfold.text.quantities import MAX_CHARACTERS, TIME_UNITS
from fourfold.text.words import terms

#: A limit on one of these holds for whatever is sent, stored or run.
_ANYTHING = frozenset(
    terms("request call event message transaction operation item record file body payload upload")
    + terms("attachment object job task function")
)
_PEOPLE = frozenset(terms("user people person customer member visitor client"))
_CONCURRENT = wording.any_of(r"at once|simultaneous\w*|concurrent\w*|in parallel|at the same time")
#: In "file size" or "session length", the thing is the word before.
_ASPECTS = frozenset(terms("size length width height weight time duration amount number rate"))
_FIGURE_OR_TIME = LazyPattern(rf"\d\S*|\b(?:{TIME_UNITS})\b")
_RESOURCES = {"memory": wording.any_of("memory|ram|heap"), "disk": wording.any_of("disk|storage")}
_TITLE = LazyPattern(r"([^\n]{1,60}) (?:limit|cap|quota)s?\n\n", re.IGNORECASE)
_PREPOSITION = wording.any_of(r"on|of|for|to|in|at|from|by|with|\w+ (?:by|to)")
_REPORTED = wording.any_of("says|said|means|that")
_VERB = wording.any_of(r"is|are|may|can|cannot|must|expires?|takes|runs every|has at most")
#: A delay in one of these holds up everything that reads from it.
_IS_A_SOURCE = wording.any_of(
    r"refresh\w*|recomputed|synced|updated|rebuilt|behind|latency|response"
)


def same_subject(demand: Demand, request: str, limit: Measure, evidence: str) -> bool:
    """Whether a limit in the evidence is on what a demand in the request asks for."""
    asked, words = demand.measure, _stems(request)
    if not _same_scope(demand, limit):
        return False
    if not (shared_words(request, evidence) or _holds_for_anything(asked, limit)):
        return False
    if asked.dimension == "count":
        return _same_things(asked, words, limit, _stems(evidence))
    if asked.dimension == "percent":
        if wording.AVAILABLE.search(asked.sentence):
            return bool(
                wording.AVAILABLE.search(limit.sentence) or wording.DOWN.search(limit.before)
            )
        if _nearest_words(asked).isdisjoint(_nearest_words(limit)):
            return False
    if asked.dimension == "size" and {_resource(asked), _resource(limit)} == {"memory", "disk"}:
        return False
    return not _is_on_another_thing(words, limit, evidence)


def _holds_for_anything(asked: Measure, limit: Measure) -> bool:
    """Whether a limit can apply to a demand with which it has no word in common."""
    both = (asked.sentence, limit.sentence)
    return bool(
        _ANYTHING & (_stems(limit.before) | limit.things)
        or _IS_A_SOURCE.search(limit.before)
        or all(map(_CONCURRENT.search, both))
        or (asked.dimension == "percent" and wording.AVAILABLE.search(asked.sentence))
    )


def _same_scope(demand: Demand, limit: Measure) -> bool:
    """A total does not break a limit on each item."""
    clause = f"{limit.before} {limit.after}"
    if demand.items:
        named = (demand.items.things | _ANYTHING) & _stems(limit.before)
        return bool(wording.CONTAINER.search(clause) or not named)
    return not (wording.EACH.search(clause) and wording.TOTAL.search(demand.measure.sentence))


def _same_things(
    asked: Measure, request: frozenset[str], limit: Measure, evidence: frozenset[str]
) -> bool:
    if asked.period:
        unnamed = not (asked.things and limit.things) or limit.things <= _ANYTHING
        return unnamed or bool(asked.things & evidence or limit.things & request)
    if _CONCURRENT.search(asked.sentence) and _CONCURRENT.search(limit.sentence):
        return True
    same = asked.things & limit.things or (asked.things & _PEOPLE and limit.things & _PEOPLE)
    # Nine members of a committee are no limit on the members who get a newsletter.
    holder = _head(limit)
    return bool(same) and (not holder or holder in request)


def _is_on_another_thing(request: frozenset[str], limit: Measure, evidence: str) -> bool:
    """Whether a limit names what it is on, and the request does not mention that."""
    if limit.period or wording.CONTAINER.search(limit.before):
        return False  # Whatever flows through a link, or lies in a store, uses it up.
    titled = _TITLE.match(evidence)
    if titled and (named := _stems(titled[1]) - _ANYTHING - _ASPECTS) and not named & request:
        return True
    head = _head(limit)
    return bool(head) and head not in request | _ANYTHING


def _head(limit: Measure) -> str:
    """Return the stem of the noun that a limit is on, as in "the title of a page is at most".

    It is empty where the clause names who sets the limit instead, as in "the proxy rejects".
    """
    subject, *predicate = _VERB.split(_REPORTED.split(limit.before)[-1], maxsplit=1)
    is_an_act = re.match(r"\w+ing (?:an?|the|one|it)\b", subject)
    if (
        not predicate
        or is_an_act
        or wording.CAP.search(subject)
        or _IS_A_SOURCE.search(limit.before)
    ):
        return ""
    nouns = [stem for stem in terms(_PREPOSITION.split(subject)[0]) if stem not in _ASPECTS]
    return nouns[-1] if nouns else ""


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
