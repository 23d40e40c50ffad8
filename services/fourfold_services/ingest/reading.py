"""Opening one file and making its drafts. Whatever is wrong with it stays its own problem."""

import logging
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath

from pydantic import ValidationError

from fourfold import Draft, InputError
from fourfold.errors import explain
from fourfold_services.ingest.survey import Found
from fourfold_services.sources import exclusions, readers
from fourfold_services.sources.files import Reading, SourceFile, decode

_log = logging.getLogger(__name__)


def read(file: Found, repo: str, changed: datetime) -> Reading:
    """Raises InputError, with the cause, where the file should have made notes and could not."""
    try:
        reading = _read(file)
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


def _read(file: Found) -> Reading:
    with file.listed.location.open("rb") as stream:
        data = stream.read(exclusions.MAX_BYTES + 1)
    if len(data) > exclusions.MAX_BYTES:
        return Reading(passed_over=exclusions.OVERSIZED)
    text = decode(data)
    if reason := exclusions.by_content(text, file.listed.attributes):
        return Reading(passed_over=reason)
    line = file.line
    return readers.read(SourceFile(PurePosixPath(file.path), text, line.created, line.former_paths))


def _placed(draft: Draft, file: Found, repo: str, changed: datetime) -> Draft:
    place = {
        "repo": repo,
        "path": file.path,
        "first_path": file.line.first_path,
        "changed": changed,
        "source": "file",
        "attributes": draft.attributes | ({"branch": file.branch} if file.branch else {}),
    }
    return Draft.model_validate(dict(draft) | place)
