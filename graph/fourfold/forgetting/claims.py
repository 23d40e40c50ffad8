"""What two short notes say, word against word.

Likeness cannot tell "the limit is 5" from "the limit is 50", so nothing here measures it. Notes
meet under keys, which keeps a dream linear in their number.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from fourfold.text.words import terms

Words = tuple[str, ...]
Relation = Literal["contradicts", "may contradict", "may repeat"]

#: A longer text makes several claims, and is only ever found to repeat another.
_LONGEST_CLAIM = 60
#: With fewer words in common, two sentences share a form rather than a subject.
_FEWEST_SHARED = 2
#: More notes than this that differ in one word are a list, not a doubt.
_LONGEST_DOUBT = 4

#: These change no claim. Tense, quantifiers and prepositions do, so they are not here.
_FILLER = frozenset("a an the our we is are be get gets do does currently also".split())  # noqa: SIM905
_COPULAS = frozenset({"is", "are", "=", "equals"})
#: After these a number is a value. After a noun it may be a name, as in "shard 2".
_BEFORE_A_VALUE = _COPULAS | {"to", "at", "after", "every", "within", "than", "takes"}
_NEGATIONS = frozenset({"not", "never", "no"})
_FRONTED = frozenset({"in", "on", "at", "for", "during", "after", "before", "if", "when", "every"})
_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not"}
_CONTRACTED = re.compile("|".join(rf"{short}\b" for short in _CONTRACTIONS), re.IGNORECASE)
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_REASON = re.compile(r",? (?:because|so that) ", re.IGNORECASE)
_VALUE = re.compile(r"[$€£v-]?\d[\d.:]*(?P<unit>[^\d\s]*)")


@dataclass(frozen=True, slots=True)
class Claim:
    words: Words
    leads: Words
    """For each word, the one that stood before it, even if that was filler."""
    reason: Words
    """What follows "because"."""


def claim(text: str) -> Claim:
    text = _CONTRACTED.sub(lambda m: _CONTRACTIONS[m[0].lower()], text.replace("\u2019", "'"))
    said, *reason = _REASON.split(" ".join(_THOUSANDS.sub("", text).split()), maxsplit=1)
    opening, comma, rest = said.partition(", ")
    if comma and opening.partition(" ")[0].lower() in _FRONTED:
        said = f"{rest} {opening}"
    pairs = _words(said)
    because = tuple(word for part in reason for word, _ in _words(part))
    return Claim(tuple(word for word, _ in pairs), tuple(lead for _, lead in pairs), because)


def repeats(kept: Claim, other: Claim) -> bool:
    """Whether nothing is lost if only `kept` is read."""
    return bool(kept.words) and kept.words == other.words and other.reason in ((), kept.reason)


def relations(claims: Mapping[str, Claim]) -> dict[tuple[str, str], Relation]:
    """The pairs that nearly say the same, by their ids in order."""
    groups: dict[tuple[Relation, Hashable], dict[str, Hashable]] = defaultdict(dict)
    for id, one in sorted(claims.items()):
        for relation, key, side in _frames(one) if len(one.words) <= _LONGEST_CLAIM else ():
            groups[relation, key][id] = side
    found: dict[tuple[str, str], Relation] = {}
    for (relation, _), sides in sorted(groups.items(), key=lambda group: group[0][0]):
        if relation == "contradicts" or len(sides) <= _LONGEST_DOUBT:
            for a, b in combinations(sides, 2):
                if sides[a] != sides[b]:
                    found.setdefault((a, b), relation)
    return found


def _frames(one: Claim) -> Iterator[tuple[Relation, Hashable, Hashable]]:
    """Two claims with the same key and different sides stand in that relation."""
    words = one.words
    if len(words) < _FEWEST_SHARED:
        return
    affirmed = tuple(word for word in words if word not in _NEGATIONS)
    if len(words) - len(affirmed) <= 1:
        yield "contradicts", affirmed, len(words) - len(affirmed)
    yield "may repeat", tuple(sorted(words)), words
    subject = next((n for n, lead in enumerate(one.leads) if lead in _COPULAS), 0)
    # "Not 5" and "not 50" are both true.
    for place in range(max(1, subject), len(words)) if affirmed == words else ():
        before, word, after = words[:place], words[place], words[place + 1 :]
        value, lead = _VALUE.fullmatch(word), one.leads[place]
        if value and lead in _BEFORE_A_VALUE:
            yield "contradicts", (before, value["unit"], after), word
        stated = lead in _COPULAS or (len(words) > _FEWEST_SHARED and 2 * place >= len(words))
        if value or stated:
            yield "may contradict", (before, after), word
        if value and after:  # Its unit may differ too.
            yield "may contradict", (before, None, after[1:]), (word, after[0])


def _words(text: str) -> list[tuple[str, str]]:
    """Prose is stemmed. Flags, paths and names in code are kept to the letter."""
    found: list[tuple[str, str]] = []
    lead = ""
    for token in text.split():
        word = token.lstrip("(\"'`*“").rstrip(".,;:!)\"'`*”")
        prose = word.isalpha() and word[1:] == word[1:].lower()
        # The "A" of "plan A" is a name.
        filler = word.lower() in _FILLER and not (word == "A" and found)
        if word and not filler:
            stems = terms(word) if prose and word.isascii() else []
            found.append((stems[0] if stems else word.lower() if word.isalpha() else word, lead))
        if word.lower() not in ("a", "an", "the", "currently"):
            lead = word.lower()
    return found
