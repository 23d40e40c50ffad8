"""Decides when two short texts provably say the same, and when one provably corrects the other.

Words are compared exactly, because a symbol, a unit, a capital or an ending can be the only
difference between two statements.
"""

import re
from dataclasses import dataclass

from fourfold.text.pieces import sentences
from fourfold.text.words import STOP_WORDS, to_nfc

Words = tuple[str, ...]

_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not"}
_CONTRACTED = re.compile("|".join(rf"{short}\b" for short in _CONTRACTIONS))
_THOUSANDS = re.compile(r"(?<![\w,.])[1-9]\d{0,2}(?:,\d{3})+(?!\w|[,.]\d)")
_REASON = re.compile(r",? because ")
#: Indentation counts as a word, because it has a meaning in code.
_WORD = re.compile(r"\n[ \t]+(?=\S)|\S+")
_FULL_STOP = re.compile(r"(?<=[^\s./\\])\.$")
_OPENING_PHRASE = re.compile(
    r"(?P<phrase>(?:in|on|at|for|during|after|before|if|when|every) [^,.;:]+), (?P<rest>[^,;:]+)"
)
#: An opening phrase is not moved to the end of a sentence that has several clauses, where it might
#: apply to the last one only.
_SEVERAL_CLAUSES = re.compile(r"[.!?]\s|\b(?:and|or|but|not|that|which|if|when|unless|while)\b")
_INTERJECTION = re.compile(r"^(?:no|nope|wrong|actually|correction)[,:] ", re.IGNORECASE)
_DENIALS = (
    re.compile(r"\bnot (?P<wrong>[^,;]+?),? but "),
    re.compile(r"(?:, not|,? (?:and not|instead of|rather than)) (?P<wrong>[^,;]+),?"),
    re.compile(r" \((?:not|instead of|rather than) (?P<wrong>[^()]+)\)"),
)
#: Two sentences with fewer words in common have the same form, but not the same subject.
MIN_SHARED_WORDS = 2


@dataclass(frozen=True, slots=True)
class Statement:
    words: Words
    reason: Words
    """The words after "because"."""


def parse_statement(text: str) -> Statement:
    """Normalise a text for comparison.

    Only these differences are removed: Unicode form, spacing, contractions, thousands separators,
    the opening capital, an opening "the" or "our", the full stop, and the position of an opening
    phrase.
    """
    said, *reason = _REASON.split(_normalise_spelling(text), maxsplit=1)
    if (fronted := _OPENING_PHRASE.fullmatch(said)) and not _SEVERAL_CLAUSES.search(
        fronted["rest"]
    ):
        said = f"{fronted['rest']} {fronted['phrase']}"
    words = _WORD.findall(said)
    if len(words) > 1 and words[0] in ("the", "our"):
        del words[0]
    return Statement(tuple(words), tuple(_WORD.findall("".join(reason))))


def repeats(kept: Statement, other: Statement) -> bool:
    """Whether `other` says nothing that `kept` does not."""
    return bool(kept.words) and kept.words == other.words and other.reason in ((), kept.reason)


def corrects(correction: str, earlier: str) -> bool:
    """Whether the correction's first sentence repeats `earlier`, except for one part it denies."""
    opening = _INTERJECTION.sub("", next(iter(sentences(correction)), ""))
    said, old = parse_statement(opening).words, parse_statement(earlier).words
    text = _REASON.split(_normalise_spelling(opening))[0]
    for ended in ("no longer", "not"):
        if without_negation(said, ended) == old:
            return True
    for denial in filter(None, (pattern.search(text) for pattern in _DENIALS)):
        new = parse_statement(f"{text[: denial.start()]} {text[denial.end() :].lstrip()}").words
        wrong = set(denial["wrong"].split()) - {"a", "an", "the"}
        removed, added = _difference(old, new)
        # A replacement that contains a function word may add a condition, so it does not count.
        plain = len(added) == 1 or (len(added) <= len(removed) + 1 and STOP_WORDS.isdisjoint(added))
        shared = len(old) - len(removed)
        if (
            removed
            and added
            and plain
            and shared >= MIN_SHARED_WORDS
            and {*removed} <= wrong <= {*old}
        ):
            return True
    return False


def without_negation(words: Words, negation: str = "not") -> Words | None:
    """Remove a sentence's one negation: "it does not run" gives "it runs".

    Returns None if the sentence has none, or several.
    """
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
    """Strip the words that both begin and end with, and return what is left of each."""
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    while one and other and one[-1] == other[-1]:
        one, other = one[:-1], other[:-1]
    return one, other


def _normalise_spelling(text: str) -> str:
    text = to_nfc(text).replace("\u2019", "'").strip()
    text = _CONTRACTED.sub(lambda match: _CONTRACTIONS[match[0]], _lower_first_letter(text))
    return _THOUSANDS.sub(lambda match: match[0].replace(",", ""), _FULL_STOP.sub("", text))


def _lower_first_letter(text: str) -> str:
    """Lower the capital that opens a sentence. Those of `MB`, `X` and `Config.py` are kept."""
    first = re.match(r"[^\W\d_]+(?:'[a-z]+)?(?=,?\s)", text)
    ordinary = first and (first[0] == "A" or first[0][1:].islower())
    return text[0].lower() + text[1:] if ordinary else text
