"""What a text is about, apart from its figures and its words for a limit."""

from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise

from fourfold.rules.findings import wording
from fourfold.rules.findings.wording import any_of
from fourfold.text.general_words import general_terms
from fourfold.text.lazy_pattern import LazyPattern
from fourfold.text.quantities import MAX_CHARACTERS, NUMBER_WORDS, TIME_UNITS
from fourfold.text.units import SPELLINGS
from fourfold.text.words import terms

_FIGURE = LazyPattern(
    rf"\d\S*(?: (?:{SPELLINGS}|[kKMGT]i?[Bb]\S*|per ?cent)(?!\w))?"
    rf"|(?i:\b(?:{TIME_UNITS}|{NUMBER_WORDS})\b)"
)
#: In "file size" or "session length", the thing is the word before.
_ASPECTS = any_of("size|length|width|height|weight|weighs?|measures?|duration|amount|rate")
_TITLE = LazyPattern(r"([^\n]{1,120})\n\n")
_VERB = any_of(
    r"is|are|may|can|cannot|must|should|shall|will|ha(?:s|ve)|expires?|takes?|runs?|holds?|lasts?"
)
_PREPOSITION = any_of("(?<!-)(?:on|of|for|to|in|at|from|by|with|under)(?!-)")
_PART = LazyPattern(r"\w's (\w+)")
#: A sentence is read for each pair of figures in it, and a longer one is a table.
_KINDS_CHARACTERS = 500
#: The words on one line exclude each other.
_OPPOSITES = [
    [any_of(words) for words in line]
    for line in (
        (r"sen[dt]\w*|out(?:bound|going)|egress", r"receiv\w+|in(?:bound|coming)|ingress"),
        (r"upload\w*", r"download\w*"),
        ("reads?", "writes?"),
        (r"import\w*", r"export\w*"),
        ("sandbox|staging|trial", "production"),
        ("memory|ram|heap", "disk|storage"),
        ("wide|width", "long|length", "tall|height"),
    )
]


@lru_cache(maxsize=512)
def topic(text: str) -> frozenset[str]:
    return frozenset(_stems(text[:MAX_CHARACTERS]))


def own_words(text: str) -> list[str]:
    """Return in order the stems of a topic that not every project uses."""
    return [stem for stem in _stems(_ASPECTS.sub(" ", text)) if stem not in general_terms()]


def title_of(text: str) -> str:
    return match[1] if (match := _TITLE.match(text)) else ""


def subject_of(clause: str) -> set[str]:
    """Return the stem of "title" in "the title of a page is", or nothing if no verb is found."""
    subject, *predicate = _VERB.split(clause.rpartition(", ")[2], maxsplit=1)
    named = _ASPECTS.sub(" ", _PREPOSITION.split(subject)[0])
    return set(_stems(named)[-1:]) if predicate else set()


def parts_in(text: str) -> set[str]:
    """Return the stem of "mast" in "the boat's mast"."""
    return {stem for match in _PART.finditer(text) for stem in terms(match[1])}


def kinds_of(text: str, other: Collection[str]) -> set[str]:
    """Return the stem of "luggage" in "hand luggage", if the other text has no "hand"."""
    return {
        noun[0]
        for first, second in pairwise(text[:_KINDS_CHARACTERS].split())
        if first.isalpha() and (kind := terms(first)) and (noun := terms(second))
        if kind[-1] not in other and not wording.ACT.match(first)
    }


def are_opposed(one: str, other: str) -> bool:
    """Whether one text is about what comes in, say, and the other about what goes out."""
    for line in _OPPOSITES:
        first, second = ({words for words in line if words.search(text)} for text in (one, other))
        if first and second and first.isdisjoint(second):
            return True
    return False


def share(stems: Collection[str], among: Collection[str]) -> float:
    """Return the share of some stems that are among others. Of none, it is a half."""
    return sum(stem in among for stem in set(stems)) / len(set(stems)) if stems else 0.5


def _stems(text: str) -> list[str]:
    return terms(wording.CAP.sub(" ", _FIGURE.sub(" ", text)))
