"""The traceability matrix as a file for a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

from fourfold.model.replies import Brief
from fourfold.retrieval.surveys.coverage import Coverage, Trace
from fourfold_services.format.wording import short_ref

_HEADER = (
    *("Requirement", "Title", "Status", "Decisions", "Code count", "Code", "Incidents", "Gaps"),
    "Least sure link",
)
#: Where a spreadsheet would begin a formula: at the start of a cell, or after what it takes for a
#: separator in another locale. It treats the full-width signs as the plain ones.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")
#: Excel holds 32,767 characters in a cell, and spills the rest into the following rows.
_MAX_CELL_LENGTH = 30_000
_SHA_DIGITS = 12


def matrix_csv(coverage: Coverage) -> str:
    file = io.StringIO()
    rows = (map(_safe_cell, _row(coverage.notes, trace)) for trace in coverage.matrix)
    csv.writer(file).writerows([_HEADER, *rows])
    return "\ufeff" + file.getvalue()  # Without a byte order mark, Excel does not read UTF-8.


def _row(notes: dict[str, Brief], trace: Trace) -> Iterable[str]:
    requirement = notes[trace.requirement] if trace.requirement else None
    has = {"requirement": requirement, "decision": trace.decisions, "code": trace.code}
    decisions, code, incidents = (
        " | ".join(_label(notes[id]) for id in ids)
        for ids in (trace.decisions, trace.code, trace.incidents)
    )
    named = (
        (requirement.ref or requirement.id, requirement.title, requirement.status)
        if requirement
        else ("", "", "")
    )
    gaps = ", ".join(f"no {part}" for part, there in has.items() if not there)
    counted = [link.confidence for id, link in trace.links.items() if id not in trace.stale]
    least_sure = f"{min(counted):.0%}" if counted else ""
    return *named, decisions, str(len(trace.code)), code, incidents, gaps, least_sure


def _label(note: Brief) -> str:
    ref = short_ref(note, _SHA_DIGITS)
    return f"{ref} {note.title}" if ref and ref not in note.title else note.title


def _safe_cell(cell: str) -> str:
    """Quote anything that a spreadsheet would run as a formula, and cut the cell to length."""
    cell = _FORMULA.sub(r"\1'", cell)
    return cell if len(cell) <= _MAX_CELL_LENGTH else cell[:_MAX_CELL_LENGTH] + "…"
