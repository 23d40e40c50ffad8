"""Builds the result of a check, independent of its output format."""

import re
from collections.abc import Collection, Iterable
from functools import cache

from pydantic import Field

from fourfold import InputError
from fourfold.memory import MemoryAPI
from fourfold.model.changes import ChangedFile, Reason, RelevantFinding, RelevantNote
from fourfold.model.records import Finding, Record
from fourfold.model.vocabulary import FINDING_TYPES
from fourfold.text.mentions import names_in, read_name
from fourfold_services.check.diff import Diff
from fourfold_services.check.doubtful import SecondOpinion
from fourfold_services.check.guard import Guard
from fourfold_services.git.hunks import Hunk

#: What `--fail-on` and SARIF call a warning that the diff undoes a reason.
UNDONE_REASON = "undone_reason"
#: A changed line with fewer words, such as a heading or a rule, could belong to any note.
_MIN_WORDS = 3
_WORD = re.compile(r"[^\W_]+")


class Location(Record):
    path: str
    line: int


class ReportedFinding(Finding):
    files: tuple[str, ...]
    touched: bool
    """Whether the diff changes one of its notes."""
    fails: bool
    place: Location


class ReportedReason(Reason):
    judged: str | None = None
    """If the LLM judge decided whether it is a warning, the words of the quote that it went by."""


class ReportedNote(RelevantNote):
    place: Location


class CheckReport(Record):
    range: str
    files: tuple[ChangedFile, ...]
    reasons: tuple[ReportedReason, ...]
    """The most pressing first."""
    findings: tuple[ReportedFinding, ...]
    notes: tuple[ReportedNote, ...]
    more: int
    failed: bool
    reasons_fail: bool
    """Whether its warnings make it fail."""
    notices: tuple[str, ...]
    repo: str | None = Field(default=None, exclude=True)
    """Only an address in this repository is made a link."""


def failing_types(given: Iterable[str]) -> frozenset[str]:
    types = (UNDONE_REASON, *FINDING_TYPES)
    names = {n for one in given for n in one.lower().replace("-", "_").replace(",", " ").split()}
    if unknown := names - {*types, "any", "none"}:
        raise InputError(f"--fail-on: {min(unknown)!r} is not one of {', '.join(types)}, any, none")
    return frozenset(types if "any" in names else names - {"none"})


def report(
    memory: MemoryAPI,
    diff: Diff,
    files: list[ChangedFile],
    fail_on: Collection[str],
    limit: int,
    *,
    llm: bool = False,
) -> CheckReport:
    """Check the changed lines and files, and locate each result in the diff.

    With `llm`, the memory's LLM judge decides the doubtful warnings.
    """
    checked = memory.check(files, limit=limit)
    opinion = SecondOpinion(memory)
    guard = Guard(diff.root, opinion if llm else list)
    reasons = [
        ReportedReason(**dict(reason), judged=opinion.quote_for(reason))
        for reason in guard.check_diff(memory, diff)
    ]
    warnings = sum(reason.warning for reason in reasons)
    by_path = {file.path: file for file in files}

    @cache
    def hunks(path: str) -> list[Hunk]:
        return diff.hunks(by_path[path])

    def place(paths: Iterable[str]) -> Location:
        path = min(paths, key=lambda path: by_path[path].deleted)
        return Location(path=path, line=next((_line_of(hunk) for hunk in hunks(path)), 1))

    def reported(concern: RelevantFinding) -> ReportedFinding:
        touched = [
            Location(path=touch.path, line=line)
            for touch in concern.touches
            if (line := _changed_line(hunks(touch.path), touch.part))
        ]
        changed = [
            line for place in touched for hunk in hunks(place.path) for line in _changed(hunk)
        ]
        named = {name for line in changed for name, _ in names_in(line)}
        cites_successor = not named.isdisjoint(map(read_name, concern.successors))
        return ReportedFinding(
            **concern.model_dump(exclude={"touches", "successors"}),
            touched=bool(touched),
            fails=bool(touched) and concern.type in fail_on and not cites_successor,
            place=touched[0] if touched else place(concern.files),
        )

    findings = sorted(map(reported, checked.findings), key=lambda f: (not f.fails, not f.touched))
    reasons_fail = bool(warnings) and UNDONE_REASON in fail_on
    return CheckReport(
        range=diff.name,
        files=tuple(files),
        reasons=tuple(reasons[: max(limit, warnings)]),
        findings=tuple(findings),
        notes=tuple(ReportedNote(**dict(note), place=place(note.files)) for note in checked.notes),
        more=checked.more,
        failed=reasons_fail or any(finding.fails for finding in findings),
        reasons_fail=reasons_fail,
        notices=(*checked.notices, *guard.notices, *opinion.notices),
        repo=guard.repo,
    )


def _changed_line(hunks: list[Hunk], part: str | None) -> int | None:
    """Return the line at which the diff changes a note, or None if it does not.

    `part` is the note's text, or None if the note is the whole file.
    """
    if part is None:
        return _line_of(hunks[0]) if hunks else 1
    whole, own = _words(part), list(map(_words, part.splitlines()))
    for hunk in hunks:
        for line in map(_words, _changed(hunk)):
            # A note may hold only part of a line, such as some cells of a table's row.
            if _within(line, whole) or any(_within(piece, line) for piece in own):
                return _line_of(hunk)
    return None


def _line_of(hunk: Hunk) -> int:
    return max(1, hunk.new - (not hunk.added))


def _changed(hunk: Hunk) -> list[str]:
    return [*hunk.removed, *hunk.added]


def _within(piece: str, text: str) -> bool:
    return len(piece.split()) >= _MIN_WORDS and piece in text


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "
