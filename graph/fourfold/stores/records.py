"""The values that are passed to a store and returned by it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from fourfold.errors import InputError
from fourfold.model.entries import Entry, Passage
from fourfold.model.records import Finding, Link, Version
from fourfold.model.vocabulary import DomainName

Vectors = NDArray[np.float32]

#: Lucene's constants for BM25. Every search by words uses them, so that all rank alike.
BM25_K1, BM25_B = 1.2, 0.75

#: Pass this as a limit to read everything.
ALL = 10**9

#: The project that holds the state of the store as a whole. No setting can name a project that
#: begins with a space, so no token reaches this one.
STORE_PROJECT = " service"
#: A key of that project's state. A migration sets it when the stored data needs `upgrades`.
UPGRADE_PENDING = "upgrade pending"

#: `embed` is followed by `link`. `index` only embeds. `refine` asks the LLM judge.
#: `deliver` reads what a webhook sent: its jobs name deliveries, not notes.
Stage = Literal["embed", "index", "link", "refine", "deliver"]
STAGES: tuple[Stage, ...] = get_args(Stage)


class StaleError(Exception):
    """Something that a change depends on has changed. Nothing was written: read again and retry."""


class PurgedError(InputError):
    """A change would write a note that has a tombstone. Nothing was written."""

    def __init__(self, id: str) -> None:
        super().__init__(f"note {id} was purged from this project, and cannot be stored again")


@dataclass(frozen=True, slots=True)
class Job:
    """One stage of background work on one note."""

    note: str
    stage: Stage


@dataclass(frozen=True, slots=True)
class Lease:
    """A claim on jobs, which expires after some seconds."""

    holder: str
    seconds: float


@dataclass(frozen=True, slots=True)
class Stamped:
    """A stored note, with the counter that detects concurrent changes to it."""

    entry: Entry
    stamp: int
    """Grows by one with each commit that writes or touches the note. An absent note's is 0."""


@dataclass(frozen=True, slots=True)
class NoteWrite:
    entry: Entry
    keys: frozenset[str]
    """Replaces the keys under which `lookup` finds the note."""
    versions: Sequence[Version] = ()
    """The versions to add."""
    passages: Sequence[Passage] = ()
    """Added, or replaced by id. A replaced one keeps its vector; `vector` here is not read."""


@dataclass(slots=True)
class Change:
    """One transaction: all of it is written, durably, or none."""

    # Conditions. If one does not hold, `commit` raises StaleError.
    stamps: dict[str, int] = field(default_factory=dict)
    expected_state: dict[str, str | None] = field(default_factory=dict)
    lease: Lease | None = None
    held: Sequence[Job] = ()
    """Jobs whose last holder must be `lease.holder`. Their leases are renewed."""

    repeatable: bool = False
    """The change only finishes queued jobs, which would be redone if a power cut undid it."""

    notes: list[NoteWrite] = field(default_factory=list)
    touched: set[str] = field(default_factory=set)
    """Notes whose stamp grows, although they are not written."""
    word_counts: dict[tuple[DomainName, str], int] = field(default_factory=dict)
    """Added to the count of each (domain, term)."""
    clear_vectors: bool = False
    """Forget the project's vectors, and queue an `index` job for each of its notes."""
    vectors: dict[tuple[str, str], bytes] = field(default_factory=dict)
    """By (note, passage id)."""
    dropped_links: list[Link] = field(default_factory=list)
    """Removed by key before `links` are written, unless the stored one has higher authority."""
    links: list[Link] = field(default_factory=list)
    """Added, or replaced by key unless the stored one has higher authority. Both ends exist."""
    dropped_findings: list[str] = field(default_factory=list)
    """Removed by id before `findings` are written, whatever their authority."""
    findings: list[Finding] = field(default_factory=list)
    """Added, or replaced by id unless the stored one has higher authority. Its notes exist."""
    state: dict[str, str | None] = field(default_factory=dict)
    """None removes a key."""

    finished: Sequence[Job] = ()
    """Removed, before `queued` and `claimed` are added."""
    queued: Sequence[Job] = ()
    """Added as new, for anyone to take. This voids a lease or an error on the same job."""
    claimed: Sequence[Job] = ()
    """The same, but already under `lease`."""

    erased: dict[str, datetime] = field(default_factory=dict)
    """Notes to erase last of all, with their parts, links, findings and jobs.

    Each id gets a tombstone of that time unless it has one. The project's zero word counts and
    withdrawn passages are erased too, since they may contain the same words.
    """
    may_return: frozenset[str] = frozenset()
    """The ids in `erased` that get no tombstone."""

    @property
    def tombstones(self) -> dict[str, datetime]:
        return {id: at for id, at in self.erased.items() if id not in self.may_return}


@dataclass(frozen=True, slots=True)
class Filter:
    """Limits a search before its best results are chosen, so that other notes cannot crowd it."""

    domain: DomainName
    kinds: tuple[str, ...] = ()
    """If this is empty, every kind passes."""
    after: datetime | None = None
    before: datetime | None = None
    """Inclusive bounds on the `at` of the latest version."""
    ids: frozenset[str] | None = None


@dataclass(frozen=True, slots=True)
class Backlog:
    stage: Stage
    waiting: int
    """All jobs of the stage, the leased and failed ones included."""
    failed: int
    error: str | None
    """The error of the oldest failed job."""


@dataclass(frozen=True, slots=True)
class IntegrityReport:
    """The faults in a store's tables and indexes, which only the store itself can see."""

    damaged: Sequence[str] = ()
    """Corruption that the database reports. If there is any, nothing else was checked."""
    dangling: Sequence[str] = ()
    """Links with an end that is no note of the project."""
    misindexed: Sequence[str] = ()
    """Notes with a passage that the indexes do not have as it is stored."""
    leftovers: int = 0
    """Parts of notes that are gone."""
