"""Opening one file and making its drafts. Whatever is wrong with it stays its own problem."""

import logging
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath

from pydantic import ValidationError

from fourfold import Draft, InputError
from fourfold.errors import explain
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
    equipment: ReaderRegistry,
    data: bytes | None = None,
) -> Reading:
    """Raises InputError, with the cause, where the file should have made notes and could not.

    `data` stands in for what is on disk.
    """
    try:
        reading = _read(file, repo, equipment, data)
        return replace(reading, drafts=[_placed(d, file, repo, changed) for d in reading.drafts])
    except InputError:
        raise
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None
    except ValidationError as error:
        raise InputError(explain(error)) from None
    except Exception as error:
        # Parsers meet files that their authors never imagined, and thousands of others are waiting.
        _log.debug("Reading %s failed", file.path, exc_info=True)
        raise InputError(f"its reader failed with {error!r:.200}") from error


def _read(file: FoundFile, repo: str, equipment: ReaderRegistry, data: bytes | None) -> Reading:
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
    elif reason := exclusions.by_content(text, file.listed.attributes):
        return Reading(passed_over=reason)
    source = SourceFile(
        PurePosixPath(file.path),
        text,
        file.line.created,
        file.line.former_paths,
        data=data,
        repo=repo,
        issue_types=equipment.issue_types,
        vault=file.vault,
    )
    return readers.read(source, equipment.readers)


def _placed(draft: Draft, file: FoundFile, repo: str, changed: datetime) -> Draft:
    place: dict[str, object] = {"path": file.path, "source": "file"}
    if draft.kind == "test_result":
        place["at"] = draft.at or file.line.touched  # Each version is a run of its own.
    if draft.tracked:
        # The file is a copy. Its repository and its branch say nothing about the ticket.
        place["changed"] = draft.changed or changed
    else:
        place |= {"repo": repo, "first_path": file.line.first_path, "changed": changed}
        place["original"] = file.line.original
        place["attributes"] = draft.attributes | ({"branch": file.branch} if file.branch else {})
    return Draft.model_validate(dict(draft) | place)
