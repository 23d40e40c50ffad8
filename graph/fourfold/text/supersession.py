"""Detects wording by which a note says explicitly that something older no longer holds."""

import re
from itertools import pairwise

from fourfold.text import ending_words
from fourfold.text.hedges import HEDGE, KEEPS, LIMITED, plain_matches
from fourfold.text.pieces import sentences
from fourfold.text.words import terms

#: A citation after one of these is the successor, or the authority for the change.
_NOT_THE_OBJECT = re.compile(
    r"\b(?:with|by|to|for|using|via|per|see|as|following|under|because|since)\b", re.IGNORECASE
)
#: A verb's subject or object is looked for in this many words beside it.
_PHRASE_WORDS = 8
_PHRASE_END = re.compile(r"[,;:.]| (?:with|by|to|from|in|on|for|and|because|as|so) ")
_SUCCESSOR = re.compile(r" with ([\w -]{1,40})\.?$")
_CONDITION = re.compile(
    r"\b(?P<opener>in|on|for|when)\b(?! (?:favou?r|place|order)\b) "
    r"(?P<words>.+?)(?=[,;:]|\.(?!\w)|$| (?:with|by|to|from|in|on|for|and|because|as|so|we) )",
    re.IGNORECASE,
)
#: These words only say that a thing existed before. They do not distinguish it from another.
_FORMER = ("old", "older", "current", "existing", "previous", "earlier", "former", "legacy")


def find_replacing_sentence(
    text: str, old_title: str, old_text: str, old_ref: str | None = None
) -> str | None:
    """Return the first sentence of a decision that says it replaces an older one."""
    # A ref such as RFC-4 is not read as a citation, since it is mostly that of a standard.
    cited = re.compile(rf"(?<![\w-]){re.escape(old_ref or '')}(?![\w-]|\.\d)")
    for sentence in (
        sentences(text) if old_ref and not (old_ref.isalpha() or old_ref.isdigit()) else ()
    ):
        if (at := cited.search(sentence)) and supersession_direction(
            sentence[: at.start()], sentence[at.start() :], by_decision=True
        ):
            return sentence
    if old_ref and any(_upholds(sentence, cited) for sentence in sentences(text)):
        return None
    old = old_text if old_title.rstrip("…") in old_text else f"{old_title}\n\n{old_text}"
    named, described = (set(terms(_chosen(part))) for part in (old_title, old_text))
    for sentence, match in plain_matches(text, ending_words.ENDS):
        thing = _replaced_stems(sentence, match)
        alike = thing & named or len(thing & described) >= 2 or (thing and thing <= described)
        if alike and not _is_about_another(sentence, match, text, old):
            return sentence
    # "Instead of X" may also name an option that was never taken, and "X is gone" a thing that
    # happens at run time, so X must match closely.
    for sentence, match in plain_matches(text, ending_words.MAY_END):
        thing = _replaced_stems(sentence, match)
        known = named | described if match["of_subject"] else named
        alike = len(thing & known) >= 2 or (thing and thing <= named)
        if alike and not _is_about_another(sentence, match, text, old):
            return sentence
    return None


def _upholds(sentence: str, cited: re.Pattern[str]) -> bool:
    at = cited.search(sentence)
    return bool(at and KEEPS.match(sentence, at.end() + 1))


def find_change_of_course(
    text: str, old_title: str, old_text: str, *, same_need: bool
) -> str | None:
    """Return the first sentence that ends an older decision on the same subject, in other words.

    If both answer the same need, any change of course will do. If not, the sentence must end
    something earlier, as in "we are reversing our first choice".
    """
    old, named = set(terms(old_text)), set(terms(old_title))
    if any(KEEPS.search(said) and old.intersection(terms(said)) for said in sentences(text)):
        return None
    words = ending_words.CHANGES_COURSE if same_need else ending_words.ENDS
    for sentence, match in plain_matches(text, words):
        ended = ""
        if ending_words.ENDS.match(sentence, match.start()):
            before = sentence[: match.start()]
            ended = before if match["of_subject"] else _verb_object(sentence, match)
        # It may end a detail, or go on to use what the older decision chose.
        is_detail = bool(ended) and old.isdisjoint(terms(ended))
        builds_on = len(named.intersection(terms(sentence)).difference(terms(ended))) >= 2
        is_meant = ending_words.EARLIER_CHOICE.search(ended) or (
            same_need and not (is_detail or builds_on)
        )
        if is_meant and not _is_about_another(sentence, match, text, old_text):
            return sentence
    return None


def _chosen(text: str) -> str:
    """Return the words of a decision before it names what it prefers them to."""
    rejected = (m for m in ending_words.MAY_END.finditer(text) if not m["of_subject"])
    return text[: next((match.start() for match in rejected), None)]


def _is_about_another(sentence: str, match: re.Match[str], text: str, old: str) -> bool:
    """Whether the sentence replaces something other than what the older note is about.

    A condition or a qualifier can tell the two apart, as in "the staging cache" and "the production
    cache".
    """
    ours, theirs = set(terms(text)), set(terms(old))

    def differ(new: str, earlier: str) -> bool:
        """Whether each phrase has a word that the other note never uses."""
        return bool(set(terms(new)) - theirs) and bool(set(terms(earlier)) - ours)

    successor = "replac" in match[0].lower() and _SUCCESSOR.search(sentence, match.end())
    if successor and (named := set(terms(successor[1]))) and named <= set(terms(_first(old))):
        return True  # The older note is about what comes, and not about what goes.
    conditions = [c for c in _CONDITION.finditer(sentence) if not _is_known(c["words"], theirs)]
    if any(condition.start() == 0 for condition in conditions):
        return True
    if any(
        _preposition(new) == _preposition(earlier) and differ(new["words"], earlier["words"])
        for new in conditions
        for earlier in _CONDITION.finditer(_first(old))
    ):
        return True
    before = {noun: word for word, noun in _word_pairs(old)}
    return any(
        noun in before and differ(word, before[noun]) and word.lower() not in _FORMER
        for word, noun in _word_pairs(_verb_object(sentence, match))
    )


def _first(text: str) -> str:
    return next(iter(sentences(text)), "")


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
    if match["of_subject"]:
        return " ".join(re.split(r"[,;:]", sentence[: match.start()])[-1].split()[-_PHRASE_WORDS:])
    return " ".join(_PHRASE_END.split(sentence[match.end() :])[0].split()[:_PHRASE_WORDS])


def supersession_direction(lead: str, rest: str, *, by_decision: bool) -> bool | None:
    """Tell which of two notes supersedes the other, from the words around a reference.

    Args:
        lead: The text before the reference.
        rest: The text from the reference on.
        by_decision: Whether the citing note is a decision.

    Returns:
        True if the citing note supersedes the cited one, False for the reverse, and None if the
        text says neither.
    """
    clause = re.split(r"[.;!?]\s|\n\n", lead)[-1]
    ended = ending_words.AFTER_CITATION[by_decision].match(rest)
    if ended and not (HEDGE.search(clause + ended[0]) or LIMITED.match(rest, ended.end())):
        return True
    before = ((ending_words.REPLACED_BY, False), (ending_words.BEFORE_CITATION[by_decision], True))
    for pattern, forward in before:
        for match in pattern.finditer(clause):
            between = clause[match.end() :]
            near = len(between.split()) <= 5 and not _NOT_THE_OBJECT.search(between)
            if near and not HEDGE.search(clause[max(0, match.start() - 30) :]):
                return forward
    return None
