"""Reading a file that a test has written."""

from datetime import UTC, datetime
from pathlib import PurePosixPath

from fourfold.model.drafts import Draft
from fourfold_services.sources import readers
from fourfold_services.sources.files import Reading, SourceFile, decode

COMMITTED = datetime(2024, 9, 1, tzinfo=UTC)
BODY = """
## Context

Orders are lost when the warehouse is slow.

## Decision

Orders go through a queue.

## Consequences

One more service to run.
"""


def record(head: str = "## Status\n\nAccepted", title: str = "Queue orders") -> str:
    return f"# {title}\n\n{head}\n{BODY}"


def reading(text: str | bytes, path: str = "notes/0007-queue.md") -> Reading:
    data = text.encode() if isinstance(text, str) else text
    return readers.read(SourceFile(PurePosixPath(path), decode(data), COMMITTED, data=data))


def draft(text: str | bytes, path: str = "notes/0007-queue.md") -> Draft:
    (only,) = reading(text, path).drafts
    return only
