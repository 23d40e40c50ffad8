"""Words by which a note says, explicitly, that something older no longer holds."""

import re
from collections.abc import Iterator
from itertools import pairwise

from fourfold.text.pieces import sentences
from fourfold.text.words import terms

_SUPERSEDE = r"super[sc]ed"
_ENDED = (
    rf"(?:is|are|was|were|has been|have been|will be|gets?) (?:now |hereby |therefore )?"
    rf"(?:{_SUPERSEDE}ed|replaced|retired|obsolete|reversed|withdrawn|abandoned|decommissioned)\b"
    r"|no longer (?:applies|holds|stands)\b"
)
_REPLACES = re.compile(
    rf"\b(?:{_SUPERSEDE}(?:es?|ing)|replac(?:es|ing)|obsoletes|revers(?:es|ing)|overturns|reverts"
    r"|retir(?:es?|ing)|abandon(?:s|ing)?|decommission(?:s|ing)?|in place of"
    r"|(?:we|will|to) (?:replace|drop|remove|scrap|stop using)|(?:are|re) (?:dropp|remov|scrapp)ing"
    r"|(?:mov|migrat|switch)(?:e|es|ing)? (?:off|away from|from)|no longer us(?:e|ing))\b"
    rf"|^replace\b|\b(?:{_ENDED})",
    re.IGNORECASE,
)
_ENDED_NEXT = re.compile(
    rf"\S+(?: \d+)? (?:\([^()]{{1,60}}\) )?(?:{_ENDED})(?! by (?!this|us))", re.IGNORECASE
)
_PREFERS = re.compile(
    r"\b(?:instead of|rather than|(?:mov|migrat|switch)(?:e|es|ing)? (?:[\w-]+ ){1,3}"
    r"(?:from|off))\b",
    re.IGNORECASE,
)
_PHRASE_END = re.compile(r"[,;:.]| (?:with|by|to|from|in|on|for|and|because|as|so) ")
_CONDITION = re.compile(
    r"\b(?P<opener>in|on|for|when)\b(?! (?:favou?r|place|order)\b) "
    r"(?P<words>.+?)(?=[,;:]|\.(?!\w)|$| (?:with|by|to|from|in|on|for|and|because|as|so|we) )",
    re.IGNORECASE,
)
#: These say only that the thing is the one that was there before.
_FORMER = ("old", "older", "current", "existing", "previous", "earlier", "former", "legacy")
_REPLACED_BY = re.compile(rf"\b(?:{_SUPERSEDE}ed|replaced|obsoleted) by\b", re.IGNORECASE)
_DROPS = re.compile(
    r"\b(?:we(?:['\u2019](?:re|ve|ll)| are| have| will| have decided to| decided to)?"
    r" (?:now |also |be |finally )?"
    r"(?:drop|cancel|remov|scrap|kill|retir|sunset|abandon|withdraw|shelv|descop|discontinu|pull)\w*"
    r"|(?:is|are|been|was|were|be|being) (?:now |hereby |officially )?"
    r"(?:dropped|cancell?ed|scrapped|withdrawn|shelved|descoped|discontinued|abandoned|axed|retired)"
    r"|no longer (?:needed|required|wanted|need|want|require|a requirement|in scope|planned)"
    r"|(?:out of scope|off the (?:roadmap|table|agenda)|not planned)"
    r"|(?:won['\u2019]t|will not|not going to) (?:be )?(?:do|build|ship|implement|pursu)\w*)\b"
    r"|^(?:please )?(?:drop|cancel|scrap|withdraw|descope|kill|dropping|cancell?ing)\b",
    re.IGNORECASE,
)
#: A denial, a condition or a part of the whole retires nothing.
_HEDGE = re.compile(
    r"\b(?:not|never|nor|neither|nothing|without|if|unless|whether|might|may|could|would|should"
    r"|maybe|perhaps|consider\w*|when(?:ever)?|partly|partially|in part|parts? of)\b|n['\u2019]t\b",
    re.IGNORECASE,
)


def replacing(text: str, old_title: str, old_text: str) -> str | None:
    """The first sentence that says it replaces the thing that an older note is about."""
    old = old_text if old_title.rstrip("…") in old_text else f"{old_title}\n\n{old_text}"
    named, described = (set(terms(_PREFERS.split(part)[0])) for part in (old_title, old_text))
    for sentence, match in _affirmed(text, _REPLACES):
        thing = _replaced(sentence, match)
        alike = thing & named or len(thing & described) >= 2 or (thing and thing <= described)
        if alike and not _is_about_another(sentence, match, text, old):
            return sentence
    # These words also name an option that was never taken, so they must fit the title closely.
    for sentence, match in _affirmed(text, _PREFERS):
        thing = _replaced(sentence, match)
        alike = thing and len(thing & named) >= min(2, len(thing))
        if alike and not _is_about_another(sentence, match, text, old):
            return sentence
    return None


def _is_about_another(sentence: str, match: re.Match[str], text: str, old: str) -> bool:
    """What it replaces is set apart from the older note's by a condition or by the word before it,
    as one environment's cache is from another's."""
    ours, theirs = set(terms(text)), set(terms(old))

    def apart(new: str, earlier: str) -> bool:
        """Each of the two says something there that the other note never does."""
        return bool(set(terms(new)) - theirs) and bool(set(terms(earlier)) - ours)

    conditions = [c for c in _CONDITION.finditer(sentence) if not _is_known(c["words"], theirs)]
    if any(condition.start() == 0 for condition in conditions):
        return True
    if any(
        _preposition(new) == _preposition(earlier) and apart(new["words"], earlier["words"])
        for new in conditions
        for earlier in _CONDITION.finditer(next(iter(sentences(old)), ""))
    ):
        return True
    before = {noun: word for word, noun in _neighbours(old)}
    return any(
        noun in before and apart(word, before[noun]) and word.lower() not in _FORMER
        for word, noun in _neighbours(_object(sentence, match))
    )


def _is_known(words: str, stems: set[str]) -> bool:
    return set(terms(words)) <= stems


def _preposition(condition: re.Match[str]) -> str:
    return condition["opener"].lower().replace("on", "in")


def _neighbours(text: str) -> list[tuple[str, str]]:
    """Each word, with the stems of the one after it."""
    return [(a, " ".join(terms(b))) for a, b in pairwise(text.split()) if terms(b)]


def _replaced(sentence: str, match: re.Match[str]) -> set[str]:
    return set(terms(_object(sentence, match)))


def _object(sentence: str, match: re.Match[str]) -> str:
    """The verb's object, or its subject if it is passive."""
    if re.fullmatch(_ENDED, match[0], re.IGNORECASE):
        return " ".join(re.split(r"[,;:]", sentence[: match.start()])[-1].split()[-6:])
    return " ".join(_PHRASE_END.split(sentence[match.end() :])[0].split()[:6])


def dropping(text: str) -> str | None:
    """The first sentence that gives something up."""
    return next((sentence for sentence, _ in _affirmed(text, _DROPS)), None)


def direction(lead: str, rest: str) -> bool | None:
    """Given the text before a reference and the text from it on: True if the writer supersedes
    what it names, False if that supersedes the writer, None if neither is said."""
    clause = re.split(r"[.;!?]\s|\n\n", lead)[-1]
    if (ended := _ENDED_NEXT.match(rest)) and not _HEDGE.search(clause + rest[: ended.end() + 12]):
        return True
    for pattern, forward in ((_REPLACED_BY, False), (_REPLACES, True)):
        for match in pattern.finditer(clause):
            near = len(clause[match.end() :].split()) <= 5
            if near and not _HEDGE.search(clause[max(0, match.start() - 30) :]):
                return forward
    return None


def _affirmed(text: str, pattern: re.Pattern[str]) -> Iterator[tuple[str, re.Match[str]]]:
    for sentence in sentences(text):
        match = pattern.search(sentence)
        if match and not sentence.endswith("?"):
            clause = re.split(r"[;:]|, (?:so|and|but) ", sentence[: match.start()])[-1]
            if not _HEDGE.search(clause) and not re.match(
                r" (?:only|parts? of)", sentence[match.end() :]
            ):
                yield sentence, match
