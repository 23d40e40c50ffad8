"""Renders a report for people: as text for a terminal or log, or as a pull request's comment."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

from fourfold.model.changes import Effect, Reason
from fourfold.model.vocabulary import PAST
from fourfold.text.pieces import clip
from fourfold.text.quoting import QUOTE_CHARACTERS
from fourfold.text.reasons import reason_strength
from fourfold.text.trailers import UNDOES
from fourfold_services.check.report import (
    CheckReport,
    ReportedFinding,
    ReportedNote,
    ReportedReason,
)
from fourfold_services.check.suspects import explanation
from fourfold_services.format.markup import break_autolinks, escape_markdown
from fourfold_services.format.wording import count, short_id

#: A CI job finds its earlier comment by this marker.
MARKER = "<!-- fourfold:check -->"
#: GitHub refuses a comment of more than 65,536 characters.
_MAX_BYTES = 60_000
#: A whole quote fits, with its quotation marks.
_LINE_CHARACTERS = QUOTE_CHARACTERS + 2
_NAMED_FILES = 3
_SOURCE = "source"
#: An address with nothing that could end a link or a code span, or lead out of its folder.
_PLAIN_URL = re.compile(r"(?!.*(?:/\.\.|%2e))https?://[\w./%?=&#:~+-]{1,500}", re.ASCII | re.I)
_CAVEAT_LABEL = re.compile(r"^Caveat \(([\d-]+)\): ")
#: People read the warnings, and this many of the other reasons. JSON has them all.
_OTHER_REASONS = 3
#: A quote with no word for a cause is shown from this `explanation`, which takes more than "Fix".
_INSISTENT = 0.5
#: What a diff does to a reason, as the end of a sentence about the diff.
EFFECTS: Mapping[Effect, str] = {
    "removes": "removes what this explains",
    "changes": "changes a value that this explains",
    "reorders": "changes an order that this explains",
    "restores": "brings back what this took out",
    "adopts": "adopts what this rules out",
}


@dataclass(frozen=True, slots=True)
class _Item:
    label: str
    """Fourfold's own words, so that stored text never begins a line."""
    text: str
    details: Sequence[tuple[str, str]]
    url: str | None = None
    """It follows the detail that names the source."""

    def shown(self, safe: Callable[[str], str], address: Callable[[str], str]) -> Iterator[str]:
        for label, content in self.details:
            url = f" {address(self.url)}" if self.url and label == _SOURCE else ""
            yield f"{label}: {safe(content)}{url}"


def text(report: CheckReport) -> str:
    rows = [f"Checked {_range_prefix(report)}{_log_safe(report.range)}: {_summary(report)}"]
    for heading, items in _sections(report):
        rows += ["", heading]
        for item in items:
            rows.append(f"  {item.label}: {_log_safe(item.text)}")
            rows += [f"    {row}" for row in item.shown(_log_safe, _log_safe)]
    return "\n".join([*rows, *_more_rows(report), ""])


def markdown(report: CheckReport) -> str:
    rows = [
        MARKER,
        "## Fourfold",
        "",
        f"Checked {_range_prefix(report)}{_markdown_safe(report.range)}: {_summary(report)}",
    ]
    address = partial(_markdown_address, report.repo)
    for notice in report.notices:
        rows += ["", f"Note: {_markdown_safe(notice)}"]
    for heading, items in _sections(report):
        rows += ["", f"### {heading}", ""]
        for item in items:
            rows.append(f"- **{item.label}**: {_markdown_safe(item.text)}")
            rows += [f"  - {row}" for row in item.shown(_markdown_safe, address)]
    sizes = accumulate(len(row.encode(errors="replace")) + 1 for row in rows)
    kept = [row for row, size in zip(rows, sizes, strict=True) if size <= _MAX_BYTES]
    cut = ["", "The rest is too long for a comment: run `fourfold check`."]
    return "\n".join([*kept, *(cut if len(kept) < len(rows) else _more_rows(report)), ""])


def note_label(note: ReportedNote) -> str:
    content = f"{note.ref} {note.title}" if note.ref and note.ref not in note.title else note.title
    return f"{content} ({note.status})" if note.status in (*PAST, "proposed") else content


def reason_source(reason: Reason) -> str:
    """Say where a quote can be checked, such as `commit 8efea0c` or `src/pool.py:120`."""
    note = reason.note
    if note.kind == "commit" and note.ref:
        return f"commit {note.ref[:7]}"
    if note.path:
        return f"{note.path}:{note.lines[0]}" if note.lines else note.path
    return f"{note.kind.replace('_', ' ')} {note.ref or short_id(note.id)}"


def undo_advice(reason: Reason) -> str:
    return f'add "{UNDOES}: {reason.name}" to the commit message'


def _summary(report: CheckReport) -> str:
    parts = [f"{count(len(report.files), 'changed file')}."]
    if warnings := sum(reason.warning for reason in report.reasons):
        parts.append(f"{count(warnings, 'reason')} undone.")
    if report.findings:
        touched = sum(finding.touched for finding in report.findings)
        found = count(len(report.findings), "open finding")
        parts.append(f"{found}, {touched:,} touched by the change.")
    if not any(_sections(report)):
        parts.append("Nothing that is known bears on the change.")
    return " ".join([*parts, *["The check fails."] * report.failed])


def _sections(report: CheckReport) -> Iterator[tuple[str, list[_Item]]]:
    findings, notes = report.findings, report.notes
    others = [
        r
        for r in report.reasons
        if not (r.warning or r.intended) and (r.judged or _explains(r.quote))
    ]
    sections = {
        "Reasons that the change undoes": [_reason_item(r) for r in report.reasons if r.warning],
        "Reasons undone on purpose": [_reason_item(r) for r in report.reasons if r.intended],
        "Findings that the change touches": [_finding_item(f) for f in findings if f.touched],
        "Findings nearby": [_finding_item(f) for f in findings if not f.touched],
        "Why these lines are as they are": list(map(_reason_item, others[:_OTHER_REASONS])),
        "Decisions": [_note_item(n) for n in notes if n.kind == "decision"],
        "Requirements": [_note_item(n) for n in notes if n.kind == "requirement"],
        "Rules and other caveats": [
            _note_item(n) for n in notes if n.kind not in ("decision", "requirement")
        ],
    }
    return ((heading, items) for heading, items in sections.items() if items)


def _explains(quote: str) -> bool:
    return bool(reason_strength(quote)) or explanation(quote) >= _INSISTENT


def _reason_item(reason: ReportedReason) -> _Item:
    details = [("says", f"“{reason.quote}”"), (_SOURCE, reason_source(reason))]
    if reason.judged:
        verdict = "undone" if reason.warning or reason.intended else "not undone"
        details.append(("LLM judge", f"{verdict}, going by “{reason.judged}”"))
    place = f"{reason.path}:{reason.line}"
    if not reason.warning:
        return _Item("at", place, details, reason.note.url)
    details.append(("if you mean it", undo_advice(reason)))
    return _Item("warning", f"{place} {EFFECTS[reason.effect]}", details, reason.note.url)


def _finding_item(finding: ReportedFinding) -> _Item:
    label = f"{finding.type.replace('_', ' ')} {short_id(finding.id)}{' (fails)' * finding.fails}"
    return _Item(label, finding.sentence, [_files_detail([finding.place.path, *finding.files])])


def _note_item(note: ReportedNote) -> _Item:
    details = [("says", note.passage)] if note.passage and note.status not in PAST else []
    details += [("caveat", _CAVEAT_LABEL.sub(r"\1: ", caveat)) for caveat in note.caveats]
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


def _markdown_address(repo: str | None, url: str) -> str:
    """Link to the repository's own pages. Anyone may have given another address, so it is code."""
    if not _PLAIN_URL.fullmatch(url):
        return _markdown_safe(url)
    is_own = repo and url.lower().startswith(
        (f"https://{repo.lower()}/", f"https://{repo.lower()}?")
    )
    return f"<{url}>" if is_own else f"`{url}`"


def _range_prefix(report: CheckReport) -> str:
    return "" if ".." in report.range else "the changes since "
