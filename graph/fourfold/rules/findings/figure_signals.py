"""The signs that a demand and a limit are figures of one thing, by their names in the weights."""

import math

from fourfold.rules.findings import wording
from fourfold.rules.findings.figure_pairs import FigurePair, in_units_of, per_thing
from fourfold.rules.findings.limits import stated_limits
from fourfold.rules.findings.topics import (
    are_opposed,
    kinds_of,
    own_words,
    parts_in,
    share,
    subject_of,
    title_of,
    topic,
)
from fourfold.text.lazy_pattern import LazyPattern
from fourfold.text.words import terms

Signals = dict[str, float]

#: Beyond this many powers of ten, a wider gap between two figures says no more.
_WIDEST_GAP = 1.5
_REFUSES_ANY = wording.just_before(
    rf"(?:reject|refus|drop)\w+ (?:anything|(?:\w+ )?{wording.ANY_NOUN}) (?:over|above|\w+er than)"
    rf"|max_{wording.ANY_NOUN}_size"
)
#: In "pilots can send files of", the figure is not of the pilots. In "a file can be", it is.
_ACTOR = LazyPattern(
    r"^(?:[\w-]+ ){1,3}(?:can|may|(?:must|should|shall) be able to|(?:needs?|wants?) to) "
    r"(?!be |have |hold |take |last |run |weigh |contain )(?=\w+ )"
)
#: With any of these signals, a demand may be of something else though it has the limit's words.
_DOUBTS = (
    "words of the limit alone",
    "two subjects",
    "another kind",
    "another part",
    "total against a limit on each",
)
_SPREAD = LazyPattern(r"\b(?:of|in|across|over|among) (?:all |\w+ )?(\w+s)\b")


def figure_signals(pair: FigurePair, requirement: str, evidence: str) -> Signals:
    """Return the signals of a pair of figures from two texts."""
    request = topic(wording.BESIDE_THE_POINT.sub(" ", requirement))
    words = _words(pair, request, evidence) | _scope(pair, request, evidence)
    plain = _plain(pair, request, words)
    signals = words | plain | _sorts(pair, evidence)
    if any(plain.values()):
        return signals
    signals["no shared word"] = not words["shared words"]
    # As with chat messages and a sensor's messages.
    is_apart = words["words of the limit alone"] and not words["two shared words"]
    signals["only the counted noun shared"] = signals["counts of another kind"] and bool(is_apart)
    asked, gap = pair.demand.measure, _gap(pair)
    if pair.is_floor:
        return signals | {"gap to a floor": gap}
    sort = asked.dimension if asked.dimension in ("size", "count") else "unit"
    apart = words["words of the limit alone"] and words["words of the demand alone"]
    return signals | {
        f"gap of {'rate' if asked.period else sort}s": gap,
        "gap, and words of each alone": gap * bool(apart),
    }


def _gap(pair: FigurePair) -> float:
    """People ask for a few times a limit. What is far off is more often another thing."""
    limit = pair.limit.measure
    asked = abs(in_units_of(pair.demand, limit))
    if limit.dimension == "temperature" or not (asked and limit.amount):
        return _WIDEST_GAP / 3  # Their ratio means nothing.
    return min(abs(math.log10(asked / abs(limit.amount))), _WIDEST_GAP)


def _plain(pair: FigurePair, request: frozenset[str], words: Signals) -> Signals:
    """The sorts of limit that hold for a demand however far off it is."""
    asked, limit = pair.demand.measure, pair.limit.measure
    is_named = request.issuperset(own_words(wording.ENDS.split(limit.before)[0]))
    is_size = asked.dimension == "size" and not asked.period
    is_lifetime = asked.dimension == "duration" and wording.ENDS.search(limit.before)
    is_whole = words["shared words"] and (words["no title"] or words["title named"] == 1)
    is_whole = is_whole and words["words of the demand alone"] <= 1
    # "Nine seats per boat" says nothing of seats that are on no boat.
    is_whole = is_whole and all(s in request or wording.ANYTHING.match(s) for s in per_thing(limit))
    return {
        "all of the limit named": bool(is_whole) and not any(words[doubt] for doubt in _DOUBTS),
        "refuses any such size": is_size and bool(_REFUSES_ANY.search(limit.before)),
        "lifetime of what is named": bool(is_lifetime) and not pair.is_floor and is_named,
        "delay of a source": pair.is_floor and bool(wording.SOURCE.search(limit.before)),
        "both at once": _are_concurrent(pair),
    }


def _are_concurrent(pair: FigurePair) -> bool:
    """So many viewers at once take as many streams."""
    both = (pair.demand.measure, pair.limit.measure)
    return all(wording.CONCURRENT.search(one.sentence) for one in both)


def _words(pair: FigurePair, request: frozenset[str], evidence: str) -> Signals:
    """How far each text has the words that stand round the other's figure."""
    asked, limit = pair.demand.measure, pair.limit.measure
    known, title = topic(evidence), own_words(title_of(evidence))
    shared, bound = len(request & known), wording.ANYTHING.sub("", limit.before)
    limited = set(own_words(wording.OVER.sub("", bound))[-4:])
    deed = _ACTOR.sub("", asked.before)
    wanted = {*own_words(deed)[-4:], *own_words(asked.after)[:2]}
    subject, own_subject = subject_of(bound), subject_of(deed)
    is_foreign = not (subject <= request and own_subject <= known)
    kinds = kinds_of(f"{title_of(evidence)}. {limit.sentence}", request)
    return {
        "shared words": math.log1p(min(shared, 5)),
        "two shared words": shared >= 2,
        "three shared words": shared >= 3,
        "no title": not title,
        "title named": share(title or limited, request),
        "words of the limit alone": min(len(limited - request), 3),
        "words of the demand alone": min(len(wanted - known), 3),
        "known words after the demand": share(own_words(asked.after)[:2], known),
        "two subjects": bool(subject and own_subject) and is_foreign,
        "another kind": bool(kinds & kinds_of(asked.sentence, known)),
        "another part": bool(parts_in(asked.before) - known) + bool(parts_in(bound) - request),
        "opposite words": are_opposed(*(f"{one.before} {one.after}" for one in (asked, limit))),
    }


def _scope(pair: FigurePair, request: frozenset[str], evidence: str) -> Signals:
    """Whether the limit is on each item or on all, and whom it binds."""
    asked, limit = pair.demand.measure, pair.limit.measure
    clause, bound = f"{limit.before} {limit.after}", topic(limit.before)
    each, own_each = per_thing(limit), per_thing(asked)
    if items := pair.demand.items:
        is_on_each = items.things & bound or wording.ANYTHING.search(limit.before)
        is_wider = bool(is_on_each) and not wording.CONTAINER.search(clause)
    else:
        spread = {stem for match in _SPREAD.finditer(asked.after) for stem in terms(match[1])}
        is_wider = bool(
            (wording.TOTAL.search(asked.sentence) and wording.EACH.search(clause))
            or (spread - topic(asked.before)) & subject_of(limit.before)
            or (each and own_each and each.isdisjoint(own_each))
        )
    free = {
        s for one in stated_limits(evidence).exemptions if one != limit.sentence for s in topic(one)
    }
    is_free = free and bound and len(request & free - bound - limit.things) >= len(request & bound)
    return {
        "total against a limit on each": is_wider,
        "in one piece": bool(wording.SINGLE.search(asked.sentence)),
        "exempt": bool(is_free),
    }


def _sorts(pair: FigurePair, evidence: str) -> Signals:
    """What the figures measure, and how surely the limit is one."""
    asked, limit, stated = pair.demand.measure, pair.limit.measure, stated_limits(evidence)
    is_count, is_share = asked.dimension == "count", asked.dimension == "percent"
    same = asked.things & limit.things
    # "Every minute" is a count of one, whose things are all the words of its sentence.
    kind = asked.amount != 1 and asked.things - topic(evidence) - {"people", "at once"}
    is_uptime = all(
        wording.AVAILABLE.search(one.sentence) or wording.DOWN.search(one.before)
        for one in (asked, limit)
    )
    signals: Signals = {
        "counts of other things": is_count and not (asked.period or same or _are_concurrent(pair)),
        "counts of another kind": bool(same and kind),
        "times": asked.dimension == "duration",
        "flows of data": asked.dimension == "size" and bool(asked.period),
        "shares": is_share and not is_uptime,
        "availability": is_share and is_uptime,
        "from today's figure": pair.demand.is_grown,
        "rate against an interval": pair.demand.is_interval,
        "length against a deadline": not pair.is_floor
        and asked.dimension == "duration"
        and limit.before.endswith("within "),
    }
    if pair.limit.role != "unworded":
        return signals
    return signals | {
        "unworded": 1,
        "unworded, with a unit": asked.dimension not in ("count", "duration", "percent"),
        "unworded, among many": math.log(len(stated.figures)),
        "unworded, in a limit's sentence": any(w.sentence == limit.sentence for w in stated.worded),
    }
