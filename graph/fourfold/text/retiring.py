"""Words by which a note says, explicitly, that something older no longer holds."""

import re

from fourfold.text.pieces import sentences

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
_REPLACED_BY = re.compile(rf"\b(?:{_SUPERSEDE}ed|replaced|obsoleted) by\b", re.IGNORECASE)
_DROPS = re.compile(
    r"\b(?:we(?:['\u2019](?:re|ve|ll)| are| have| will| have decided to| decided to)?"
    r" (?:now |also |be |finally )?"
    r"(?:drop|cancel|remov|scrap|kill|retir|sunset|abandon|withdraw|shelv|descop|discontinu|pull)\w*"
    r"|(?:is|are|been|was|were|be|being) (?:now |hereby |officially )?"
    r"(?:dropped|cancell?ed|scrapped|withdrawn|shelved|descoped|discontinued|abandoned|axed|retired)"
    r"|no longer (?:needed|required|wanted|need|want|require|a requirement|in scope|planned)"
    r"|(?:out of scope|off the roadmap|not planned)"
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


def replacing(text: str) -> str | None:
    """The first sentence that says it replaces something."""
    return _first(text, _REPLACES)


def dropping(text: str) -> str | None:
    """The first sentence that gives something up."""
    return _first(text, _DROPS)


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


def _first(text: str, pattern: re.Pattern[str]) -> str | None:
    for sentence in sentences(text):
        match = pattern.search(sentence)
        if match and not sentence.endswith("?"):
            clause = re.split(r"[;:]|, (?:so|and|but) ", sentence[: match.start()])[-1]
            if not _HEDGE.search(clause) and not re.match(
                r" (?:only|parts? of)", sentence[match.end() :]
            ):
                return sentence
    return None
