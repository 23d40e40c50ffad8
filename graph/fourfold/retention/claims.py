"""Finds the short notes that certainly contradict each other, and those that only may.

Similarity cannot tell "the limit is 5" from "the limit is 50", so it is not used. Statements are
grouped by key instead of compared in pairs, which keeps a dream linear in their number.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import combinations
from typing import Literal

from fourfold.text.statements import MIN_SHARED_WORDS, Statement, Words, without_negation
from fourfold.text.words import STOP_WORDS, terms

Relation = Literal["contradicts", "may contradict", "may repeat"]
#: A relation, a key and a side. Two statements with the same key and different sides have that
#: relation.
_MatchKey = tuple[Relation, Hashable, Hashable]

#: A text with more words makes several claims, and can only be found to repeat another.
_MAX_CLAIM_WORDS = 60
#: More notes than this that differ in one word are the items of a list, not a possible conflict.
_MAX_UNCERTAIN_GROUP = 4
#: Nouns in a row that still read as one name, as in "nightly export batch size".
_MAX_NAME_WORDS = 4

_FILLER = frozenset("a an the our we is are be get gets do does currently also".split())  # noqa: SIM905
_COPULAS = frozenset({"is", "are", "=", "equals"})
_NEGATIONS = frozenset({"not", "never", "no"})
#: The stop words, and the other English words that open a clause or pick one of many.
_FUNCTION_WORDS = STOP_WORDS | frozenset(
    "although another every iff lest many one several since though till unless whenever wherever "  # noqa: SIM905
    "whereas whilst".split()
)
_VALUE = re.compile(r"(?P<sign>[$€£v+-]?)\d[\d.:]*(?P<unit>[^\d\s]*)")
_BETWEEN_NAMES = re.compile(r" (?:of|for|in|on|per) (?:the |our )?")
_ASSIGNMENT = re.compile(
    r"(?P<subject>.+?) (?P<verb>is|are|=|equals)(?: now| currently)?(?: set to)? "
    r"(?P<value>\S+)(?P<rest>.*)"
)
#: Matches a subject that has one value at a time, because its first noun phrase ends in a word for
#: an amount or a setting.
_AMOUNT = re.compile(
    r"(?:^|[ _.-])(?:limit|max(?:imum)?|min(?:imum)?|cap|quota|threshold|size|length|depth|count"
    r"|total|time-?out|delay|interval|duration|ttl|rate|budget|capacity|factor|price|default"
    r"|version|number(?= of))(?:$|[_.]| (?:of|for|in|on|per) )|^(?:max|min)(?:imum)?[ _]",
    re.IGNORECASE,
)
_NEGATED = re.compile(r"(?P<subject>.+?) (?:is|are|does|do) not ")
#: A second claim follows one of these, and would be lost if the note were superseded.
_CLAUSE_END = re.compile(r"[.;!?] |\?$")


def find_relations(claims: Mapping[str, Statement]) -> dict[tuple[str, str], Relation]:
    """Return the relation of each pair of nearly equal statements, keyed by their sorted ids."""
    groups: dict[tuple[Relation, Hashable], dict[str, Hashable]] = defaultdict(dict)
    for id, one in sorted(claims.items()):
        if MIN_SHARED_WORDS <= len(one.words) <= _MAX_CLAIM_WORDS:
            for relation, key, side in (*_certain_keys(one), *_uncertain_keys(one.words)):
                groups[relation, key][id] = side
    found: dict[tuple[str, str], Relation] = {}
    for (relation, _), sides in sorted(groups.items(), key=lambda group: group[0][0]):
        if relation == "contradicts" or len(sides) <= _MAX_UNCERTAIN_GROUP:
            for a, b in combinations(sides, 2):
                if sides[a] != sides[b]:
                    found.setdefault((a, b), relation)
    return found


def _certain_keys(one: Statement) -> Iterator[_MatchKey]:
    """Yield the keys under which another statement would certainly contradict this one.

    That is when one named thing has a different number, or the same claim about it is negated, and
    every other word is identical. A number or a "not" inside a condition does not count.
    """
    text = " ".join(one.words)
    if _CLAUSE_END.search(" ".join(one.words + one.reason)):
        return
    if (negated := _NEGATED.match(text)) and (affirmed := without_negation(one.words)):
        if _is_one_thing(negated["subject"]):
            yield "contradicts", affirmed, False
        return
    yield "contradicts", one.words, True
    stated = _ASSIGNMENT.fullmatch(text)
    value = stated and _VALUE.fullmatch(stated["value"])
    if stated and value and _is_one_thing(stated["subject"]) and _has_one_value(stated, value):
        frame = stated["subject"], stated["verb"], value["sign"], value["unit"], stated["rest"]
        yield "contradicts", (frame,), value[0]


def _has_one_value(stated: re.Match[str], value: re.Match[str]) -> bool:
    """Whether the number is an amount or a setting.

    Any other number, such as a status or an error code, may be one of several that are all true.
    """
    after = stated["rest"].split()
    has_unit = value["sign"] or value["unit"] or (after and after[0].lower() not in _FUNCTION_WORDS)
    return bool(has_unit or stated["verb"] == "=" or _AMOUNT.search(stated["subject"]))


def _is_one_thing(subject: str) -> bool:
    """Whether the subject is only noun phrases and prepositions, with no verb or clause in it."""
    names = [name.split() for name in _BETWEEN_NAMES.split(subject)]
    return all(
        len(name) <= _MAX_NAME_WORDS
        and _FUNCTION_WORDS.isdisjoint(word.lower() for word in name)
        and not any(re.search(r"[a-rt-z]s$|ed$|ing$", word) for word in name[1:-1])
        and not any(word.endswith((",", ":")) for word in name)
        for name in names
    )


def _uncertain_keys(exact: Words) -> Iterator[_MatchKey]:
    """Yield the keys under which another statement may contradict or repeat this one.

    These match loosely, by stems, because such pairs are only queued for a person.
    """
    words, preceding = _stems(exact)
    if len(words) < MIN_SHARED_WORDS:
        return
    affirmed = tuple(word for word in words if word not in _NEGATIONS)
    if len(words) - len(affirmed) <= 1:
        yield "may contradict", affirmed, len(words) - len(affirmed)
    yield "may repeat", tuple(sorted(words)), exact
    subject = next((n for n, previous in enumerate(preceding) if previous in _COPULAS), 0)
    # "Not 5" and "not 50" are both true.
    for index in range(max(1, subject), len(words)) if affirmed == words else ():
        before, word, after = words[:index], words[index], words[index + 1 :]
        value = _VALUE.fullmatch(word)
        late = len(words) > MIN_SHARED_WORDS and 2 * index >= len(words)
        if value or late or preceding[index] in _COPULAS:
            yield "may contradict", (before, after), word
        if value and after:  # Its unit may differ too.
            yield "may contradict", (before, None, after[1:]), (word, after[0])


def _stems(exact: Words) -> tuple[Words, Words]:
    """Return the stems without filler words, and the word before each.

    Identifiers are kept whole.
    """
    words: list[str] = []
    preceding: list[str] = []
    previous = ""
    for token in exact:
        word = token.strip().lstrip("(\"'`*“").rstrip(".,;:!)\"'`*”")
        prose = word.isalpha() and word[1:] == word[1:].lower()
        # The "A" of "plan A" is a name.
        if word and (word.lower() not in _FILLER or word == "A"):
            stems = terms(word) if prose and word.isascii() else []
            words.append(stems[0] if stems else word.lower() if word.isalpha() else word)
            preceding.append(previous)
        if word.lower() not in ("a", "an", "the", "currently"):
            previous = word.lower()
    return tuple(words), tuple(preceding)
