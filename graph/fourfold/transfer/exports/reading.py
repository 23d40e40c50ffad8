"""Reads and validates a whole export or file of drafts, before anything is stored."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from fourfold.errors import InputError
from fourfold.linking.judges.tuning import check_state
from fourfold.model.drafts import MAX_DEPTH, Draft
from fourfold.model.records import Finding, Link, Revision
from fourfold.model.vocabulary import ASIDE_KINDS
from fourfold.schema.domains import DOMAINS
from fourfold.transfer.exports.format import (
    FORMAT,
    Export,
    Header,
    NoteLine,
    StateLine,
    TombstoneLine,
    VersionLine,
)
from fourfold.transfer.lines import at_line, json_lines
from fourfold.writing.validation import ValidDraft, stored_size, validate_draft

_RECORDS: dict[str, tuple[type[BaseModel], str]] = {
    "note": (NoteLine, "notes"),
    "version": (VersionLine, "versions"),
    "link": (Link, "links"),
    "revision": (Revision, "revisions"),
    "finding": (Finding, "findings"),
    "state": (StateLine, "state"),
    "tombstone": (TombstoneLine, "tombstones"),
}


def read(file: Path) -> list[ValidDraft] | Export:
    drafts: list[ValidDraft] = []
    export: Export | None = None
    for number, fields in json_lines(file):
        with at_line(file, number):
            if export:
                _add_record(export, fields)
            elif "record" not in fields:
                drafts.append(
                    validate_draft(
                        Draft.model_validate({k: v for k, v in fields.items() if v is not None})
                    )
                )
            elif fields["record"] == "header" and not drafts:
                export = Export(Header.model_validate(fields).check_format(FORMAT))
            else:
                raise InputError("an export must begin with its header record")
    if export and (gap := _find_gap(export)):
        raise InputError(f"{file}: {gap}; the export is damaged or cut short")
    return export or drafts


def export_of(records: Iterator[dict[str, Any]]) -> Export:
    """Build an `Export` from the records that `exporting.export` yields."""
    export = Export(Header.model_validate(next(records)))
    for fields in records:
        _add_record(export, fields)
    return export


def _add_record(export: Export, fields: dict[str, Any]) -> None:
    record = fields.get("record")
    if record == "end":
        export.ended = True
        return
    if not isinstance(record, str) or record not in _RECORDS:
        raise InputError(f"record: use one of {', '.join(_RECORDS)}, end")
    stored_size(record, fields, MAX_DEPTH + 1)
    model, collection = _RECORDS[record]
    parsed = model.model_validate(fields)
    if record not in ("note", "state", "tombstone"):
        plain, masker = parsed.model_dump(mode="json"), export.masker
        masked = (
            masker.mask_note(plain["note"], plain)
            if record == "version"
            else masker.mask_record(plain)
        )
        parsed = model.model_validate(masked)
    if (
        isinstance(parsed, NoteLine)
        and parsed.kind not in DOMAINS[parsed.domain].kinds + ASIDE_KINDS
    ):
        raise InputError(f"kind: {parsed.kind!r:.60} is not a kind of {parsed.domain}")
    if isinstance(parsed, StateLine):
        check_state(parsed.key, parsed.value)
    getattr(export, collection).append(parsed)


def _find_gap(export: Export) -> str | None:
    if not export.ended:
        return "there is no end record"
    versions = {(line.note, line.version) for line in export.versions}
    for note in export.notes:
        if not note.editions or any((note.id, e.version) not in versions for e in note.editions):
            return f"note {note.id} lacks a version record"
        if note.private and not note.author:
            return f"private note {note.id} has no author"
    cited = {end for link in export.links for end in link.ends}
    cited |= {id for r in export.revisions for id in (r.note, *r.evidence)}
    cited |= {id for f in export.findings for id in (f.note, *f.against)}
    missing = cited - {note.id for note in export.notes}
    return f"note {min(missing)} is referred to, but has no record" if missing else None
