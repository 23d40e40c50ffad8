"""When two short texts provably say the same, and when one provably corrects the other.

Words are compared to the letter: a symbol, a unit, a capital or an ending can be all that tells two
statements apart.
"""

import re
from dataclasses import dataclass

from fourfold.text.pieces import sentences
from fourfold.text.words import STOP_WORDS, composed

Words = tuple[str, ...]

_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not"}
_CONTRACTED = re.compile("|".join(rf"{short}\b" for short in _CONTRACTIONS))
_THOUSANDS = re.compile(r"(?<![\w,.])[1-9]\d{0,2}(?:,\d{3})+(?!\w|[,.]\d)")
_REASON = re.compile(r",? because ")
#: Indentation is a word: in code it has a meaning.
_WORD = re.compile(r"\n[ \t]+(?=\S)|\S+")
_FULL_STOP = re.compile(r"(?<=[^\s./\\])\.$")
_FRONTED = re.compile(
    r"(?P<phrase>(?:in|on|at|for|during|after|before|if|when|every) [^,.;:]+), (?P<rest>[^,;:]+)"
)
#: A phrase that is moved behind one of these may come to apply to a part of the sentence only.
_SEVERAL_CLAUSES = re.compile(r"[.!?]\s|\b(?:and|or|but|not|that|which|if|when|unless|while)\b")
_INTERJECTION = re.compile(r"^(?:no|nope|wrong|actually|correction)[,:] ", re.IGNORECASE)
_DENIALS = (
    re.compile(r"\bnot (?P<wrong>[^,;]+?),? but "),
    re.compile(r"(?:, not|,? (?:and not|instead of|rather than)) (?P<wrong>[^,;]+),?"),
    re.compile(r" \((?:not|instead of|rather than) (?P<wrong>[^()]+)\)"),
)
#: With fewer words in common, two sentences share a form rather than a subject.
FEWEST_SHARED = 2


@dataclass(frozen=True, slots=True)
class Statement:
    words: Words
    reason: Words
    """What follows "because"."""


def statement(text: str) -> Statement:
    """Only these make no difference: Unicode form, spacing, contractions, separators of thousands,
    the opening capital and "the" or "our", the full stop, and the place of an opening phrase."""
    said, *reason = _REASON.split(_respelled(text), maxsplit=1)
    if (fronted := _FRONTED.fullmatch(said)) and not _SEVERAL_CLAUSES.search(fronted["rest"]):
        said = f"{fronted['rest']} {fronted['phrase']}"
    words = _WORD.findall(said)
    if len(words) > 1 and words[0] in ("the", "our"):
        del words[0]
    return Statement(tuple(words), tuple(_WORD.findall("".join(reason))))


def repeats(kept: Statement, other: Statement) -> bool:
    """Whether nothing is lost if only `kept` is read."""
    return bool(kept.words) and kept.words == other.words and other.reason in ((), kept.reason)


def corrects(correction: str, earlier: str) -> bool:
    """The correction opens with the earlier statement, but for the one part that it denies."""
    opening = _INTERJECTION.sub("", next(iter(sentences(correction)), ""))
    said, old = statement(opening).words, statement(earlier).words
    text = _REASON.split(_respelled(opening))[0]
    for ended in ("no longer", "not"):
        if without_negation(said, ended) == old:
            return True
    for denial in filter(None, (pattern.search(text) for pattern in _DENIALS)):
        new = statement(f"{text[: denial.start()]} {text[denial.end() :].lstrip()}").words
        wrong = set(denial["wrong"].split()) - {"a", "an", "the"}
        gone, come = _difference(old, new)
        # A replacement with a function word in it may bring a condition of its own.
        plain = len(come) == 1 or (len(come) <= len(gone) + 1 and STOP_WORDS.isdisjoint(come))
        shared = len(old) - len(gone)
        if gone and come and plain and shared >= FEWEST_SHARED and {*gone} <= wrong <= {*old}:
            return True
    return False


def without_negation(words: Words, negation: str = "not") -> Words | None:
    """What a sentence with that one negation denies: "it does not run" gives "it runs"."""
    before, found, after = f" {' '.join(words)} ".partition(f" {negation} ")
    head, tail = before.split(), after.split()
    if not (found and head and tail) or f" {negation} " in f" {after}":
        return None
    if head[-1] == "does":
        return *head[:-1], _third_person(tail[0]), *tail[1:]
    return (*head[:-1], *tail) if head[-1] == "do" else (*head, *tail)


def _third_person(verb: str) -> str:
    if verb == "have":
        return "has"
    if re.search(r"[^aeiou]y$", verb):
        return f"{verb[:-1]}ies"
    return f"{verb}es" if verb.endswith(("s", "x", "z", "ch", "sh", "o")) else f"{verb}s"


def _difference(one: Words, other: Words) -> tuple[Words, Words]:
    """What is left of each, without the words that both begin and end with."""
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    while one and other and one[-1] == other[-1]:
        one, other = one[:-1], other[:-1]
    return one, other


def _respelled(text: str) -> str:
    text = composed(text).replace("\u2019", "'").strip()
    text = _CONTRACTED.sub(lambda match: _CONTRACTIONS[match[0]], _uncapitalised(text))
    return _THOUSANDS.sub(lambda match: match[0].replace(",", ""), _FULL_STOP.sub("", text))


def _uncapitalised(text: str) -> str:
    """A capital that only opens the sentence. Those of `MB`, `X` and `Config.py` are kept."""
    first = re.match(r"[^\W\d_]+(?:'[a-z]+)?(?=,?\s)", text)
    ordinary = first and (first[0] == "A" or first[0][1:].islower())
    return text[0].lower() + text[1:] if ordinary else text
