"""What `Memory` answers with."""

from typing import Literal, Self

from fourfold.model.records import Finding, Link, Note, Record, Revision, Version
from fourfold.model.times import Moment
from fourfold.model.vocabulary import DomainName, Status

Outcome = Literal["new", "changed", "unchanged"]


class Brief(Record):
    """A note in a list."""

    id: str
    domain: DomainName
    kind: str
    ref: str | None
    title: str
    status: Status
    at: Moment
    path: str | None
    passage: str
    """The part that matters here; empty when the title says it all."""
    caveats: tuple[str, ...] = ()
    superseded_by: tuple[str, ...] = ()


class Added(Record):
    note: Brief
    outcome: Outcome
    links: tuple[Link, ...]
    """The accepted ones."""
    revisions: tuple[Revision, ...]
    """Of this note, or on its evidence."""
    findings: tuple[Finding, ...]
    doubtful: tuple[Link, ...] = ()
    """Proposed links, for the caller to accept or reject."""
    related: tuple[Brief, ...] = ()
    """The other ends of `links` and `doubtful`."""
    limits: tuple[Brief, ...] = ()
    """Known limits and decisions that a requirement may break, quoted for the caller to judge."""
    notices: tuple[str, ...] = ()


class Recorded(Record):
    ids: list[str]
    new: int
    changed: int
    unchanged: int

    @classmethod
    def of(cls, ids: list[str], outcomes: list[Outcome]) -> Self:
        new, changed = outcomes.count("new"), outcomes.count("changed")
        return cls(ids=ids, new=new, changed=changed, unchanged=len(ids) - new - changed)


class Answer(Record):
    notes: tuple[Brief, ...]
    """Best first."""
    links: tuple[Link, ...] = ()
    findings: tuple[Finding, ...] = ()
    notices: tuple[str, ...] = ()


class Pack(Record):
    text: str
    notes: tuple[Brief, ...]
    notices: tuple[str, ...] = ()


class Detail(Note):
    """A note in full."""

    history: tuple[Version, ...]
    """Its earlier versions, oldest first."""
    revisions: tuple[Revision, ...]
    links: tuple[Link, ...]
    findings: tuple[Finding, ...]


class Queue(Record):
    stage: str
    waiting: int
    failed: int
    error: str | None


class Health(Record):
    project: str
    model: str | None
    """The model that made the project's vectors."""
    notes: dict[str, dict[str, int]]
    """By domain and kind."""
    links: dict[str, int]
    """By state."""
    findings: dict[str, int]
    """By state."""
    jobs: tuple[Queue, ...]


class Tuning(Record):
    verdicts: int
    """On links that the local judge had made or proposed."""
    needed: int
    threshold_before: float
    threshold_after: float
    right_before: int
    right_after: int
    """Each verdict is scored by a threshold that was fitted without it."""
    applied: bool
