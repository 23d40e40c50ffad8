"""Which short notes contradict each other for sure, and which only may.

Likeness cannot tell "the limit is 5" from "the limit is 50", so nothing here measures it. Notes
meet under keys, which keeps a dream linear in their number.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import combinations
from typing import Literal

from fourfold.text.statements import FEWEST_SHARED, Statement, Words, without_negation
from fourfold.text.words import STOP_WORDS, terms

Relation = Literal["contradicts", "may contradict", "may repeat"]
#: Two statements with the same key and different sides stand in that relation.
_Frame = tuple[Relation, Hashable, Hashable]

#: A longer text makes several claims, and is only ever found to repeat another.
_LONGEST_CLAIM = 60
#: More notes than this that differ in one word are a list, not a doubt.
_LONGEST_DOUBT = 4
#: Nouns in a row that still read as one name, as in "nightly export batch size".
_LONGEST_NAME = 4

_FILLER = frozenset("a an the our we is are be get gets do does currently also".split())  # noqa: SIM905
_COPULAS = frozenset({"is", "are", "=", "equals"})
_NEGATIONS = frozenset({"not", "never", "no"})
#: English has a closed set of words that open a clause or pick one of many. These are those that
#: are no stop words.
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
#: A subject that has one value at a time: its first name ends in a word for an amount or a setting.
_AMOUNT = re.compile(
    r"(?:^|[ _.-])(?:limit|max(?:imum)?|min(?:imum)?|cap|quota|threshold|size|length|depth|count"
    r"|total|time-?out|delay|interval|duration|ttl|rate|budget|capacity|factor|price|default"
    r"|version|number(?= of))(?:$|[_.]| (?:of|for|in|on|per) )|^(?:max|min)(?:imum)?[ _]",
    re.IGNORECASE,
)
_NEGATED = re.compile(r"(?P<subject>.+?) (?:is|are|does|do) not ")
#: After one of these comes a second claim, which would be lost with the note.
_CLAUSE_END = re.compile(r"[.;!?] |\?$")


def relations(claims: Mapping[str, Statement]) -> dict[tuple[str, str], Relation]:
    """The pairs that nearly say the same, by their ids in order."""
    groups: dict[tuple[Relation, Hashable], dict[str, Hashable]] = defaultdict(dict)
    for id, one in sorted(claims.items()):
        if FEWEST_SHARED <= len(one.words) <= _LONGEST_CLAIM:
            for relation, key, side in (*_contradictions(one), *_doubts(one.words)):
                groups[relation, key][id] = side
    found: dict[tuple[str, str], Relation] = {}
    for (relation, _), sides in sorted(groups.items(), key=lambda group: group[0][0]):
        if relation == "contradicts" or len(sides) <= _LONGEST_DOUBT:
            for a, b in combinations(sides, 2):
                if sides[a] != sides[b]:
                    found.setdefault((a, b), relation)
    return found


def _contradictions(one: Statement) -> Iterator[_Frame]:
    """One named thing has another number, or is said not to be or do what it was. Every other word
    agrees to the letter. A number or a "not" inside a condition is no such case."""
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
    """Whether the number is an amount or a setting. Any other, such as a status or an error code,
    may be one of several that are all true."""
    after = stated["rest"].split()
    has_unit = value["sign"] or value["unit"] or (after and after[0].lower() not in _FUNCTION_WORDS)
    return bool(has_unit or stated["verb"] == "=" or _AMOUNT.search(stated["subject"]))


def _is_one_thing(subject: str) -> bool:
    """Names joined by prepositions, with nothing in them that could be a verb or open a clause."""
    names = [name.split() for name in _BETWEEN_NAMES.split(subject)]
    return all(
        len(name) <= _LONGEST_NAME
        and _FUNCTION_WORDS.isdisjoint(word.lower() for word in name)
        and not any(re.search(r"[a-rt-z]s$|ed$|ing$", word) for word in name[1:-1])
        and not any(word.endswith((",", ":")) for word in name)
        for name in names
    )


def _doubts(exact: Words) -> Iterator[_Frame]:
    """Loosely, by stems: these are only ever put to a person."""
    words, leads = _stems(exact)
    if len(words) < FEWEST_SHARED:
        return
    affirmed = tuple(word for word in words if word not in _NEGATIONS)
    if len(words) - len(affirmed) <= 1:
        yield "may contradict", affirmed, len(words) - len(affirmed)
    yield "may repeat", tuple(sorted(words)), exact
    subject = next((n for n, lead in enumerate(leads) if lead in _COPULAS), 0)
    # "Not 5" and "not 50" are both true.
    for place in range(max(1, subject), len(words)) if affirmed == words else ():
        before, word, after = words[:place], words[place], words[place + 1 :]
        value = _VALUE.fullmatch(word)
        late = len(words) > FEWEST_SHARED and 2 * place >= len(words)
        if value or late or leads[place] in _COPULAS:
            yield "may contradict", (before, after), word
        if value and after:  # Its unit may differ too.
            yield "may contradict", (before, None, after[1:]), (word, after[0])


def _stems(exact: Words) -> tuple[Words, Words]:
    """Without filler; and for each, the word that stood before it. Names in code are kept."""
    words: list[str] = []
    leads: list[str] = []
    lead = ""
    for token in exact:
        word = token.strip().lstrip("(\"'`*“").rstrip(".,;:!)\"'`*”")
        prose = word.isalpha() and word[1:] == word[1:].lower()
        # The "A" of "plan A" is a name.
        if word and (word.lower() not in _FILLER or word == "A"):
            stems = terms(word) if prose and word.isascii() else []
            words.append(stems[0] if stems else word.lower() if word.isalpha() else word)
            leads.append(lead)
        if word.lower() not in ("a", "an", "the", "currently"):
            lead = word.lower()
    return tuple(words), tuple(leads)
