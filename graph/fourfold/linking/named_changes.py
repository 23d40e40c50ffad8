"""Reads what an incident report says of a change or a file that it names: cause, fix or neither."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from fourfold.text.mentions import Name, names_in
from fourfold.text.pieces import clip, sentences, strip_markdown_links
from fourfold.text.reference_links import with_inline_links

Role = Literal["cause", "fix", "other"]

#: Words that blame what follows them, what comes before them, and what is on either side.
_BLAMES = re.compile(
    r"\b(?:(?P<following>(?:caused|introduced|triggered|broken) (?:by|in|with)|due to|because of"
    r"|(?:began|started) (?:\w+ )?(?:after|when|with)|traced (?:back )?to)"
    r"|(?P<preceding>caus(?:ed|es|ing)|introduc(?:ed|es|ing)|triggered|broke|breaks|le(?:d|ads) to"
    r"|resulted in|responsible for)|cause|regress\w*|culprit|to blame)\b",
    re.IGNORECASE,
)
_MENDS = re.compile(
    r"\b(?:(?:hot)?fix(?:e[sd]|ing)?|revert\w*|roll\w* ?back|resolv\w+|mitigat\w+|restor\w+"
    r"|work\w* ?around|patch(?:ed)?|recover\w*|remed\w+)\b",
    re.IGNORECASE,
)
#: The words just before the name of a change that was taken back.
_TAKEN_BACK = re.compile(
    r"\b(?:revert(?:ed|s|ing)?|roll(?:ed|s|ing)? ?back|back(?:ed)? out)(?: of)?(?: the)?"
    r"(?: (?:commit|change|pr|mr|pull request))? [`\[]?$",
    re.IGNORECASE,
)
_DENIAL = re.compile(r"\b(?:not|never|unrelated|ruled out|wrongly)\b|n['\u2019]t\b", re.IGNORECASE)
_CAUSE_HEADING = re.compile(r"\bcauses?\b|contributing factors|^trigger", re.IGNORECASE)
_FIX_HEADING = re.compile(r"resolution|recovery|mitigation|remediation|\bfix", re.IGNORECASE)
_HEADING = re.compile(r"^#{1,6} (.*)$", re.MULTILINE)
_CODE = re.compile(r"^ *(```|~~~).*?^ *\1", re.MULTILINE | re.DOTALL)
_CLAUSE_END = re.compile(r"; |,? (?:and|but|so|then) ")
_ADDRESS = re.compile(r"<?https?://\S+")
#: A sentence with fewer words than this, such as "See the PR.", belongs to the one before it.
_WHOLE_SENTENCE = 4
_QUOTE_CHARACTERS = 200
_SEARCHED_CHARACTERS = 200_000


@dataclass(frozen=True, slots=True)
class Statement:
    heading: str
    text: str

    @property
    def quote(self) -> str:
        return clip(strip_markdown_links(self.text), _QUOTE_CHARACTERS)

    def role_at(self, position: int) -> Role:
        """Return the role of what is named at a position of the text."""
        before, after = self.text[:position], self.text[position:]
        if _TAKEN_BACK.search(re.sub(r"\[#?\w+\]\($", "", before)):
            return "cause"
        before, after = (_ADDRESS.sub("", text) for text in (before, after))
        before = before.replace("](", " ")
        clause = _CLAUSE_END.split(before)[-1], _CLAUSE_END.split(after)[0]
        if role := _stated_role(*clause) or _stated_role(before, after):
            return role
        if _CAUSE_HEADING.search(self.heading):
            return "cause"
        return "fix" if _FIX_HEADING.search(self.heading) else "other"


def _stated_role(before: str, after: str) -> Role | None:
    """Return the role that the words on both sides of a name give it, if any."""
    words, place = before + after, len(before)

    def distance(cue: re.Match[str]) -> int:
        return len(words[min(cue.end(), place) : max(cue.start(), place)].split())

    cues = [
        (distance(cue), "cause", cue)
        for cue in _BLAMES.finditer(words)
        if not cue["preceding" if cue.start() < place else "following"]
    ]
    cues += [(distance(cue), "fix", cue) for cue in _MENDS.finditer(words)]
    if not cues:
        return None
    # In "we fixed what was caused by X", the words next to the name decide.
    _, role, cue = min(cues, key=lambda found: found[:2])
    if _DENIAL.search(" ".join(words[: cue.start()].split()[-2:])):
        return "other"
    return "cause" if role == "cause" else "fix"


@lru_cache(maxsize=32)
def statements_in(report: str) -> tuple[Statement, ...]:
    """Return a report's sentences, without its logs and code."""
    parts = _HEADING.split(with_inline_links(_CODE.sub("", report[:_SEARCHED_CHARACTERS])))
    found: list[Statement] = []
    for heading, text in zip(["", *parts[1::2]], parts[::2], strict=True):
        for index, sentence in enumerate(s for s in sentences(text) if not s[:-1].isdigit()):
            if index and len(_ADDRESS.sub("", sentence).split()) < _WHOLE_SENTENCE:
                sentence = f"{found.pop().text} {sentence}"
            found.append(Statement(heading, sentence))
    return tuple(found)


def role_of(report: str, name: Name) -> tuple[Role, str] | None:
    """Return the role that a report gives to a name, and the sentence that does.

    A cause counts before a fix. Returns None if the name is only in a log or a heading.
    """
    order = ("cause", "fix", "other")
    return min(_roles(report, name), key=lambda found: order.index(found[0]), default=None)


def _roles(report: str, name: Name) -> Iterator[tuple[Role, str]]:
    for statement in statements_in(report):
        for other, position in names_in(statement.text) if name.value in statement.text else ():
            is_elsewhere = other.repo and name.repo and other.repo != name.repo
            if (other.family, other.value) == (name.family, name.value) and not is_elsewhere:
                yield statement.role_at(position), statement.quote


def closes(message: str, number: str) -> bool:
    """Return whether a commit's message says that it closes an issue."""
    closing = rf"\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?):? (?:#|https?://\S+/issues/){number}\b"
    return bool(re.search(closing, message, re.IGNORECASE))
