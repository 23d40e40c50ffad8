"""Finds labelled values such as `Status: accepted`, whether plain, in bold or in a table."""

import re
from dataclasses import dataclass

#: The most lines of a value that starts below its label.
_VALUE_LINES = 12

_LABEL = r"[^\W\d_][\w '\u2019/()-]{1,40}?"
_LEAD = r"[ \t>]*(?:[-*+][ \t]+)?(?:[^\x00-\x7f\w]+[ \t]*)?"
_BOLD = re.compile(
    rf"{_LEAD}(\*\*?|__?)(?P<label>{_LABEL})(?: ?:\1|\1 ?:|\1 [-\u2013]|\1[ \t]*$)(?P<value>.*)"
)
_PLAIN = re.compile(rf"{_LEAD}(?P<label>{_LABEL}) ?[:\uff1a](?!//)(?P<value>.*)")
_TABLE_RULE = re.compile(r"[ \t|:]*-[ \t|:-]*")
_BADGE = re.compile(r"/badge/status-(\w+)-", re.I)
_METADATA = frozenset({"status", "date"})


@dataclass(frozen=True)
class Field:
    label: str
    """As `normalise_label` spells it."""
    value: str
    prominent: bool = False
    """The label is bold or stands alone on its line, so it serves as a heading."""


def normalise_label(label: str) -> str:
    """Return a label as lower-case words, without numbering, markup or punctuation."""
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"['\u2019]|\([^()\n]*\)", "", label.lower())))


def fields_in(text: str) -> list[Field]:
    lines = text.split("\n")
    found = [Field("status", badge) for badge in _BADGE.findall(text)]
    for index, line in enumerate(lines):
        below = lines[index + 1 : index + 1 + _VALUE_LINES]
        if match := _match_label(line):
            value = match["value"].strip()
            prominent = match.re is _BOLD or not value
            first, *others = re.split(r"\s(?:[|·•]\s+)?(?=\*\*[\w ]+(?::\*\*|\*\*:))", value)
            found.append(
                Field(normalise_label(match["label"]), first or _continuation(below), prominent)
            )
            found += fields_in("\n".join(others)) if others else []
        elif "|" in line and not _TABLE_RULE.fullmatch(line):
            found += _table_fields(_cells(line), below)
    return found


def _match_label(line: str) -> re.Match[str] | None:
    return _BOLD.fullmatch(line) or _PLAIN.fullmatch(line)


def _continuation(below: list[str]) -> str:
    value: list[str] = []
    for line in below:
        if (value and not line.strip()) or (_match_label(line) and not line.startswith("  ")):
            break
        if line.strip():
            value.append(line)
    return "\n".join(value)


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]


def _table_fields(cells: list[str], below: list[str]) -> list[Field]:
    """Read a table row: a label beside its value, or a header of labels above one row of values."""
    is_header = len(below) > 1 and _TABLE_RULE.fullmatch(below[0]) and "|" in below[1]
    one_row = len(below) < 3 or "|" not in below[2]
    if is_header and one_row and (len(cells) > 2 or normalise_label(cells[-1]) in _METADATA):
        pairs = zip(cells, _cells(below[1]), strict=False)
        return [Field(normalise_label(label), value) for label, value in pairs]
    return [Field(normalise_label(cells[0]), cells[1])] if len(cells) == 2 else []
