"""The traceability matrix as a file for a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

from fourfold.model.replies import Brief
from fourfold.retrieval.surveys.coverage import Coverage, Trace
from fourfold_services.format.wording import short_ref

_HEADER = ("Requirement", "Title", "Status", "Decisions", "Code count", "Code", "Incidents", "Gaps")
#: Where a spreadsheet would begin a formula: at the start of a cell, or after what it takes for a
#: separator in another locale. It folds the full-width signs into the plain ones.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")
#: Excel holds 32,767 characters in a cell, and spills the rest into the following rows.
_CELL = 30_000
_SHA = 12


def matrix_csv(coverage: Coverage) -> str:
    file = io.StringIO()
    rows = (map(_inert, _row(coverage.notes, trace)) for trace in coverage.matrix)
    csv.writer(file).writerows([_HEADER, *rows])
    return "\ufeff" + file.getvalue()  # Without the mark, Excel does not read UTF-8.


def _row(notes: dict[str, Brief], trace: Trace) -> Iterable[str]:
    need = notes[trace.requirement] if trace.requirement else None
    has = {"requirement": need, "decision": trace.decisions, "code": trace.code}
    decisions, code, incidents = (
        " | ".join(_name(notes[id]) for id in ids)
        for ids in (trace.decisions, trace.code, trace.incidents)
    )
    named = (need.ref or need.id, need.title, need.status) if need else ("", "", "")
    gaps = ", ".join(f"no {part}" for part, there in has.items() if not there)
    return *named, decisions, str(len(trace.code)), code, incidents, gaps


def _name(note: Brief) -> str:
    ref = short_ref(note, _SHA)
    return f"{ref} {note.title}" if ref and ref not in note.title else note.title


def _inert(cell: str) -> str:
    cell = _FORMULA.sub(r"\1'", cell)
    return cell if len(cell) <= _CELL else cell[:_CELL] + "…"
