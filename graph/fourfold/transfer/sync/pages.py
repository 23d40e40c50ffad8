"""Reads and writes shared records as pages of JSON Lines.

Each line is independent, so git may merge pages line by line.
"""

import json
from collections import defaultdict
from collections.abc import Mapping

from fourfold.errors import InputError
from fourfold.model.drafts import MAX_DEPTH
from fourfold.model.visibility import Visibility
from fourfold.text.secrets import mask_value
from fourfold.transfer.exports.format import Header, TombstoneLine
from fourfold.transfer.lines import at_line
from fourfold.transfer.sync.format import LifecycleRecord, VerdictRecord, VersionRecord
from fourfold.transfer.sync.pool import SharedRecord, SharedRecords
from fourfold.writing.validation import stored_size

#: A page has format 2 only if it holds a restriction, which a release that reads format 1 would not
#: honour.
FORMAT = 2
#: Two hex digits give 256 pages: a small change rewrites little, and a large project still has few
#: git objects.
_PAGE_DIGITS = 2
_RECORDS: dict[str, type[SharedRecord]] = {
    "version": VersionRecord,
    "life": LifecycleRecord,
    "verdict": VerdictRecord,
    "tombstone": TombstoneLine,
    "restriction": Visibility,
}
_NAMES = {model: name for name, model in _RECORDS.items()}


def read(pages: Mapping[str, str]) -> SharedRecords:
    """Validate and mask all the pages, before anything is stored."""
    pool = SharedRecords()
    for name, page in sorted(pages.items()):
        for number, line in enumerate(page.split("\n"), 1):
            with at_line(name, number):
                if line.strip() and (record := _parse_record(line)):
                    pool.add(record)
    return pool


def write(pool: SharedRecords) -> dict[str, str]:
    lines: dict[str, list[str]] = defaultdict(list)
    formats: dict[str, int] = {}
    for id, record in pool.records():
        fields = {"record": _NAMES[type(record)], **record.model_dump(mode="json")}
        lines[id[:_PAGE_DIGITS]].append(json.dumps(fields, ensure_ascii=False))
        if isinstance(record, Visibility):
            formats[id[:_PAGE_DIGITS]] = FORMAT
    headers = {n: json.dumps({"record": "header", "format": formats.get(n, 1)}) for n in lines}
    return {name: "\n".join([headers[name], *sorted(lines[name]), ""]) for name in sorted(lines)}


def _parse_record(line: str) -> SharedRecord | None:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        raise InputError("not JSON") from None
    name = fields.get("record") if isinstance(fields, dict) else None
    if name == "header":
        Header.model_validate(fields).check_format(FORMAT)
        return None
    if not isinstance(name, str) or name not in _RECORDS:
        raise InputError(f"record: use one of header, {', '.join(_RECORDS)}")
    stored_size(name, fields, MAX_DEPTH + 2)
    if fields.get("private"):
        raise InputError("a private note cannot be shared")
    record = _RECORDS[name].model_validate(fields)
    if isinstance(record, Visibility):
        return record  # It holds no text, and masking would mistake its `key` for a secret.
    plain = record.model_dump(mode="json")
    return record if (masked := mask_value(plain)) == plain else record.model_validate(masked)
