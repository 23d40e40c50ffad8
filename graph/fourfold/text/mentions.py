"""Finds the names that a text mentions: ADR numbers, tickets, shas, files, people and teams."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from fourfold.text.words import STOP_WORDS

Family = Literal["adr", "ref", "sha", "number", "file", "subject"]


@dataclass(frozen=True, slots=True)
class Name:
    family: Family
    value: str
    repo: str | None = None
    """Set when the name itself says which repository it is in."""


_ADR = r"ADR[-_ #]{0,2}0*(?P<adr>\d{1,9})"
_TICKET = r"(?P<ref>[A-Z][A-Z0-9]{1,14}-\d{1,9})"
_NAME_IN_TEXT = re.compile(
    r"https?://(?P<repo>[\w.-]{1,100}(?:/[\w.-]{1,100}){2,4}?)(?:/-)?"
    r"/(?:pull|issues|(?P<request>merge_requests))/(?P<linked>\d{1,9})\b"
    rf"|(?<![A-Za-z0-9])(?i:{_ADR})(?![\d.]?\d)"
    rf"|(?<![A-Za-z0-9]){_TICKET}(?![A-Za-z0-9]|\.\d)"
    # The address of a link says which repository its text means.
    r"|(?<![\w&/#])#(?P<number>[1-9]\d{0,6})\b(?!\]\(https?://\S{1,200}/\d)"
    r"|(?<!\S)(?P<merge_request>![1-9]\d{0,6})\b"
    r"|(?<![\w#.-])(?P<sha>(?=\d{0,63}[a-f])(?=[a-f]{0,63}\d)[0-9a-f]{7,64})(?![\w-])"
)
#: A short run of hex digits could be a number or a word, so it is read as a sha only after a word
#: such as "commit". After a preposition alone, it must also mix digits and letters.
_INTRODUCED_SHA = re.compile(
    r"\b(?:(?:commits?|sha|revision|rev|changeset):?"
    r"|(?:by|in|from|since|reverts?|reverted|see)(?= `?\d*[a-f])(?= `?[a-f]*\d))"
    r" `?(?P<sha>[0-9a-f]{4,64})(?![\w-]|[.,:/]\d)",
    re.IGNORECASE,
)
#: The characters of a file name. They include combining accents, which macOS uses in file names.
_FILE_NAME_CHARACTERS = r"\w\u0300-\u036f.\-"
_FILE = re.compile(
    rf"(?<![{_FILE_NAME_CHARACTERS}/:@])(?:\.{{0,2}}/)*+"
    rf"((?:[{_FILE_NAME_CHARACTERS}]{{1,100}}+/){{0,20}}+[{_FILE_NAME_CHARACTERS}]{{3,120}}+)(?![/(@])"
)
_EXTENSION = re.compile(r"\w\w\.[a-z][a-z0-9]{0,5}$")
#: A file name that is one letter long or ends in an accent. It does not match "e.g" or "p.m".
_SHORT_FILE = re.compile(r"[\w\u0300-\u036f]\.[a-z][a-z0-9]{1,5}$|/\w\.[a-z]$")
_GROUP = re.compile(r"\b([A-Za-z][\w-]{1,30}) (?:[Tt]eam|[Ss]quad|[Gg]uild|[Ss]ervice)\b")
_PERSON = re.compile(
    r"(?<![\w.])@([A-Za-z][\w-]{1,38})\b(?![./(])"
    r"|\b([A-Z][a-z]{1,20})(?: [A-Z][a-z]{1,20})?"
    r" (?:manages|owns|leads|maintains|runs|joined|works)\b"
    r"|\b(?:[Aa]sk|[Cc]ontact|(?:owned|led|managed|maintained|run) by) ([A-Z][a-z]{1,20})\b"
)
#: Prefixes of standards such as UTF-8 and RFC-2119, which look like ticket keys but are not.
_STANDARDS = frozenset(
    "aes base bsd cp crc cwe ecma es gmt gpl hs http iec ieee ipv iso jdk jsr lgpl md pep rfc rs "  # noqa: SIM905
    "rsa sev sha ssl tls utc utf x86".split()
)


def names_in(text: str) -> Iterator[tuple[Name, int]]:
    """Yield each ADR number, ticket, sha and file that the text mentions, with its position."""
    for match in _NAME_IN_TEXT.finditer(text):
        if match["linked"]:
            number = ("!" if match["request"] else "") + match["linked"]
            yield Name("number", number, match["repo"].lower()), match.start()
        elif match["merge_request"]:
            yield Name("number", match["merge_request"]), match.start()
        elif match["ref"]:
            if match["ref"].split("-")[0].lower() not in _STANDARDS:
                yield Name("ref", match["ref"].casefold()), match.start()
        else:
            family: Family = "adr" if match["adr"] else "sha" if match["sha"] else "number"
            yield Name(family, match[family]), match.start()
    for match in _INTRODUCED_SHA.finditer(text):
        if not _NAME_IN_TEXT.match(text, match.start("sha")):
            yield Name("sha", match["sha"].lower()), match.start("sha")
    for match in _FILE.finditer(text):
        if _EXTENSION.search(path := match[1].rstrip(".")) or _SHORT_FILE.search(path):
            yield Name("file", path), match.start()


def subjects_in(text: str) -> Iterator[tuple[Name, int]]:
    """Yield each person, team and service that the text mentions, with its position.

    A team and a service of the same name count as one subject.
    """
    for pattern in (_GROUP, _PERSON):
        for match in pattern.finditer(text):
            word = next(filter(None, match.groups())).casefold()
            if word not in STOP_WORDS and word not in ("new", "one", "whole", "every", "another"):
                yield Name("subject", word), match.start()


def read_name(text: str) -> Name:
    """Parse a string that consists of one name, such as a note's `ref`."""
    text = text.strip()
    if match := re.fullmatch(_ADR, text, re.IGNORECASE):
        return Name("adr", match["adr"])
    if re.fullmatch(r"[#!]\d+", text):
        # GitLab numbers its issues and its merge requests separately.
        return Name("number", text.removeprefix("#"))
    if re.fullmatch(r"[0-9a-fA-F]{7,64}", text):
        return Name("sha", text.lower())
    if "/" in text or _EXTENSION.search(text):
        return Name("file", text.removeprefix("./"))
    return Name("ref", text.casefold())
