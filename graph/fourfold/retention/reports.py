"""The results that `Memory` returns for using notes, dreaming and purging."""

from typing import Literal

from fourfold.model.records import NoteStage, Record
from fourfold.model.times import Moment
from fourfold.model.vocabulary import DomainName

Action = Literal["merged", "superseded", "promoted", "active", "stale", "review", "archived"]


class RetentionStatus(Record):
    """How close a note is to being forgotten, at the time of asking."""

    id: str
    domain: DomainName
    kind: str
    title: str
    private: bool
    stage: NoteStage
    score: float | None
    """None for a note that does not fade."""
    uses: int
    """The number of uses that were reported."""
    idle_since: Moment


class DreamStep(Record):
    action: Action
    note: str
    title: str
    reason: str
    kept: str | None = None
    """The note that it was merged into, or superseded by."""


class Dispute(Record):
    """Two notes that a dream could not decide between, and queued for a person."""

    notes: tuple[str, str]
    titles: tuple[str, str]
    reason: str


class Dream(Record):
    id: str | None = None
    """The id with which to undo the dream. None if nothing was written."""
    steps: tuple[DreamStep, ...] = ()
    queued: tuple[Dispute, ...] = ()


class Purge(Record):
    applied: bool
    erased: tuple[str, ...]
    """The notes that were named, their duplicates, and the raw texts that held their words."""
    absent: tuple[str, ...]
    """Ids that name no note here. They get a tombstone all the same."""
    removed: dict[str, int]
    """The numbers of versions, links, revisions, findings, quotes, deliveries and cached replies.
    """
    still_in: tuple[str, ...]
    """Independent notes that contain the same text. Purge them too if it must go."""
    beyond_reach: tuple[str, ...]
