"""Reads what a sentence forbids, and decides whether another sentence asks for it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from fourfold.rules.findings.wording import NEGATION, OBSERVES, REFUSAL, any_of
from fourfold.text.lazy_pattern import LazyPattern
from fourfold.text.words import terms

_NOT = (
    r"(?:don.t|do not|won.t) ever|(?:is|are) (?:not|never) to"
    r"|(?:(?:must|may|shall|should|will|can|do|does|is|are) )?(?:never|not)(?! only)"
    r"(?: (?:allowed|permitted|able) to)?|cannot|(?:mustn|shouldn|can|don|doesn|won).t"
    r"|no way to|(?:nobody|no one) (?:may|can)|decided against|rules? out"
    r"|(?:bar|forbid|prohibit|prevent)s? \w+ from"
    r"|(?:is|are) (?:barred|forbidden|prohibited|banned) (?:to|from(?= \w+ing(?<!thing) ))"
)
_BANNED = (
    r"(?:is|are) (?:now |strictly )?(?:forbidden|prohibited|banned|disabled|disallowed"
    r"|ruled out|off[- ]limits"
    r"|not (?:allowed|permitted|supported|possible))(?! to| from \w+ing(?<!thing) )"
)
_PARTICIPLE = r"\w+(?:ed|pt|nt|ld|en|wn)"
_ACTS = r"(?P<act>\w+(?: or \w+)?)"
#: Each is matched from the start of a clause, and the first that fits is taken.
_FORMS = (
    rf"(?P<act>\w+ing(?: or \w+ing)?) (?P<thing>.+?) {_BANNED}",
    rf"(?P<act>\w+) of (?P<thing>.+?) {_BANNED}",
    rf"(?P<thing>.+?) {_BANNED}",
    rf"(?P<thing>.+?) (?:{_NOT}) (?:be )?(?!allowed|permitted)"
    rf"(?P<act>{_PARTICIPLE}(?: or {_PARTICIPLE})?|appears?|leaves?)\b(?P<how>.*)",
    r"(?P<thing>.+?) (?:is|are) (?P<fixed>immutable|read-only|append-only|frozen)\b(?P<how>.*)",
    rf"only (?P<only>.+?) (?:may|can) (?!be ){_ACTS} (?P<thing>.+)",
    rf"(?P<actor>.*?)\b(?:{_NOT}) (?!be ){_ACTS} (?P<thing>.+)",
    r"(?:(?P<actor>.+?) (?P<act>\w+) )?no (?!more|less|longer|one)(?P<thing>.+?)(?: and .*)?$",
)
_PATTERNS = [LazyPattern(form, re.IGNORECASE) for form in _FORMS]
#: Verbs that mean the same act.
_SAME_ACT = (
    "store save keep kept persist retain hold held log record cache",
    "send sent transfer export share pass forward disclose give sell sold",
    "show shown display reveal expose publish print appear see view disclose",
    "delete erase remove purge destroy drop wipe",
    "edit change modify alter update amend rewrite overwrite write rename",
    "copy replicate mirror transfer move leave export",
    "collect capture gather record track",
    "offer ship provide support sell",
)
_CHANGES = "edit delete"
#: The object of these is the act itself, as in "does not support remote updates".
_LIGHT_VERBS = "support allow permit offer provide have has get use do carry"
#: Every form has one of these, and most sentences have none.
_HINT = LazyPattern(
    r"\bno|not\b|n.t\b|never|only|bars? |prevent|against|out\b"
    r"|forbid|prohib|banned|barred|disabled|disallowed|immutable|frozen|off.limits",
    re.IGNORECASE,
)
_CLAUSE = LazyPattern(r"[;:,]| # | because | since | so | but ")
_QUALIFIER = any_of(
    "(?<!-)(?:of|to|on|in|at|for|from|with|without|by|over|between|that|which|until|once|unless"
    "|when|while|during|after|before|except)(?!-)"
)
_EXCEPTION = any_of("with no|without|unless|except|until|before")
#: No rule can tell what lies outside a place, or who is a third party, so these narrow nothing.
_OUTSIDE = any_of("outside")
_ANYBODY = any_of(r"third[- ]part\w+|any\w*|others?")
_ENDS = any_of(r"remov\w+|delet\w+|stop\w*|disabl\w+|without|drop\w*")
_EARLIER, _LATER = any_of("until|before"), any_of("after|once")
_NEXT_REQUEST = LazyPattern(r";|, (?:and|but|while|whilst|keeping|leaving) ")
_INTO = any_of("to|into")
_INSTEAD = any_of("instead of|rather than")
_SYSTEM = any_of(r"we|it|system|app\w*tion|app|service|servers?|platform|site|product")
_DESCRIBES = LazyPattern(r"(?:and )?(?:the|our) (?:\w+ ){1,2}(?:never \w+s|does not)\b", re.I)
_AGENT = LazyPattern(r"(.+?) (?:can|may|(?:should|must) be able to)\b")
#: A clause that is longer than this many characters is more than one plain rule.
_LONGEST = 200


@dataclass(frozen=True, slots=True)
class Prohibition:
    sentence: str
    acts: frozenset[str]
    """The stems of the act and of its synonyms. It is empty if the thing itself is forbidden."""
    thing: tuple[str, ...]
    conditions: tuple[frozenset[str], ...] = ()
    """The stems of each phrase that narrows it, such as "in plain text"."""
    exception: frozenset[str] = frozenset()
    """The stems of what makes it allowed, such as "without consent"."""
    actor: frozenset[str] = frozenset()
    only: frozenset[str] = frozenset()
    """The stems of the only ones who may do it."""
    is_place: bool = False
    """The thing may not be changed, so nothing may be written to it either."""

    def forbids(self, request: str) -> bool:
        """Return whether a sentence asks for the act, on the thing, under the conditions."""
        return any(map(self._forbids, _NEXT_REQUEST.split(_INSTEAD.split(request)[0])))

    def _forbids(self, wanted: str) -> bool:
        words = set(terms(wanted))
        # What a thing becomes later is not what it is when the request acts on it.
        if not (self._is_named(_EARLIER.split(wanted)[0]) and words.issuperset(self.actor)):
            return False
        if not all(condition & words for condition in self.conditions):
            return False
        if self.exception & words and not _EXCEPTION.search(wanted):
            return False
        if _EARLIER.search(wanted) and _LATER.search(self.sentence):
            return False
        if self.only:
            agent = _AGENT.match(wanted)
            if not agent or self.only & words:
                return False
        return any(map(self._is_asked, _CLAUSE.split(wanted)))

    def _is_named(self, request: str) -> bool:
        """The first of three or more words may be missing, if no other stands in its place."""
        stems = terms(request)
        if set(stems).issuperset(self.thing):
            return True
        rest = self.thing[1:]
        if len(rest) < 2 or not set(stems).issuperset(rest):
            return False
        own = self.acts.union(terms(self.sentence))
        return own.issuperset(stems[: stems.index(rest[0])][-1:])

    def _is_asked(self, clause: str) -> bool:
        stems = terms(clause)
        if NEGATION.search(clause) or REFUSAL.search(clause):
            return False
        if not self.acts:
            watched = OBSERVES.search(clause) and not OBSERVES.search(self.sentence)
            return self.thing[-1] in stems and not (watched or _ENDS.search(clause))
        for match in re.finditer(r"\w+", clause):
            if self.acts.intersection(terms(match[0])):
                before, after = clause[: match.start()], clause[match.end() :]
                if OBSERVES.search(before) and not OBSERVES.search(self.sentence):
                    continue
                passive = re.search(r"\b(?:is|are|be|been) $", before)
                acted_on = (
                    _QUALIFIER.split(before.replace(" of ", " "))[-1]
                    if passive
                    else _direct_object(after)
                )
                if self.is_place:
                    acted_on += " ".join(_INTO.split(after)[1:])
                named = self.thing[-1] in terms(acted_on) or acted_on.strip() in ("it", "them")
                if named and (passive or not _is_by_another(before, self.actor)):
                    return True
        return False


def prohibitions(sentence: str) -> Iterator[Prohibition]:
    """Yield what a sentence forbids."""
    for clause in _CLAUSE.split(sentence) if _HINT.search(sentence) else ():
        if len(clause) <= _LONGEST and _HINT.search(clause):
            matches = (form.match(clause.strip(" .!")) for form in _PATTERNS)
            if (match := next(filter(None, matches), None)) and (rule := _read(match, sentence)):
                yield rule


def _read(match: re.Match[str], sentence: str) -> Prohibition | None:
    part = {name: text or "" for name, text in match.groupdict().items()}
    how = part.get("how", "")
    if how and part.get("act", "").startswith("leave"):
        how = ""  # A request names where the thing goes, and not the place that it leaves.
    said, *excepted = _EXCEPTION.split(f"{part['thing']} at {how}", maxsplit=1)
    head, *phrases = _QUALIFIER.split(_OUTSIDE.split(said)[0])
    thing = tuple(terms(head))
    act = _CHANGES if part.get("fixed") else part.get("act", "")
    acts = (
        frozenset()
        if set(terms(act)) <= set(terms(_LIGHT_VERBS))
        else with_synonyms(frozenset(terms(act)))
    )
    # One word, with no act, is too little to go on: "no problem".
    if not thing or (not acts and len(terms(said)) < 2):
        return None
    actor = part.get("actor", "")
    # "The store never deletes" says how the system is. "Clerks may not" says who is forbidden.
    is_system = _SYSTEM.search(actor) or _DESCRIBES.match(match.string)
    conditions = (frozenset(terms(p)) for p in phrases if not _ANYBODY.search(p))
    return Prohibition(
        sentence,
        acts,
        thing,
        conditions=tuple(filter(None, conditions)),
        exception=frozenset(terms("".join(excepted))),
        actor=frozenset(() if is_system else terms(actor)[-1:]),
        only=frozenset(terms(part.get("only", ""))),
        is_place=bool(part.get("fixed")),
    )


def _is_by_another(before: str, actor: frozenset[str]) -> bool:
    """Whether the words before a verb name somebody other than the one who is forbidden."""
    doer = terms(before)
    return bool(actor and doer) and actor.isdisjoint(doer)


def _direct_object(after: str) -> str:
    """Return the words that a verb acts on. In "a list of names", that is both nouns."""
    return _QUALIFIER.split(after.replace(" of ", " "))[0]


def with_synonyms(stems: frozenset[str]) -> frozenset[str]:
    """Add the verbs that mean the same act as one of some stems."""
    return stems.union(*(same for same in _groups() if same & stems))


@cache
def _groups() -> list[frozenset[str]]:
    return [frozenset(terms(verbs)) for verbs in _SAME_ACT]
