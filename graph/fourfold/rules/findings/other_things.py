"""Finds the signs that a request is about something else than a limit, whose words it shares."""

import re
from collections.abc import Iterator
from functools import cache

from fourfold.rules.findings import wording
from fourfold.text.lazy_pattern import LazyPattern
from fourfold.text.measures import Measure
from fourfold.text.pieces import sentences
from fourfold.text.quantities import MAX_CHARACTERS
from fourfold.text.words import terms

#: A limit on one of these holds for whatever is sent, stored or run.
ANYTHING = frozenset(
    terms("request call event message transaction operation item record file body payload upload")
    + terms("attachment object job task function")
)
#: In "file size" or "session length", the thing is the word before.
_ASPECTS = frozenset(terms("size length width height weight time duration amount number rate"))
_TITLE = LazyPattern(r"([^\n]{1,60}) (?:limit|cap|quota)s?\n\n", re.IGNORECASE)
_PREPOSITION = wording.any_of(
    r"(?<!-)(?:on|of|for|to|in|at|from|by|with|under|beside|near|about|around|behind)(?!-)"
    r"|\w+ (?:by|to)"
)
_REPORTED = wording.any_of("says|said|means|that|show(?:s|ed)(?= (?:it|the|we) )|turns out")
_VERB = wording.any_of(
    r"is|are|may|can|cannot|must|should|shall|will|ha(?:s|ve)(?! an? )"
    r"|expires?|takes?|runs?|holds?|lasts?|carry|carries|weighs?"
)
_COMPARED = LazyPattern(r"(?:^|\b\w+s )((?:[A-Za-z-]+ ){1,3})(?:over|above|beyond|\w+er than) $")
_MEASURES = wording.just_before(r"(?:be|is|are|weighs?|measures?|runs? to)(?: up to| as \w+ as)?")
#: What is only spoken of, or only sets the request off, is not what it asks for.
_BESIDE_THE_POINT = LazyPattern(
    r"\b(?:(?:status|progress|history|log|notice|list) of|about(?! \d)|when(?:ever)?)"
    r" [^,;.\d]*?(?=[,;.]|$| (?:with)?in\b)|\b(?:no|without) \w+",
    re.IGNORECASE,
)
_OPPOSITES = (
    ("send sent outbound outgoing egress", "receive inbound incoming ingress"),
    ("upload", "download"),
    ("read", "write"),
    ("import", "export"),
    ("spend cost budget", "earn revenue income"),
    ("sandbox staging trial", "production"),
)
#: Before a noun, these do not make it another kind of thing.
_NO_KIND = (
    "new old large big small long short full whole entire single one every several many multiple "
    "high low larger bigger longer extra additional existing current next last first own"
)
_BEFORE_A_VERB = frozenset(
    {"we", "can", "may", "must", "should", "shall", "will", "to", "and", "or"}
)


def is_on_another_thing(asked: Measure, request: str, limit: Measure, evidence: str) -> bool:
    """Whether a limit names what it is on, and the request is about something else."""
    words = set(terms(_BESIDE_THE_POINT.sub(" ", request)))
    if limit.period or wording.CONTAINER.search(limit.before):
        # Whatever flows through a link, or lies in a store, uses it up, unless each has its own.
        is_own = limit.after.startswith(" each") and head(limit) not in ("", *ANYTHING)
        return is_own and words.isdisjoint(terms(_subject(limit)))
    noun = head(limit)
    titled = noun not in words and _TITLE.match(evidence)
    if titled and (named := set(terms(titled[1])) - ANYTHING - _ASPECTS) and not named & words:
        return True
    return bool(noun) and noun not in ANYTHING and (noun not in words or is_beside(asked, limit))


def is_exempt(request: str, limit: Measure, evidence: str) -> bool:
    """Whether the evidence frees some from a limit, and the request does not name those bound."""
    others = (said for said in sentences(evidence[:MAX_CHARACTERS]) if said != limit.sentence)
    if not (free := " ".join(filter(wording.EXEMPTS.search, others))):
        return False
    bound = set(terms(wording.CAP.sub(" ", limit.before)))
    asked = set(terms(request))
    return bool(bound) and len(asked.intersection(terms(free)) - bound - limit.things) >= len(
        asked & bound
    )


def is_beside(asked: Measure, limit: Measure) -> bool:
    """Whether a request gives the figure to another thing, as in "captions under pictures are"."""
    own, *beside = _PREPOSITION.split(_subject(asked), maxsplit=1)
    if _MEASURES.search(asked.before) and head(asked) not in ("", *ANYTHING):
        return head(limit) not in ("", *ANYTHING, *terms(own))
    placing = set(terms("".join(beside))).difference(terms(own))
    # Where the subject does something, it is not what has the figure.
    return bool(head(asked)) and head(limit) in placing and not wording.ACT.search(asked.before)


def head(measure: Measure) -> str:
    """Return the stem of the noun that a figure is of, as in "the title of a page is at most".

    It is empty where the clause names only who sets the limit, as in "the proxy allows".
    """
    compared = _COMPARED.search(measure.before)
    named = compared[1] if compared and not _VERB.search(measure.before) else _subject(measure)
    is_an_act = re.match(r"\w+ing (?:an?|the|one|it)\b", named)
    is_the_limit = wording.CAP.search(named) or any(
        words.search(measure.before)
        for words in (wording.LARGEST, wording.SMALLEST, wording.SPACE_IS)
    )
    if is_an_act or is_the_limit or wording.SOURCE.search(measure.before):
        return ""
    nouns = [stem for stem in terms(_PREPOSITION.split(named)[0]) if stem not in _ASPECTS]
    return nouns[-1] if nouns else ""


def _subject(measure: Measure) -> str:
    subject, *predicate = _VERB.split(_REPORTED.split(measure.before)[-1], maxsplit=1)
    return subject if predicate else ""


def names_another_kind(request: str, clause: str, evidence: str) -> bool:
    """Whether a clause is about one kind of a thing and the request about another.

    "Hand luggage" and "checked luggage" are two kinds, if neither text has the other's word.
    """
    asked, known = set(terms(request)), set(terms(evidence))
    limited = {noun for kind, noun in _kinds(clause) if kind not in asked} - ANYTHING - _ASPECTS
    return any(noun in limited and kind not in known for kind, noun in _kinds(request))


def _kinds(text: str) -> Iterator[tuple[str, str]]:
    """Yield the stems of each word that may qualify a noun, and of that noun."""
    words = text.split()
    for at in range(len(words) - 1):
        kind, noun = terms(words[at]), terms(words[at + 1])
        if not (kind and noun and words[at].replace("-", "").isalpha()):
            continue
        before = words[at - 1].lower() if at else ""
        is_command = not at and not _VERB.search(" ".join(words[2:5])) and not _is_plural(words[1])
        is_verb = (
            before in _BEFORE_A_VERB or is_command or any(map(_is_plural, (before, words[at])))
        )
        is_unit = any(character.isdigit() for character in before)
        if not (is_verb or is_unit or kind[-1] in _stems(_NO_KIND) or wording.ACT.match(words[at])):
            yield kind[-1], noun[0]


def _is_plural(word: str) -> bool:
    return len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "is", "us", "'s"))


def goes_the_other_way(request: str, clause: str) -> bool:
    """Whether one text is about what comes in, say, and the other about what goes out."""
    asked, limited = set(terms(request)), set(terms(clause))
    return any(
        limited & one and asked & other and not (asked & one or limited & other)
        for sides in _OPPOSITES
        for one, other in (map(_stems, sides), map(_stems, sides[::-1]))
    )


@cache
def _stems(words: str) -> frozenset[str]:
    return frozenset(terms(words))
