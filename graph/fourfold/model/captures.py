"""What an agent captures, and the subjects that notes are about."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from fourfold.model.drafts import MAX_CONTENT, Draft, Line
from fourfold.model.records import Finding, Record, Revision, Version
from fourfold.model.replies import Brief
from fourfold.model.vocabulary import DomainName

CaptureScope = Literal["task", "repository", "project", "personal"]
"""The scope of a captured note, which decides whose context packs include it."""
SubjectType = Literal["person", "team", "service"]

#: The `source` of a captured note.
CAPTURE = "capture"
#: The tag of every note that a hook captured.
OVERHEARD_TAG = "overheard"


def stated_by(note: Draft | Version) -> Literal["person", "agent"]:
    """Return who stated a note: a person did if it says so, or if it was typed as a command."""
    by = note.attributes.get("by") or ("person" if note.source == "cli" else "agent")
    return "person" if by == "person" else "agent"


class Atom(BaseModel):
    """One self-contained statement, taken from a raw text."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    content: str = Field(max_length=MAX_CONTENT)
    kind: Line | None = None
    """The default is `fact`, or `correction` if `corrects` is given."""
    domain: DomainName | None = None
    """The default is the domain of its kind, or of the note that it corrects, or else `code`."""
    title: Line | None = None
    paths: tuple[Line, ...] = ()
    subjects: tuple[Line, ...] = Field(default=(), max_length=20)
    """Names or ids. A new name becomes a subject."""
    tags: tuple[Line, ...] = ()
    corrects: Line | None = None
    resolves: Line | None = None
    """The blocker that this statement resolves."""
    pinned: bool = False
    strength: float | None = Field(default=None, ge=1, le=2)
    suggested: bool = False
    """True for a guess. It is stored as a suggestion, which searches skip until its author keeps
    it."""


class Captured(Record):
    """The result of `Memory.capture`."""

    trace: str | None = None
    """The id of the raw text; None if no note was new to the memory."""
    notes: tuple[Brief, ...]
    revisions: tuple[Revision, ...] = ()
    findings: tuple[Finding, ...] = ()
    notices: tuple[str, ...] = ()


class Subject(Record):
    """A person, team or service that notes can be about."""

    id: str
    name: str
    type: SubjectType | None = None
    aliases: tuple[str, ...] = ()
