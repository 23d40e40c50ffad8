"""Reads who is responsible for what: the people, teams and services that a remark introduces."""

import re
from collections.abc import Iterator
from typing import Literal

from fourfold.text.words import STOP_WORDS, terms

_READ_CHARACTERS = 2_000
_NAME = r"[A-Z][^\W\d_A-Z]{1,20}(?: [A-Z][^\W\d_A-Z]{1,20})?"
_TEAM = r"(?:team|squad|guild)"
_GROUP = re.compile(rf"\b[Tt]he ([A-Za-z][\w-]{{1,30}}) (?:({_TEAM})|service)\b")
#: Programs also "run" and "manage" things, so those verbs show a person only before a team.
_PERSON = re.compile(
    rf"\b({_NAME}) (?:(?:manages|runs|heads|joined|is on|is in) the [\w-]+ {_TEAM}"
    r"|leads(?! to)|is in charge of|signs off|is our (?:[\w-]+ )?(?:lead|manager|contact|expert))\b"
    rf"|\b(?:[Aa]sk|[Cc]ontact|[Tt]alk to|[Ss]peak to|led by) ({_NAME})\b"
    rf"|\b{_TEAM} is (?:managed|run) by ({_NAME})\b"
)
_NOT_NAMES = frozenset("new old one whole entire every another first second next last".split())  # noqa: SIM905
_RESPONSIBLE = re.compile(
    r"\b(?:manages|owns|leads(?! to)|maintains|heads|looks after|in charge of|responsible for"
    r"|signs off|(?:managed|owned|led|maintained|run) by|owner|maintainer|manager"
    rf"|(?:tech|team) lead|point of contact|expert|runs the [\w-]+ {_TEAM})\b"
    rf"|\b(?:[Aa]sk|[Cc]ontact|[Tt]alk to|[Ss]peak to) (?:@|{_NAME})"
)
#: A text that says who is responsible has one of these words.
ROLE_WORDS = (
    "manages manager owns owner leads led maintains maintainer heads looks charge responsible "
    "signs runs contact expert ask talk speak team squad guild"
)
_ASKS_WHO = re.compile(
    r"\b(?:whom?|which (?:team|person))\b"
    r"(?=.*\b(?:talk|speak|ask|contact|ping|reach|go to|turn to|owns?|manages?|maintains?|leads?"
    r"|responsible|in charge|knows?|help|approves?|reviews?|signs? off|looks? after|handles?)\b)",
    re.I | re.S,
)
_ASKING_WORDS = re.compile(
    r"\b(?:whom?|which (?:team|person)|talk|speak|ask|contact|ping|reach out|go to|turn to|owns?"
    r"|manages?|maintains?|leads?|responsible|in charge|knows?|help|approves?|signs? off"
    r"|looks? after|handles?|should|can|do|I|we|about|to|is|for|of|with)\b|\?",
    re.I,
)


def introduced_subjects(text: str) -> Iterator[tuple[str, Literal["person", "team", "service"]]]:
    """Yield the name and type of each person, team and service that a text clearly names."""
    text = text[:_READ_CHARACTERS]
    for match in _GROUP.finditer(text):
        if _is_name(match[1]):
            yield match[0][4:], "team" if match[2] else "service"
    for match in _PERSON.finditer(text):
        if words := [w for w in next(filter(None, match.groups())).split() if _is_name(w)]:
            yield " ".join(words), "person"


def says_who_is_responsible(text: str) -> bool:
    return bool(_RESPONSIBLE.search(text[:_READ_CHARACTERS]))


def area_in(text: str) -> str:
    """Return what somebody is responsible for: the text without its people and its role words."""
    text = text[:_READ_CHARACTERS]
    people = [name for name, type in introduced_subjects(text) if type == "person"]
    people += re.findall(rf"^({_NAME}) (?:owns|maintains|manages|looks after|is)\b", text)
    left_out = set(terms(" ".join([ROLE_WORDS, *people])))
    words = (word.strip(".,;:") for word in text.split())
    return " ".join(word for word in words if not left_out.issuperset(terms(word)))


def topic_of_who_question(question: str) -> str:
    """Return X of a question such as "who should I ask about X?", and "" for any other."""
    asks = _ASKS_WHO.search(question[:_READ_CHARACTERS])
    return " ".join(_ASKING_WORDS.sub(" ", question).split()) if asks else ""


def _is_name(word: str) -> bool:
    return word.casefold() not in STOP_WORDS and word.casefold() not in _NOT_NAMES
