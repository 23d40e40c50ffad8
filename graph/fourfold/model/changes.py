"""The files of a change, and what bears on them."""

from fourfold.model.drafts import Line
from fourfold.model.records import Finding, Record
from fourfold.model.replies import Brief

#: A larger change is a vendored tree or a reformatting, which nobody reviews file by file.
MAX_FILES = 5_000


class ChangedFile(Record):
    path: Line
    former: Line | None = None
    """Its name before the change, if that renames it."""
    deleted: bool = False


class RelevantNote(Brief):
    files: tuple[str, ...]
    """The changed files that it bears on, the closest first."""
    reason: str


class TouchedFile(Record):
    path: str
    part: str | None = None
    """The note's words, where the file holds other notes too: the change may have missed them."""


class RelevantFinding(Finding):
    files: tuple[str, ...]
    touches: tuple[TouchedFile, ...]
    successors: tuple[str, ...] = ()
    """For stale code, the refs of the decisions that it should follow instead."""
    """The changed files that hold one of its notes. Empty if it is only nearby."""


class Checked(Record):
    notes: tuple[RelevantNote, ...]
    """Decisions, requirements, rules and whatever has a caveat: the weightiest first."""
    more: int
    """How many the limit left out."""
    findings: tuple[RelevantFinding, ...]
    notices: tuple[str, ...] = ()
