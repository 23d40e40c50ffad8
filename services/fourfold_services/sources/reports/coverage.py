"""Reads Cobertura and LCOV reports, as one note for the run and a coverage figure for each file."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath

from fourfold.errors import InputError
from fourfold.model.drafts import Draft
from fourfold_services.sources.files import Reader, Reading, SourceFile
from fourfold_services.sources.measures import Coverage
from fourfold_services.sources.reports import xml_reports

Lines = dict[str, bool]
"""Whether each line of a file was run, by its number."""

_DIGITS = 4
_LCOV_RECORD = re.compile(r"^[ \t]*(SF|DA):(.*)", re.M)


def accepts(path: PurePosixPath) -> bool:
    return xml_reports.accepts(path) or _is_lcov(path)


def read(file: SourceFile) -> Reading:
    return _read_lcov(file) if _is_lcov(file.path) else _read_cobertura(file)


def _is_lcov(path: PurePosixPath) -> bool:
    name = path.name.lower()
    return name.endswith((".info", ".lcov")) or name in ("lcov", "lcov.dat", "coverage.dat")


def _read_lcov(file: SourceFile) -> Reading:
    files: dict[str, Lines] = {}
    lines: Lines = {}
    for record in _LCOV_RECORD.finditer(file.text):
        if record[1] == "SF":
            lines = files.setdefault(record[2].strip(), {})
        else:
            number, hits = f"{record[2]},".split(",")[:2]
            lines[number] = _number(hits, f"DA:{record[2]}") > 0 or lines.get(number, False)
    return (
        _coverage_reading(files, {}, (), None)
        if files
        else Reading(passed_over="not an LCOV report")
    )


def _read_cobertura(file: SourceFile) -> Reading:
    root = xml_reports.root_of(file, "coverage")
    # Clover's reports have the same root.
    if root is None or root.find("project") is not None:
        return Reading(passed_over=xml_reports.OTHER_XML)
    files: dict[str, Lines] = defaultdict(dict)
    rates = {}
    for element in root.iterfind(".//class[@filename]"):
        name = element.attrib["filename"]
        # Inner classes share a file, and methods repeat their class's lines.
        for line in element.iter("line"):
            number, ran = line.get("number", ""), _number(line.get("hits", "0"), name) > 0
            files[name][number] = ran or files[name].get(number, False)
        if element.find("lines") is None and (rate := element.get("line-rate")):
            rates[name] = min(1.0, max(0.0, _number(rate, name)))
    roots = tuple(source.text.strip() for source in root.iter("source") if source.text)
    at, doubts = xml_reports.earliest_time([root.get("timestamp", "")])
    return replace(_coverage_reading(files, rates, roots, at), doubts=doubts)


def _number(text: str, place: str) -> float:
    try:
        # Some tools write a rate with the decimal comma of their locale.
        return float(text.replace(",", "."))
    except ValueError:
        raise InputError(f"{place!r:.80}: {text!r:.20} is not a number") from None


def _coverage_reading(
    files: Mapping[str, Lines],
    rates: Mapping[str, float],
    roots: tuple[str, ...],
    at: datetime | None,
) -> Reading:
    shares = {**rates, **{n: sum(ran.values()) / len(ran) for n, ran in files.items() if ran}}
    if not shares:
        return Reading(passed_over="a coverage report with no lines")
    lines = [ran for each in files.values() for ran in each.values()]
    total = sum(lines) / len(lines) if lines else sum(shares.values()) / len(shares)
    title = (
        f"Test coverage: {total:.1%} of the lines in {len(shares)} file{'s' * (len(shares) > 1)}"
    )
    draft = Draft(
        domain="code",
        kind="test_result",
        title=title,
        content=title + (f". Tests ran {sum(lines)} of {len(lines)} lines." if lines else "."),
        at=at,
        attributes={"coverage": round(total, _DIGITS)},
    )
    rounded = {name: round(share, _DIGITS) for name, share in shares.items()}
    return Reading([draft], measure=Coverage(shares=rounded, roots=roots, at=at))


READER = Reader("reports", accepts, read, exported=True)
