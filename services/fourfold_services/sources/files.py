"""What a file reader is given, and what it gives back."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath

from fourfold.errors import InputError
from fourfold.model.drafts import Draft
from fourfold.text.encodings import decode_text
from fourfold_services.config.sources import IssueTypes
from fourfold_services.sources.measures import Coverage, Ownership

#: Pasted from a terminal, along with a log.
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True)
class SourceFile:
    path: PurePosixPath
    """From the root of the repository."""
    text: str
    created: datetime
    """When it was first committed."""
    former_paths: tuple[str, ...] = ()
    data: bytes = b""
    """As it is on disk. `text` is empty if these bytes are not text."""
    repo: str | None = None
    issue_types: IssueTypes = field(default_factory=dict)
    vault: Mapping[str, str] | None = None
    """If it lies in an Obsidian vault: the path of each page there, by its lower-case name."""


@dataclass(frozen=True)
class Reading:
    """The notes in one file. The caller adds the repository, the path and the version's time."""

    drafts: Sequence[Draft] = ()
    passed_over: str = ""
    """Why there are none, in words that suit a whole group of files."""
    doubts: Sequence[str] = ()
    """What had to be guessed, for the user to check."""
    declined: Sequence[str] = ()
    """The refs of the tickets in it whose type is skipped."""
    measure: Coverage | Ownership | None = None


@dataclass(frozen=True)
class Reader:
    stage: str
    """What a progress bar calls these files."""
    accepts: Callable[[PurePosixPath], bool]
    read: Callable[[SourceFile], Reading]
    exported: bool = False
    """Programs write these files, so they may be large, binary or signed as generated."""


def decode(data: bytes) -> str:
    """Text with Unix line ends, so that a checkout on Windows makes the same notes."""
    try:
        text = decode_text(data).text
    except InputError:
        if b"\0" not in data:
            raise
        text = "\0"  # Callers tell a binary file by this character.
    return _COLOUR.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
