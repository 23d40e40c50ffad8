"""Finds the header of a table of requirements, and works out what each column means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from fourfold_services.sources.requirements.items import REQUIREMENT_ID

#: How many rows are searched for the header. A title, a date and a legend may stand above it.
HEADER_ROWS = 25

#: The column names that have each meaning, the preferred one first.
_COLUMN_NAMES = {
    "key": "issue key|work item key|work key|jira key|jira issue key|ticket key",
    "id": "requirement id|req id|requirement no|req no|requirement number|story id|user story id"
    "|key|id|uid|identifier|ref|reference|no|nr|number|#|work item id",
    "title": "summary|title|requirement title|requirement name|story title|name|feature",
    "text": "requirement|requirement text|requirement description|requirement statement|user story"
    "|story|statement|requirements|description|text|details|body",
    "criteria": "acceptance criteria|acceptance criterion|acceptance|fit criterion",
    "rationale": "rationale|justification",
    "type": "issue type|work type|work item type|type",
    "status": "status|state",
    "category": "status category",
    "resolution": "resolution",
    "security": "security level|issue security level|work item security level|security",
    "confidential": "confidential|is confidential|restricted",
    "url": "url|web url",
    "priority": "priority|moscow|prio",
    "stakeholder": "stakeholder|stakeholders|requested by|requester|customer",
    "author": "reporter|creator|author|created by",
    "created": "created|created at|created date|created on|date created|created at utc"
    "|creation date|date",
    "updated": "updated|updated at|last updated|modified|changed date|updated date|updated on"
    "|last modified",
    "updated in utc": "updated at utc",
    "labels": "labels|tags",
    "parent": "parent key|parent work item key|epic link|parent|parent work item|parent id",
    "row id": "issue id|work item id",
    "comment": "comment",
}
_ABOUT_REQUIREMENTS = re.compile(r"\breq(?:uirements?)?\b|user story|story id|acceptance criteri")

KEY = re.compile(r"[A-Za-z]\w*-\d+")
#: These say little alone, so they do not help to find the header.
_MINOR = {"category", "security", "confidential", "url", "updated in utc"}

Row = dict[str, list[str]]
"""A row's cells that are not empty, by their column's meaning. Several columns may share
a meaning.
"""


@dataclass(frozen=True)
class Table:
    meanings: frozenset[str]
    rows: list[Row]
    names_requirements: bool
    """Its header says that these are requirements."""
    width: int
    """How many of its columns have a name, known or not."""
    doubts: Sequence[str] = ()


def find_table(grid: Sequence[Sequence[str]], *, by_one_column: bool = False) -> Table | None:
    """Find the table in a grid of cells. Its header is the early row with the most known column
    names.

    With `by_one_column`, one column such as "Requirement" among unknown ones is enough. A title can
    have the same text, so that column must be in the first of the rows with the most cells.
    """
    headers = [_known_columns(row) for row in grid[:HEADER_ROWS]]
    fit = [
        index
        for index, columns in enumerate(headers)
        if columns.keys() & {"title", "text"}
        and (len(columns.keys() - _MINOR) > 1 or len(grid[index]) == 1)
    ]
    if by_one_column and headers:
        fullest = max(range(len(headers)), key=lambda index: sum(map(bool, grid[index])))
        names = (_normalise_heading(grid[fullest][i]) for i in headers[fullest].get("text", ()))
        fit = [fullest, *fit] if any(map(_ABOUT_REQUIREMENTS.search, names)) else fit
    if not fit:
        return None
    start = max(fit, key=lambda index: len(headers[index]))
    header, columns = grid[start], headers[start]
    body = [row for row in grid[start + 1 :] if row != header]
    named = " | ".join(_normalise_heading(header[i]) for places in columns.values() for i in places)
    guessed, doubts = _guess_key_column(header, columns, body)
    rows = [
        {
            meaning: [cell for i in places if i < len(row) and (cell := row[i].strip())]
            for meaning, places in (columns | guessed).items()
        }
        for row in body
    ]
    names_requirements = bool(_ABOUT_REQUIREMENTS.search(named))
    return Table(
        frozenset(columns | guessed), rows, names_requirements, sum(map(bool, header)), doubts
    )


def _guess_key_column(
    header: Sequence[str], columns: dict[str, list[int]], body: Sequence[Sequence[str]]
) -> tuple[dict[str, list[int]], list[str]]:
    """Look for a column with an unknown heading in which each row has a unique key, such as SHOP-7.

    Returns that column by the meaning that it was given, and doubts that tell the user so.
    """

    def cells(index: int, rows: Sequence[Sequence[str]]) -> list[str]:
        return [row[index].strip() if index < len(row) else "" for row in rows]

    def has_keys(index: int) -> bool:
        found = cells(index, full)
        return len(set(found)) == len(found) and all(KEY.fullmatch(text) for text in found)

    full = [row for row in body if sum(map(bool, row)) > 1]
    ids = (text for i in columns.get("id", ()) for text in cells(i, full))
    if not full or columns.keys() & {"key", "updated in utc"} or any(map(_has_letters, ids)):
        return {}, []
    known = {index for places in columns.values() for index in places}
    if not (found := [i for i in range(len(header)) if i not in known and has_keys(i)]):
        return {}, []
    names = " and ".join(f"{header[index].strip()!r:.40}" for index in found[:3])
    is_jira = _normalise_heading(header[columns.get("title", found)[0]]) == "summary"
    is_own = found == [0] or all(map(REQUIREMENT_ID.fullmatch, cells(found[0], full)))
    if len(found) == 1 and (is_own or is_jira):
        meaning = "key" if is_jira and columns.keys() & {"type", "status", "security"} else "ref"
        return {meaning: found}, [f"took the column {names} for each row's own key"]
    return {}, [f"the keys in {names} were not used; name the key column `ID` or `Issue key`"]


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def cell(row: Row, meaning: str) -> str:
    """Return the row's first value with this meaning, or "" if it has none."""
    return next(iter(row.get(meaning, ())), "")


def _known_columns(header: Sequence[str]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for index, name in enumerate(header):
        places.setdefault(_normalise_heading(name), []).append(index)
    found = {
        meaning: [index for name in names.split("|") for index in places.get(name, ())]
        for meaning, names in _COLUMN_NAMES.items()
    }
    if (
        places.keys() & {"issue type", "work type", "work item type", "security level"}
        and not found["key"]
    ):
        found["key"] = places.get("key", [])
    return {meaning: indexes for meaning, indexes in found.items() if indexes}


def _normalise_heading(name: str) -> str:
    name = re.sub(r"(?i)^\s*custom field \((.*)\)\s*$", r"\1", name[:100])
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID)", " ", name).lower())
    return " ".join(words) or name.strip()
