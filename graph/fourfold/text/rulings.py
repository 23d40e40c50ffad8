"""Reads from a sentence what it rules out, what it insists on, or what it blames."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from fourfold.text.words import STOP_WORDS

_NOT = (
    r"(?:never|not|don['\u2019]t|doesn['\u2019]t|won['\u2019]t|shouldn['\u2019]t|mustn['\u2019]t"
    r"|cannot|can['\u2019]t|no longer|stop|avoid)(?: ever)?(?: to)?"
)
_USE = r"(?:us|call|import|add|enabl|set|pass|run|introduc|install|adopt)(?:e|t?ing|ning)?"
_FORBIDS = re.compile(
    rf"\b(?:{_NOT} (?:{_USE}|(?:rely|depend)(?:ing)? on)|decided against|ruled out|we rejected)\b ",
    re.I,
)
#: After these, ordinary words are too often about something else, so only a name counts.
_PREFERS = re.compile(
    rf"(?:\b(?:instead of|rather than|in place of|away from|never|avoid|rejected)|, not|^no)\b"
    rf"(?: {_USE}\b)? ",
    re.I,
)
_IS_FORBIDDEN = re.compile(
    r" (?:(?:is|are|was|were) (?:\w+ly )?(?:rejected|banned|forbidden|prohibited|not allowed"
    r"|ruled out)|(?:must|should|may) (?:not|never) be (?:used|called|enabled|set|imported))\b",
    re.I,
)
_INSISTS = re.compile(
    rf"\b(?:(?:always|must) (?:{_USE}|keep|have|include)"
    rf"|{_NOT} (?:remove|drop|delete|change)|keep) ",
    re.I,
)
_BLAMES = re.compile(
    r"\b(?:caused by|root cause|triggered by|due to|because|caused|led to)\b", re.I
)
_WORD = re.compile(r"`[^`]{1,80}`|[^\s`,;]+|[,;]")
_LIKE_CODE = re.compile(r"^`|^--\w|\w[_.=/]\w|[a-z][A-Z]|\w\(|::")
_ARTICLES = frozenset({"a", "an", "the", "any", "plain", "raw", "bare"})
_MOST_WORDS = 3


@dataclass(frozen=True, slots=True)
class Thing:
    """What a sentence speaks of: a piece of code, a product's name, or a few ordinary words."""

    text: str
    is_code: bool

    @property
    def is_name(self) -> bool:
        return self.is_code or self.text[0].isupper()


def ruled_out_in(sentence: str) -> Iterator[Thing]:
    """Yield what a sentence forbids, or passes over for something else."""
    for cue in _FORBIDS.finditer(sentence):
        yield from things_opening(sentence[cue.end() :])
    for cue in _PREFERS.finditer(sentence):
        yield from (thing for thing in things_opening(sentence[cue.end() :]) if thing.is_name)
    if verdict := _IS_FORBIDDEN.search(sentence):
        subject = re.split(r"[,;:]\s|\b(?:but|so|that)\b", sentence[: verdict.start()])[-1]
        yield from list(code_in(subject)) or things_opening(subject)


def insisted_on_in(sentence: str) -> Iterator[Thing]:
    """Yield the code that a sentence says must stay."""
    for cue in _INSISTS.finditer(sentence):
        yield from (thing for thing in things_opening(sentence[cue.end() :]) if thing.is_code)


def blamed_in(sentence: str) -> Iterator[Thing]:
    """Yield the code that a sentence about a cause names."""
    if _BLAMES.search(sentence):
        yield from code_in(sentence)


def code_in(text: str) -> Iterator[Thing]:
    for word in _WORD.findall(text):
        if _LIKE_CODE.search(word) and "://" not in word:
            yield Thing(word.strip("`.:!?"), True)


def things_opening(text: str) -> Iterator[Thing]:
    """Yield the thing that a text opens with, and any that "or" joins to it."""
    words: list[str] = []
    has_code = False
    for word in _WORD.findall(text)[: 4 * _MOST_WORDS]:
        plain = word.strip(".:!?()\"'*").lower()
        if plain in _ARTICLES:
            continue
        if _LIKE_CODE.search(word):
            if not has_code:
                yield Thing(word.strip("`.:!?\"'*"), True)
            words, has_code = [], True
        elif plain in ("or", "nor"):
            yield from [Thing(" ".join(words), False)] if words else []
            words, has_code = [], False
        elif plain in STOP_WORDS or not any(map(str.isalnum, plain)):
            break
        elif not has_code:
            words.append(word.strip(".:!?()\"'*"))
        if word[-1] in ".:!?":
            break
    if 0 < len(words) <= _MOST_WORDS:
        yield Thing(" ".join(words), False)
