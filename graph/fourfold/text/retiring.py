"""Words by which a note says, explicitly, that something older no longer holds."""

import re
from collections.abc import Iterator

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
    named, described = (set(terms(_PREFERS.split(old)[0])) for old in (old_title, old_text))
    for sentence, match in _affirmed(text, _REPLACES):
        thing = _replaced(sentence, match)
        if thing & named or len(thing & described) >= 2 or (thing and thing <= described):
            return sentence
    # These words also name an option that was never taken, so they must fit the title closely.
    for sentence, match in _affirmed(text, _PREFERS):
        thing = _replaced(sentence, match)
        if thing and len(thing & named) >= min(2, len(thing)):
            return sentence
    return None


def _replaced(sentence: str, match: re.Match[str]) -> set[str]:
    """The stems of the verb's object, or of its subject if it is passive."""
    if re.fullmatch(_ENDED, match[0], re.IGNORECASE):
        return set(terms(" ".join(re.split(r"[,;:]", sentence[: match.start()])[-1].split()[-6:])))
    return set(terms(" ".join(_PHRASE_END.split(sentence[match.end() :])[0].split()[:6])))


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
