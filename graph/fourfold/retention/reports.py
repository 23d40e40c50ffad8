"""What `Memory` answers with when it uses, dreams or purges."""

from typing import Literal

from fourfold.model.records import NoteStage, Record
from fourfold.model.times import Moment
from fourfold.model.vocabulary import DomainName

Action = Literal["merged", "superseded", "promoted", "active", "stale", "review", "archived"]


class RetentionStatus(Record):
    """How far a note is from being forgotten, by the clock."""

    id: str
    domain: DomainName
    kind: str
    title: str
    private: bool
    stage: NoteStage
    score: float | None
    """None for a note that does not fade."""
    uses: int
    """Those that were reported."""
    idle_since: Moment


class DreamStep(Record):
    action: Action
    note: str
    title: str
    reason: str
    kept: str | None = None
    """The note that it was merged into, or superseded by."""


class Dispute(Record):
    """Two notes that a dream leaves to a person."""

    notes: tuple[str, str]
    titles: tuple[str, str]
    reason: str


class Dream(Record):
    id: str | None = None
    """What undoes it. None if nothing was written."""
    steps: tuple[DreamStep, ...] = ()
    queued: tuple[Dispute, ...] = ()


class Purge(Record):
    applied: bool
    erased: tuple[str, ...]
    """The notes that were named, their duplicates, and the raw texts that held their words."""
    absent: tuple[str, ...]
    """Ids that name no note here. They get a tombstone all the same."""
    removed: dict[str, int]
    """How many versions, links, revisions, findings, quotes, deliveries and cached replies."""
    still_in: tuple[str, ...]
    """Other notes that say the same in their own right. Purge them too, if they must go."""
    beyond_reach: tuple[str, ...]
