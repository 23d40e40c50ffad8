"""The input and results of `Memory.check` and `Memory.rulings`, and the guard's reasons."""

from typing import Literal

from pydantic import Field

from fourfold.model.drafts import Line
from fourfold.model.records import Finding, Record
from fourfold.model.replies import Brief

#: A larger change is a vendored tree or a reformatting, which nobody reviews file by file.
MAX_FILES = 5_000
#: The most hunks, and lines of each, that are compared with the rules.
MAX_CHANGED_CODE, MAX_CODE_LINES = 200, 40


class ChangedFile(Record):
    path: Line
    former: Line | None = None
    """Its path before the change, if it was renamed."""
    deleted: bool = False


class RelevantNote(Brief):
    files: tuple[str, ...]
    """The changed files that it concerns, the most closely related first."""
    reason: str


class TouchedFile(Record):
    path: str
    part: str | None = None
    """The note's text, if the file holds other notes too. The change may not have touched this
    part."""


class RelevantFinding(Finding):
    files: tuple[str, ...]
    touches: tuple[TouchedFile, ...]
    """The changed files that hold one of its notes. Empty if it is only nearby."""
    successors: tuple[str, ...] = ()
    """For stale code, the refs of the decisions that it should follow instead."""


Effect = Literal["removes", "changes", "reorders", "restores", "adopts"]


class ChangedCode(Record):
    """One hunk of a diff."""

    path: Line
    added: tuple[Line, ...] = Field((), max_length=MAX_CODE_LINES)
    new: tuple[Line, ...] = ()
    """The names in `added` that the file did not have."""
    removed: tuple[Line, ...] = Field((), max_length=MAX_CODE_LINES)
    gone: tuple[Line, ...] = ()
    """The names in `removed` that the file no longer has."""


class Ruling(Record):
    """A note that speaks against a hunk."""

    change: int
    """The hunk's index."""
    effect: Effect
    note: Brief
    is_sure: bool
    """False for a request that was closed with no reason given, perhaps only for a newer one."""


class Reason(Record):
    """Why some lines are as they are, at a place where a diff changes them."""

    path: str
    line: int
    """In the changed file. For lines that are removed, where they were."""
    quote: str
    """At most 600 characters."""
    note: Brief
    """The source of the quote."""
    warning: bool
    """Whether the diff undoes what the quote explains."""
    effect: Effect
    """What the diff does: it removes lines, changes a value, reorders lines, restores what was
    taken out, or adopts what was ruled out."""
    name: str = ""
    """What to write after `Undoes:` in a commit's message, to undo this reason on purpose."""
    intended: bool = False
    """Whether a commit of the diff has done so."""


class Checked(Record):
    notes: tuple[RelevantNote, ...]
    """Decisions, requirements, rules and notes with a caveat, the most relevant first."""
    more: int
    """How many more notes the limit left out."""
    findings: tuple[RelevantFinding, ...]
    notices: tuple[str, ...] = ()
