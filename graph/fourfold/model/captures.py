"""What an agent captures, and the subjects that notes are about."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from fourfold.model.drafts import MAX_CONTENT, Line
from fourfold.model.records import Finding, Link, Record, Revision
from fourfold.model.replies import Brief
from fourfold.model.vocabulary import DomainName

CaptureScope = Literal["task", "repository", "project", "personal"]
"""The scope of a captured note: where it is offered unasked."""
SubjectType = Literal["person", "team", "service"]

#: The `source` of what was captured.
CAPTURE = "capture"


class Atom(BaseModel):
    """One self-contained statement out of a raw text."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    content: str = Field(max_length=MAX_CONTENT)
    kind: Line | None = None
    """By default a fact; with `corrects`, a correction."""
    domain: DomainName | None = None
    """By default that of its kind, or of the note that it corrects; else code."""
    title: Line | None = None
    paths: tuple[Line, ...] = ()
    subjects: tuple[Line, ...] = Field(default=(), max_length=20)
    """Names or ids. A new name becomes a subject."""
    tags: tuple[Line, ...] = ()
    corrects: Line | None = None
    resolves: Line | None = None
    """The blocker that this ends."""
    pinned: bool = False
    strength: float | None = Field(default=None, ge=1, le=2)
    suggested: bool = False
    """Only a guess: it waits for its author's review, outside recall."""


class Captured(Record):
    trace: str | None = None
    """The id of the raw text; None if no note was new to the memory."""
    notes: tuple[Brief, ...]
    revisions: tuple[Revision, ...] = ()
    findings: tuple[Finding, ...] = ()
    doubtful: tuple[Link, ...] = ()
    related: tuple[Brief, ...] = ()
    """The other ends of `doubtful`."""
    notices: tuple[str, ...] = ()


class Subject(Record):
    id: str
    name: str
    type: SubjectType | None = None
    aliases: tuple[str, ...] = ()
