"""The input and result of `Memory.backgrounds`: what is stored about a checkout's commits and
files."""

from typing import Literal

from pydantic import Field

from fourfold.model.drafts import Line
from fourfold.model.records import Finding, Link, Record
from fourfold.model.replies import Brief

#: More than any line's history or any diff that is checked has.
MAX_SOURCES = 1_000
MAX_ABOUT = 2_000


class Source(Record):
    """A commit, a file or a comment that the caller has read in its checkout."""

    kind: Literal["commit", "file", "comment"]
    name: Line
    """A full sha, a path, or the name by which `Undoes:` calls a comment."""
    about: str = Field("", max_length=MAX_ABOUT)
    """The code that the caller wants explained. It guides what is quoted."""
    settings: tuple[Line, ...] = Field((), max_length=10)
    """Names of the setting that this code is, by which incidents are found."""


class Background(Record):
    id: str
    """The id of its note, or the one that it is likely to get."""
    state: Literal["stored", "unknown", "perhaps_purged", "withheld"]
    """`withheld`: its note is purged, suppressed or outside the caller's token, so its words must
    not be shown. `perhaps_purged`: a file has no note, and may have lost it under another path."""
    note: Brief | None = None
    """Without a passage."""
    undone: bool = False
    """Whether a merged change has said that it means to undo it."""
    related: tuple[Brief, ...] = ()
    """The requests, incidents and decisions behind it, nearest first."""
    incidents: tuple[Brief, ...] = ()
    """Those that changed or blamed one of the source's settings."""
    links: tuple[Link, ...] = ()
    findings: tuple[Finding, ...] = ()
