"""Finds every clause that denies something, and the signs that a request goes against it.

`prohibitions` reads the few whose act and object are plain. Its verdict is one of the signs.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from fourfold.rules.findings import wording
from fourfold.rules.findings.prohibitions import Prohibition, prohibitions, with_synonyms
from fourfold.rules.findings.topics import share, title_of, topic
from fourfold.rules.findings.wording import any_of
from fourfold.text.lazy_pattern import LazyPattern
from fourfold.text.words import terms

_FORBIDS = any_of(
    r"(?:must|may|shall|should|will) not|(?:mustn|shouldn|won).t|never|nobody|no one|neither"
    r"|(?:not|\w+n.t) (?:allowed|permitted|supposed|to be)|forbid\w*|prohibit\w*|bann?(?:ed|s)?"
    r"|bar(?:red|s)|disallow\w*|preclud\w+|rul(?:ed?|es) out|off[- ]limits|decided against"
    r"|immutable|read-only|append-only|frozen|(?:^|(?<=, ))(?:do not|don.t|no)"
)
_DENIES = any_of(
    r"no|not|nothing|none|cannot|\w+n.t(?<=['\u2019]t)|only|solely|refus\w+|reject\w*|denie[sd]"
    r"|blocked|disabled|excluded|prevents?"
)
_CLAUSE = LazyPattern(r"[;:]|\s# |,? (?:because|since|so|but) |, (?:and|which|while) ")
#: "No more than five" is a limit on a figure.
_COMPARES = LazyPattern(r"\d|\b(?:more|less|fewer|longer) than\b")
_PAST = any_of(r"(?:was|were|did|had|could)(?:n.t)?")
_ABSTAINS = any_of(
    r"instead of|rather than|replac\w+|excluded|waits?|(?:stays?|remains?) (?:off|out|\w+e[dn])"
)
#: With these, a request takes in the case that a rule leaves out, or goes round a safeguard.
_OVERRIDES = any_of(
    r"even|including|regardless|whatever|anyway|ignoring|without|direct(?:ly)?|straight"
    r"|automatic\w*|itself|themselves|in place|as is|as soon as"
)
_WITHOUT = any_of(r"no|not|never|without|refus\w+|reject\w*|block\w*|prevent\w*|remov\w+|stop\w*")
_CONDITION = any_of("when(?:ever)?|if|once|after|until|before")
_PHRASE_END = LazyPattern(r"[,;.]")
#: A denial in a request reaches this many words.
_REACH = 4


@dataclass(frozen=True, slots=True)
class Ban:
    sentence: str
    clause: str
    subject: frozenset[str]
    """The stems before the word that denies."""
    words: frozenset[str]
    is_outright: bool
    """It forbids, and does not merely say what is not so."""
    rules: tuple[Prohibition, ...]
    """What it plainly forbids, if that can be read."""

    def plainly_forbids(self, request: str) -> bool:
        return any(rule.forbids(request) for rule in self.rules)


def bans(sentence: str) -> Iterator[Ban]:
    for clause in _CLAUSE.split(sentence):
        outright = _FORBIDS.search(clause.strip())
        if denial := outright or _DENIES.search(clause.strip()):
            before, after = denial.string[: denial.start()], denial.string[denial.end() :]
            subject = frozenset(terms(before))
            words = subject.union(terms(after))
            rules = tuple(rule for rule in prohibitions(clause) if rule.thing[-1] in words)
            yield Ban(sentence, clause, subject, words, bool(outright), rules)


def ban_signals(ban: Ban, request: str, evidence: str) -> dict[str, float] | None:
    """Return the signals of a sentence of a requirement, or None if it has no word of the ban."""
    said = frozenset(terms(request))
    meant = with_synonyms(said)
    if not (named := ban.words & meant):
        return None
    broken = [rule for rule in ban.rules if rule.forbids(request)]
    plain = bool(broken)
    denied = {
        stem
        for match in _WITHOUT.finditer(request)
        if ban.words.isdisjoint(with_synonyms(frozenset(terms(match[0]))))
        for stem in terms(_PHRASE_END.split(request[match.end() :])[0])[:_REACH]
    }
    abstains = bool(_ABSTAINS.search(request) or wording.NEGATION.search(request))
    overrides = bool(_OVERRIDES.search(request)) and denied.isdisjoint(ban.words)
    return {
        "plainly asked for": plain,
        "named, with no act": plain and not any(rule.acts for rule in broken),
        "plainly not asked for": bool(ban.rules) and not plain and share(ban.words, meant) > 0.5,
        "forbids outright": ban.is_outright,
        "tells of the past": bool(_PAST.search(ban.clause)),
        "has a figure": bool(_COMPARES.search(ban.clause)),
        "subject named": share(ban.subject, meant),
        "one word named": len(named) == 1,
        "words named beyond the title": min(len(named - topic(title_of(evidence))), 3),
        "act in other words": bool(named - said),
        "request abstains": abstains,
        "request denies its words": not denied.isdisjoint(ban.words),
        "request has a condition": bool(_CONDITION.search(request)),
        "request overrides": overrides,
    }
