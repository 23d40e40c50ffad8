"""The header of a table of requirements, and its rows by what their columns mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

#: A title, a date and a legend may stand above the header.
HEADER_ROWS = 25

#: Within a meaning, the better name comes first.
_NAMES = {
    "key": "issue key",
    "id": "requirement id|req id|requirement no|req no|requirement number|story id|user story id"
    "|key|id|uid|identifier|ref|reference|no|nr|number|#|work item id",
    "title": "summary|title|requirement title|requirement name|story title|name|feature",
    "text": "requirement|requirement text|requirement description|requirement statement|user story"
    "|story|statement|requirements|description|text|details|body",
    "criteria": "acceptance criteria|acceptance criterion|acceptance|fit criterion",
    "rationale": "rationale|justification",
    "type": "issue type|work type|work item type|type",
    "status": "status|state",
    "resolution": "resolution",
    "priority": "priority|moscow|prio",
    "stakeholder": "stakeholder|stakeholders|requested by|requester|customer",
    "author": "reporter|creator|author|created by",
    "created": "created|created at|created date|created on|date created|date",
    "updated": "updated|updated at|last updated|modified|changed date",
    "labels": "labels|tags",
    "parent": "parent key|epic link|parent|parent id",
    "row id": "issue id",
    "comment": "comment",
}
_ABOUT_REQUIREMENTS = re.compile(r"\breq(?:uirements?)?\b|user story|story id|acceptance criteri")

Row = dict[str, list[str]]
"""The cells that are not empty, by meaning. A column's name may be repeated."""


@dataclass(frozen=True)
class Table:
    meanings: frozenset[str]
    rows: list[Row]
    self_evident: bool
    """Its header says that these are requirements."""
    width: int
    """How many of its columns have a name, known or not."""


def table_in(grid: Sequence[Sequence[str]], *, by_one_column: bool = False) -> Table | None:
    """Of the first rows, the header is the one that names the most columns.

    With `by_one_column`, one such as "Requirement" will do among others that are not known. A
    title can read the same, so it has to stand in the first of the fullest rows.
    """
    headers = [_columns(row) for row in grid[:HEADER_ROWS]]
    fit = [
        index
        for index, columns in enumerate(headers)
        if columns.keys() & {"title", "text"} and (len(columns) > 1 or len(grid[index]) == 1)
    ]
    if by_one_column and headers:
        fullest = max(range(len(headers)), key=lambda index: sum(map(bool, grid[index])))
        names = (_spelled(grid[fullest][i]) for i in headers[fullest].get("text", ()))
        fit = [fullest, *fit] if any(map(_ABOUT_REQUIREMENTS.search, names)) else fit
    if not fit:
        return None
    start = max(fit, key=lambda index: len(headers[index]))
    header, columns = grid[start], headers[start]
    rows = [
        {
            meaning: [cell for i in places if i < len(row) and (cell := row[i].strip())]
            for meaning, places in columns.items()
        }
        for row in grid[start + 1 :]
        if row != header
    ]
    named = " | ".join(_spelled(header[i]) for places in columns.values() for i in places)
    self_evident = bool(_ABOUT_REQUIREMENTS.search(named))
    return Table(frozenset(columns), rows, self_evident, sum(map(bool, header)))


def cell(row: Row, meaning: str) -> str:
    return next(iter(row.get(meaning, ())), "")


def _columns(header: Sequence[str]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for index, name in enumerate(header):
        places.setdefault(_spelled(name), []).append(index)
    found = {
        meaning: [index for name in names.split("|") for index in places.get(name, ())]
        for meaning, names in _NAMES.items()
    }
    if "issue type" in places and not found["key"]:
        found["key"] = places.get("key", [])
    return {meaning: indexes for meaning, indexes in found.items() if indexes}


def _spelled(name: str) -> str:
    name = re.sub(r"(?i)^\s*custom field \((.*)\)\s*$", r"\1", name[:100])
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID)", " ", name).lower())
    return " ".join(words) or name.strip()
