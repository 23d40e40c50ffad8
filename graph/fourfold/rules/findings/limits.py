"""Decides whether one text asks for what another says is impossible or forbidden.

When in doubt, it finds no clash.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from fourfold.text.pieces import clip, sentences
from fourfold.text.quantities import Quantity, quantities
from fourfold.text.words import terms


def _word_pattern(alternatives: str, tail: str = r"\b") -> re.Pattern[str]:
    return re.compile(rf"\b(?:{alternatives}){tail}", re.IGNORECASE)


_JUST_BEFORE = r" (?:about |around |roughly |only |an? |the |~)*$"
_BOUND_BEFORE = _word_pattern(
    "over|above|beyond|past|(?:more|larger|longer|bigger) than|at most|up to|only|at|exceed\\w*",
    _JUST_BEFORE,
)
_BOUND = _word_pattern(
    r"limit\w*|cap(?:s|ped)?|ceiling|max\w*|quota|at most|at best|no more than|tops? out|throttl\w+"
    r"|capacity|allow(?:s|ed|ance)|accepts?|sustains?|handles?|supports?|plan|budget|sized"
)
_LIFETIME = _word_pattern(
    r"retain\w*|retention|kept|keeps?|delet\w+|purg\w+|expir\w+|time-?outs?|times? out|ttl|killed"
    r"|surviv\w+|limit\w*|max\w*|at most|cap(?:s|ped)?"
)
_DELAY = _word_pattern(
    r"takes?|took|lag\w*|delay\w*|behind|stale|arriv\w+|every|latency|at least|minimum|refresh\w*"
    r"|cycle|interval|propagat\w+|old|later|wait\w*"
)
_DEADLINE = _word_pattern(
    "within|under|less than|at most|no (?:more|later) than|in|below", _JUST_BEFORE
)
_NOTICE = _word_pattern("ahead|in advance|ago|before|after|every|each|first|last|past|next")
_AT_ONCE = _word_pattern(
    r"real[- ]?time|instant(?:ly|aneous\w*)?|immediate(?:ly)?|the moment|straight away"
)
_OVERLOAD = _word_pattern(
    r"under (?:\w+ )?load|overload\w*|spikes?|surges?|saturat\w+|exhaust\w+"
    r"|capacity|peak|throttl\w+"
    r"|ran out of|out of memory|could(?:n.t| not) (?:keep up|cope)"
)
_LOAD = _word_pattern(
    r"throughput|traffic|load|volume|capacity|users|requests|scale|current|as many|today"
)
_NOT = r"never|must not|mustn.t|may not|shall not|cannot|can.t|(?:do|does|will) not|don.t|won.t"
_FORBIDS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?:{_NOT}|no way to|not (?:allowed|permitted) to) (?!be )"
        r"(?P<act>\w+) (?P<thing>[^.;:,]+)",
        rf"(?:^|[.;:,] )(?P<thing>[^.;:,]{{3,60}}?) (?:(?:must|may|shall|will|is|are) )?(?:{_NOT})"
        r" (?:be )?(?P<act>\w+(?:ed|pt|nt|ld|en|wn))\b",
        r"(?:^|[.;:,] )(?P<act>\w+ing) (?P<thing>[^.;:,]{3,60}) (?:is|are) "
        r"(?:forbidden|prohibited|banned|not (?:allowed|permitted|supported|possible))",
    )
)
#: Groups of verb stems that mean the same act.
_SAME_ACT = (
    {"store", "save", "keep", "kept", "persist", "retain", "hold", "held"},
    {"send", "sent", "transfer", "export", "share"},
    {"delet", "eras", "remov", "purg"},
    {"edit", "chang", "modifi", "alter", "updat"},
)
_NEGATION = _word_pattern(r"no|not|never|without|nobody|nothing|cannot|stop|prevent|\w+n['\u2019]t")

#: Slower than this is not "immediately" to anybody.
_NOT_INSTANT_SECONDS = 60
#: Figures in prose are rounded: a demand must pass a limit by more than that.
_ROUNDING = 1.1
_QUOTE_CHARACTERS = 160


@dataclass(frozen=True, slots=True)
class Clash:
    """A demand, and the limit that it breaks."""

    demand: str
    limit: str
    """Like `demand`, this is a quotation."""
    asked: Quantity | None = None
    firm: bool = True
    """True if it compares figures with a distinctive unit. Durations and wordings more often
    clash by chance."""


@dataclass(frozen=True, slots=True)
class Prohibition:
    act: str
    thing: str
    sentence: str

    def forbids(self, asked: set[str]) -> bool:
        """Return whether a request's terms name both the forbidden act and the thing."""
        act, thing = set(terms(self.act)), set(terms(self.thing)[:4])
        acts = act.union(*(same for same in _SAME_ACT if same & act))
        return bool(acts & asked and thing) and len(thing & asked) >= 0.6 * len(thing)


@dataclass(frozen=True, slots=True)
class Limits:
    """The limits that one text states."""

    ceilings: tuple[Quantity, ...]
    delays: tuple[Quantity, ...]
    overload: str | None
    prohibitions: tuple[Prohibition, ...]

    def quote(self, about: str = "") -> str | None:
        """Return the sentence that states a limit and has most in common with `about`."""
        said = [q.sentence for q in (*self.ceilings, *self.delays)]
        said += [rule.sentence for rule in self.prohibitions]
        asked = set(terms(about))
        stated = filter(None, [*said, self.overload])
        return max(
            stated, key=lambda sentence: len(asked.intersection(terms(sentence))), default=None
        )


@lru_cache(maxsize=512)
def stated_limits(text: str) -> Limits:
    """Return the limits that a text states."""
    found, said = quantities(text), sentences(text[:20_000])
    return Limits(
        ceilings=tuple(filter(_is_ceiling, found)),
        delays=tuple(
            q for q in found if q.dimension == "duration" and _DELAY.search(_words_around(q))
        ),
        overload=next(filter(_OVERLOAD.search, said), None),
        prohibitions=tuple(
            Prohibition(match["act"], match["thing"], sentence)
            for sentence in said
            for pattern in _FORBIDS
            for match in pattern.finditer(sentence)
        ),
    )


@lru_cache(maxsize=2_048)
def find_clash(requirement: str, evidence: str, *, incident: bool) -> Clash | None:
    """Return the first demand of a requirement that breaks a limit in the evidence, or None."""
    known = stated_limits(evidence)
    for asked in quantities(requirement):
        if limit := _broken_limit(asked, known, incident):
            return Clash(
                _quote(asked), limit, asked, firm=asked.dimension not in ("duration", "multiple")
            )
    return next(_clashes_in_wording(requirement, known, incident), None)


def meets_demand(text: str, asked: Quantity) -> bool:
    """Whether a text states a capacity that meets the demand."""
    deadline = _is_deadline(asked)
    return any(
        asked.comparable(q) and (q.value <= asked.value if deadline else q.value >= asked.value)
        for q in quantities(text)
    )


def _broken_limit(asked: Quantity, known: Limits, incident: bool) -> str | None:
    """Return the quoted limit that a demanded figure breaks, or None."""
    if asked.dimension == "multiple":
        growth = asked.value >= 2 and _LOAD.search(asked.sentence)
        return (
            clip(known.overload, _QUOTE_CHARACTERS)
            if growth and incident and known.overload
            else None
        )
    if _is_deadline(asked):
        # The length of an outage is not a limit, unless the report also states a ceiling.
        least = min(known.delays, key=lambda q: q.value, default=None)
        slow = least and least.value > asked.value * _ROUNDING and (not incident or known.ceilings)
        return _quote(least) if least and slow else None
    if asked.dimension == "duration" and _NOTICE.search(_words_around(asked, 12)):
        return None
    most = max(filter(asked.comparable, known.ceilings), key=lambda q: q.value, default=None)
    return _quote(most) if most and asked.value > most.value * _ROUNDING else None


def _clashes_in_wording(requirement: str, known: Limits, incident: bool) -> Iterator[Clash]:
    """Yield the clashes that have no figure: "immediately" against a delay, or a forbidden act."""
    if incident:
        return
    slow = next((q for q in known.delays if q.value >= _NOT_INSTANT_SECONDS), None)
    for sentence in sentences(requirement[:20_000]):
        if _NEGATION.search(sentence):
            continue
        if slow and _AT_ONCE.search(sentence):
            yield Clash(clip(sentence, _QUOTE_CHARACTERS), _quote(slow), firm=False)
        asked = set(terms(sentence))
        for rule in known.prohibitions:
            if rule.forbids(asked):
                yield Clash(
                    clip(sentence, _QUOTE_CHARACTERS),
                    clip(rule.sentence, _QUOTE_CHARACTERS),
                    firm=False,
                )


def _is_ceiling(q: Quantity) -> bool:
    before = q.sentence[: q.start]
    if q.dimension == "duration":
        return bool(_LIFETIME.search(_words_around(q)))
    return q.dimension != "multiple" and bool(
        _BOUND_BEFORE.search(before) or _BOUND.search(_words_around(q))
    )


def _is_deadline(q: Quantity) -> bool:
    return q.dimension == "duration" and bool(_DEADLINE.search(q.sentence[: q.start]))


def _words_around(q: Quantity, reach: int = 45) -> str:
    """Return the words around a figure, within its clause."""
    before = re.split(r";|, (?:and|but|so) ", q.sentence[max(0, q.start - reach) : q.start])[-1]
    after = re.split(r";|, (?:and|but|so) ", q.sentence[q.end : q.end + reach // 2])[0]
    return before + q.words + after


def _quote(q: Quantity) -> str:
    return clip(q.sentence, _QUOTE_CHARACTERS, q.start)
