"""Detects wording by which a note says explicitly that something older no longer holds."""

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
#: These words only say that a thing existed before. They do not distinguish it from another.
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
#: A sentence with a negation, a condition or a word such as "partly" supersedes nothing.
_HEDGE = re.compile(
    r"\b(?:not|never|nor|neither|nothing|without|if|unless|whether|might|may|could|would|should"
    r"|maybe|perhaps|consider\w*|when(?:ever)?|partly|partially|in part|parts? of)\b|n['\u2019]t\b",
    re.IGNORECASE,
)


def find_replacing_sentence(text: str, old_title: str, old_text: str) -> str | None:
    """Return the first sentence of `text` that says it replaces what an older note is about."""
    old = old_text if old_title.rstrip("…") in old_text else f"{old_title}\n\n{old_text}"
    named, described = (set(terms(_PREFERS.split(part)[0])) for part in (old_title, old_text))
    for sentence, match in _unhedged_matches(text, _REPLACES):
        thing = _replaced_stems(sentence, match)
        alike = thing & named or len(thing & described) >= 2 or (thing and thing <= described)
        if alike and not _is_about_another(sentence, match, text, old):
            return sentence
    # "Instead of X" may also name an option that was never taken, so X must match the title
    # closely.
    for sentence, match in _unhedged_matches(text, _PREFERS):
        thing = _replaced_stems(sentence, match)
        alike = thing and len(thing & named) >= min(2, len(thing))
        if alike and not _is_about_another(sentence, match, text, old):
            return sentence
    return None


def _is_about_another(sentence: str, match: re.Match[str], text: str, old: str) -> bool:
    """Whether the sentence replaces something other than what the older note is about.

    A condition or a qualifier can tell the two apart, as in "the staging cache" and "the production
    cache".
    """
    ours, theirs = set(terms(text)), set(terms(old))

    def differ(new: str, earlier: str) -> bool:
        """Whether each phrase has a word that the other note never uses."""
        return bool(set(terms(new)) - theirs) and bool(set(terms(earlier)) - ours)

    conditions = [c for c in _CONDITION.finditer(sentence) if not _is_known(c["words"], theirs)]
    if any(condition.start() == 0 for condition in conditions):
        return True
    if any(
        _preposition(new) == _preposition(earlier) and differ(new["words"], earlier["words"])
        for new in conditions
        for earlier in _CONDITION.finditer(next(iter(sentences(old)), ""))
    ):
        return True
    before = {noun: word for word, noun in _word_pairs(old)}
    return any(
        noun in before and differ(word, before[noun]) and word.lower() not in _FORMER
        for word, noun in _word_pairs(_verb_object(sentence, match))
    )


def _is_known(words: str, stems: set[str]) -> bool:
    return set(terms(words)) <= stems


def _preposition(condition: re.Match[str]) -> str:
    return condition["opener"].lower().replace("on", "in")


def _word_pairs(text: str) -> list[tuple[str, str]]:
    """Pair each word with the stems of the word after it."""
    return [(a, " ".join(terms(b))) for a, b in pairwise(text.split()) if terms(b)]


def _replaced_stems(sentence: str, match: re.Match[str]) -> set[str]:
    return set(terms(_verb_object(sentence, match)))


def _verb_object(sentence: str, match: re.Match[str]) -> str:
    """Return the verb's object, or its subject if the verb is passive."""
    if re.fullmatch(_ENDED, match[0], re.IGNORECASE):
        return " ".join(re.split(r"[,;:]", sentence[: match.start()])[-1].split()[-6:])
    return " ".join(_PHRASE_END.split(sentence[match.end() :])[0].split()[:6])


def find_dropping_sentence(text: str) -> str | None:
    """Return the first sentence that drops or cancels something."""
    return next((sentence for sentence, _ in _unhedged_matches(text, _DROPS)), None)


def supersession_direction(lead: str, rest: str) -> bool | None:
    """Tell which of two notes supersedes the other, from the words around a reference.

    Args:
        lead: The text before the reference.
        rest: The text from the reference on.

    Returns:
        True if the citing note supersedes the cited one, False for the reverse, and None if the
        text says neither.
    """
    clause = re.split(r"[.;!?]\s|\n\n", lead)[-1]
    if (ended := _ENDED_NEXT.match(rest)) and not _HEDGE.search(clause + rest[: ended.end() + 12]):
        return True
    for pattern, forward in ((_REPLACED_BY, False), (_REPLACES, True)):
        for match in pattern.finditer(clause):
            near = len(clause[match.end() :].split()) <= 5
            if near and not _HEDGE.search(clause[max(0, match.start() - 30) :]):
                return forward
    return None


def _unhedged_matches(text: str, pattern: re.Pattern[str]) -> Iterator[tuple[str, re.Match[str]]]:
    """Yield the sentences that match the pattern and are neither questions nor hedged."""
    for sentence in sentences(text):
        match = pattern.search(sentence)
        if match and not sentence.endswith("?"):
            clause = re.split(r"[;:]|, (?:so|and|but) ", sentence[: match.start()])[-1]
            if not _HEDGE.search(clause) and not re.match(
                r" (?:only|parts? of)", sentence[match.end() :]
            ):
                yield sentence, match
