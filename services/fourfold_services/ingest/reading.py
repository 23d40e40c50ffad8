"""Opens one file and makes its drafts. A failure affects only that file."""

import logging
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath

from pydantic import ValidationError

from fourfold import Draft, InputError
from fourfold.errors import explain
from fourfold_services.ingest.line_numbers import LineFinder, with_source_lines
from fourfold_services.ingest.reader_registry import ReaderRegistry
from fourfold_services.ingest.survey import FoundFile
from fourfold_services.sources import exclusions, readers
from fourfold_services.sources.files import Reading, SourceFile, decode

_log = logging.getLogger(__name__)

_ZIP = b"PK\x03\x04"


def read(
    file: FoundFile,
    repo: str,
    changed: datetime,
    registry: ReaderRegistry,
    data: bytes | None = None,
) -> Reading:
    """Return the drafts of a file, with their repository, path and time filled in.

    If `data` is given, it is read in place of what is on disk.

    Raises:
        InputError: The file should have made notes and could not. The message gives the cause.
    """
    try:
        reading = _read(file, repo, registry, data)
        return replace(
            reading, drafts=[_with_origin(d, file, repo, changed) for d in reading.drafts]
        )
    except InputError:
        raise
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None
    except ValidationError as error:
        raise InputError(explain(error)) from None
    except Exception as error:
        # A parser can fail in any way on an odd file, and the other files must still be read.
        _log.debug("Reading %s failed", file.path, exc_info=True)
        raise InputError(f"its reader failed with {error!r:.200}") from error


def _read(file: FoundFile, repo: str, registry: ReaderRegistry, data: bytes | None) -> Reading:
    exported = file.reader.exported
    limit = exclusions.MAX_EXPORT_BYTES if exported else exclusions.MAX_BYTES
    if data is None and file.listed.location.stat().st_size > limit:
        return Reading(
            passed_over=exclusions.OVERSIZED_EXPORT if exported else exclusions.OVERSIZED
        )
    data = file.listed.location.read_bytes() if data is None else data
    text = "" if exported and data.startswith(_ZIP) else decode(data)
    if exported:
        text = "" if "\0" in text[:1_000] else text.replace("\0", "")
    elif reason := exclusions.reason_by_content(text, file.listed.attributes):
        return Reading(passed_over=reason)
    source = SourceFile(
        PurePosixPath(file.path),
        text,
        file.history.created,
        file.history.former_paths,
        data=data,
        repo=repo,
        issue_types=registry.issue_types,
        vault=file.vault,
    )
    reading, lines = readers.read(source, registry.readers), LineFinder(text)
    drafts = [d if d.tracked or not text else with_source_lines(d, lines) for d in reading.drafts]
    return replace(reading, drafts=drafts)


def _with_origin(draft: Draft, file: FoundFile, repo: str, changed: datetime) -> Draft:
    origin: dict[str, object] = {"path": file.path, "source": "file"}
    if draft.kind == "test_result":
        # Each version of a report is a separate test run.
        origin["at"] = draft.at or file.history.touched
    if draft.tracked:
        # The file only holds a copy of the ticket, so its repository and branch do not apply.
        origin["changed"] = draft.changed or changed
    else:
        origin |= {"repo": repo, "first_path": file.history.first_path, "changed": changed}
        origin["original"] = file.history.original
        origin["attributes"] = draft.attributes | ({"branch": file.branch} if file.branch else {})
    return Draft.model_validate(dict(draft) | origin)
