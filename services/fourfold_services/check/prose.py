"""Renders a report for people: as text for a terminal or log, or as a pull request's comment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from fourfold.model.vocabulary import PAST
from fourfold.text.pieces import clip
from fourfold_services.check.report import CheckReport, ReportedFinding, ReportedNote
from fourfold_services.format.markup import break_autolinks, escape_markdown
from fourfold_services.format.wording import count, short_id

#: A CI job finds its earlier comment by this marker.
MARKER = "<!-- fourfold:check -->"
#: GitHub refuses a comment of more than 65,536 characters.
_MAX_BYTES = 60_000
_LINE_CHARACTERS = 400
_NAMED_FILES = 3


@dataclass(frozen=True, slots=True)
class _Item:
    label: str
    """Fourfold's own words, so that stored text never begins a line."""
    text: str
    details: Sequence[tuple[str, str]]


def text(report: CheckReport) -> str:
    rows = [f"Checked {_range_prefix(report)}{_log_safe(report.range)}: {_summary(report)}"]
    for heading, items in _sections(report):
        rows += ["", heading]
        for item in items:
            rows.append(f"  {item.label}: {_log_safe(item.text)}")
            rows += [f"    {label}: {_log_safe(content)}" for label, content in item.details]
    return "\n".join([*rows, *_more_rows(report), ""])


def markdown(report: CheckReport) -> str:
    rows = [
        MARKER,
        "## Fourfold",
        "",
        f"Checked {_range_prefix(report)}{_markdown_safe(report.range)}: {_summary(report)}",
    ]
    for notice in report.notices:
        rows += ["", f"Note: {_markdown_safe(notice)}"]
    for heading, items in _sections(report):
        rows += ["", f"### {heading}", ""]
        for item in items:
            rows.append(f"- **{item.label}**: {_markdown_safe(item.text)}")
            rows += [f"  - {label}: {_markdown_safe(content)}" for label, content in item.details]
    sizes = accumulate(len(row.encode(errors="replace")) + 1 for row in rows)
    kept = [row for row, size in zip(rows, sizes, strict=True) if size <= _MAX_BYTES]
    cut = ["", "The rest is too long for a comment: run `fourfold check`."]
    return "\n".join([*kept, *(cut if len(kept) < len(rows) else _more_rows(report)), ""])


def note_label(note: ReportedNote) -> str:
    content = f"{note.ref} {note.title}" if note.ref and note.ref not in note.title else note.title
    return f"{content} ({note.status})" if note.status in (*PAST, "proposed") else content


def _summary(report: CheckReport) -> str:
    changed = f"{count(len(report.files), 'changed file')}."
    if not report.findings:
        return changed if report.notes else f"{changed} Nothing that is known bears on the change."
    touched = sum(finding.touched for finding in report.findings)
    found = f"{count(len(report.findings), 'open finding')}, {touched:,} touched by the change."
    return f"{changed} {found}{' The check fails.' if report.failed else ''}"


def _sections(report: CheckReport) -> Iterator[tuple[str, list[_Item]]]:
    findings, notes = report.findings, report.notes
    sections = {
        "Findings that the change touches": [_finding_item(f) for f in findings if f.touched],
        "Findings nearby": [_finding_item(f) for f in findings if not f.touched],
        "Decisions": [_note_item(n) for n in notes if n.kind == "decision"],
        "Requirements": [_note_item(n) for n in notes if n.kind == "requirement"],
        "Rules and other caveats": [
            _note_item(n) for n in notes if n.kind not in ("decision", "requirement")
        ],
    }
    return ((heading, items) for heading, items in sections.items() if items)


def _finding_item(finding: ReportedFinding) -> _Item:
    label = f"{finding.type.replace('_', ' ')} {short_id(finding.id)}{' (fails)' * finding.fails}"
    return _Item(label, finding.sentence, [_files_detail([finding.place.path, *finding.files])])


def _note_item(note: ReportedNote) -> _Item:
    details = [("says", note.passage)] if note.passage and note.status not in PAST else []
    details += [("caveat", caveat) for caveat in note.caveats]
    details += [("why", note.reason), _files_detail(note.files)]
    return _Item(f"{note.kind} {short_id(note.id)}", note_label(note), details)


def _files_detail(paths: Sequence[str]) -> tuple[str, str]:
    paths = list(dict.fromkeys(paths))
    more = f" and {len(paths) - _NAMED_FILES:,} more" if len(paths) > _NAMED_FILES else ""
    return "files", ", ".join(paths[:_NAMED_FILES]) + more


def _more_rows(report: CheckReport) -> list[str]:
    return ["", f"And {report.more:,} more: raise --limit to see them."] if report.more else []


def _log_safe(content: str) -> str:
    """Clip a text to one line and break up `##`, since CI runners obey `##[command]` in a log."""
    return clip(content, _LINE_CHARACTERS).replace("##", "# #")


def _markdown_safe(content: str) -> str:
    return escape_markdown(break_autolinks(clip(content, _LINE_CHARACTERS)))


def _range_prefix(report: CheckReport) -> str:
    return "" if ".." in report.range else "the changes since "
