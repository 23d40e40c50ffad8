"""The interface of a file reader: what it is given, and what it returns."""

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

#: Terminal colour codes, which get pasted along with a log.
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True)
class SourceFile:
    """A file for a reader to read."""

    path: PurePosixPath
    """Relative to the root of the repository."""
    text: str
    """Its decoded content, with Unix line ends. Empty for an exported file that is not text."""
    created: datetime
    """When it was first committed."""
    former_paths: tuple[str, ...] = ()
    data: bytes = b""
    """Its bytes, as they are on disk."""
    repo: str | None = None
    issue_types: IssueTypes = field(default_factory=dict)
    vault: Mapping[str, str] | None = None
    """If it is in an Obsidian vault: the path of each page there, by its lower-case link name."""

    @property
    def first_path(self) -> PurePosixPath:
        return PurePosixPath(self.former_paths[0]) if self.former_paths else self.path


@dataclass(frozen=True)
class Reading:
    """What a reader made of one file. Ingest adds the repository, the path and the time to each
    draft.
    """

    drafts: Sequence[Draft] = ()
    passed_over: str = ""
    """Why there are no drafts. The report groups files by this text, so it must not name
    the file.
    """
    doubts: Sequence[str] = ()
    """Warnings for the user about what could not be read, or had to be guessed."""
    declined: Sequence[str] = ()
    """The refs of the file's tickets that were skipped because of their type."""
    measure: Coverage | Ownership | None = None
    """The coverage or the owners that the file states for source files."""


@dataclass(frozen=True)
class Reader:
    """Reads one type of file. A reader's module declares one as `READER`."""

    stage: str
    """What the progress bar calls these files, such as "documents"."""
    accepts: Callable[[PurePosixPath], bool]
    """Whether a file at this path may be of the reader's type."""
    read: Callable[[SourceFile], Reading]
    """Makes the drafts. It returns an empty `Reading` to pass the file on to the next reader, and
    raises InputError if the file is of its type but invalid.
    """
    exported: bool = False
    """Programs write these files, so they may be large, binary or marked as generated."""


def decode(data: bytes) -> str:
    """Return a file's text with Unix line ends, so that a checkout on Windows makes the same notes.

    The text of a binary file contains a NUL character.

    Raises:
        InputError: The file is text in an unsupported encoding.
    """
    try:
        text = decode_text(data).text
    except InputError:
        if b"\0" not in data:
            raise
        text = "\0"
    return _COLOUR.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
