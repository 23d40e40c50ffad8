"""Reading a file of JSON Lines, all of it, before anything is stored."""

import io
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from fourfold.domains import DOMAINS
from fourfold.errors import InputError, explain
from fourfold.judges.tuning import check_state
from fourfold.model.drafts import MAX_DEPTH, Draft
from fourfold.model.records import Finding, Link, Revision
from fourfold.model.vocabulary import ASIDE_KINDS
from fourfold.text.secrets import mask_value
from fourfold.transfer.format import (
    FORMAT,
    Export,
    Header,
    NoteLine,
    StateLine,
    TombstoneLine,
    VersionLine,
)
from fourfold.writing.admission import Admitted, admit, stored_size

#: Twice the largest note, with every character escaped.
MAX_RECORD = 32_000_000
#: The export of over a million notes. All of a file is held in memory while it is checked.
MAX_FILE = 8_000_000_000

_RECORDS: dict[str, tuple[type[BaseModel], str]] = {
    "note": (NoteLine, "notes"),
    "version": (VersionLine, "versions"),
    "link": (Link, "links"),
    "revision": (Revision, "revisions"),
    "finding": (Finding, "findings"),
    "state": (StateLine, "state"),
    "tombstone": (TombstoneLine, "tombstones"),
}


def read(file: Path) -> list[Admitted] | Export:
    drafts: list[Admitted] = []
    export: Export | None = None
    for number, fields in json_lines(file):
        try:
            if export:
                _add_record(export, fields)
            elif "record" not in fields:
                drafts.append(
                    admit(Draft.model_validate({k: v for k, v in fields.items() if v is not None}))
                )
            elif fields["record"] == "header" and not drafts:
                export = Export(_header(fields))
            else:
                raise InputError("an export must begin with its header record")
        except (ValidationError, InputError) as error:
            cause = explain(error) if isinstance(error, ValidationError) else error
            raise InputError(f"{file}, line {number}: {cause}") from None
    if export and (gap := _incomplete(export)):
        raise InputError(f"{file}: {gap}; the export is damaged or cut short")
    return export or drafts


def _texts(file: Path) -> Iterator[tuple[int, str]]:
    """A line at a time, so that a file which is no JSON Lines is refused before it is all read."""
    number = size = 0
    too_large = InputError(f"{file}: over {MAX_FILE:,} bytes; split it, or restore a backup")
    try:
        with file.open("rb") as data:
            if os.fstat(data.fileno()).st_size > MAX_FILE:
                raise too_large
            text = io.TextIOWrapper(data, json.detect_encoding(data.peek(4)[:4]))
            while line := text.readline(MAX_RECORD + 1):
                number, size = number + 1, size + len(line)
                if size > MAX_FILE:  # A pipe does not tell its size beforehand.
                    raise too_large
                yield number, line.removesuffix("\n")
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    except UnicodeError as error:
        number += 1 + getattr(error, "object", b"").count(b"\n", 0, getattr(error, "start", 0))
        raise InputError(f"{file}, line {number}: not UTF-8; save the file as UTF-8") from None


def json_lines(file: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    begun = False
    for number, line in _texts(file):
        if not begun and line.lstrip().startswith("["):
            raise InputError(f"{file}: a JSON array; give one object a line, as `jq -c '.[]'` does")
        if len(line) > MAX_RECORD:
            raise InputError(f"{file}, line {number}: longer than {MAX_RECORD:,} characters")
        begun = begun or bool(line.strip())
        if not line.strip(" \t\x1a"):
            continue
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = (
                f"{error.msg} at column {error.colno}"
                if isinstance(error, json.JSONDecodeError)
                else "too deep or too long"
            )
            raise InputError(
                f"{file}, line {number}: not JSON ({cause}); give one object a line"
            ) from None
        if not isinstance(fields, dict):
            raise InputError(f"{file}, line {number}: not a JSON object; give one object a line")
        yield number, fields


def _header(fields: dict[str, Any]) -> Header:
    header = Header.model_validate(fields)
    if header.format > FORMAT:
        raise InputError(f"format {header.format} comes from a newer Fourfold; upgrade to read it")
    return header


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
        parsed = model.model_validate(mask_value(parsed.model_dump(mode="json")))
    if (
        isinstance(parsed, NoteLine)
        and parsed.kind not in DOMAINS[parsed.domain].kinds + ASIDE_KINDS
    ):
        raise InputError(f"kind: {parsed.kind!r:.60} is not a kind of {parsed.domain}")
    if isinstance(parsed, StateLine):
        check_state(parsed.key, parsed.value)
    getattr(export, collection).append(parsed)


def _incomplete(export: Export) -> str | None:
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
