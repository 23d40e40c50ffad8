"""What a store must do. `tests/library/stores/test_contract.py` holds every store to it.

A store keeps records and finds candidates. It neither scores nor folds: the library does, so that
every store gives the same answers. Every method is thread-safe, takes a few round trips however
many ids it is given, and reports a failure of the database as a `StoreError`.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, Protocol, get_args

import numpy as np
from numpy.typing import NDArray

from fourfold.errors import InputError
from fourfold.model.entries import Entry, Passage
from fourfold.model.records import Finding, Link, Version
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import DomainName, FindingType, LinkType

Vectors = NDArray[np.float32]

#: As the limit of a read, this is none.
ALL = 10**9

#: Holds what belongs to the store as a whole. No setting can name a project that begins with a
#: space, so no token reaches this one.
STORE_PROJECT = " service"
#: A key of that project's state. A migration sets it when the stored data needs `upgrades`.
UPGRADE_PENDING = "upgrade pending"

#: `embed` is followed by `link`. `index` only embeds. `refine` asks the LLM judge.
#: `deliver` reads what a webhook sent: its jobs name deliveries, not notes.
Stage = Literal["embed", "index", "link", "refine", "deliver"]
STAGES: tuple[Stage, ...] = get_args(Stage)


class StaleError(Exception):
    """A change rested on something that has since changed. Nothing was written: read again."""


class PurgedError(InputError):
    """A change would write a note that has a tombstone. Nothing was written."""

    def __init__(self, id: str) -> None:
        super().__init__(f"note {id} was purged from this project, and cannot be stored again")


@dataclass(frozen=True, slots=True)
class Job:
    note: str
    stage: Stage


@dataclass(frozen=True, slots=True)
class Lease:
    holder: str
    seconds: float


@dataclass(frozen=True, slots=True)
class Stamped:
    entry: Entry
    stamp: int
    """Grows by one with each commit that writes or touches the note. An absent note's is 0."""


@dataclass(frozen=True, slots=True)
class NoteWrite:
    entry: Entry
    keys: frozenset[str]
    """Replaces the keys under which `lookup` finds the note."""
    versions: Sequence[Version] = ()
    """New ones."""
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
    """It only does queued jobs, so if a power cut took it back they would be done again."""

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
    """Last of all, these notes go with all their parts, links, findings and jobs, and each id gets
    a tombstone of that time unless it has one. The project's counts of zero and its withdrawn
    passages, which no read returns, go too: they may hold the same words."""
    may_return: frozenset[str] = frozenset()
    """Those of `erased` that get no tombstone."""

    @property
    def tombstones(self) -> dict[str, datetime]:
        return {id: at for id, at in self.erased.items() if id not in self.may_return}


@dataclass(frozen=True, slots=True)
class Filter:
    """Narrows candidates before the nearest are chosen, so that nothing is starved."""

    domain: DomainName
    kinds: tuple[str, ...] = ()
    """Empty is any."""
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
    """That of the oldest failed job."""


@dataclass(frozen=True, slots=True)
class IntegrityReport:
    """What is wrong beneath the records, where only the store can see."""

    damaged: Sequence[str] = ()
    """What the database says of itself. If there is any, nothing else was looked at."""
    dangling: Sequence[str] = ()
    """Links with an end that is no note of the project."""
    misindexed: Sequence[str] = ()
    """Notes with a passage that the indexes do not have as it is stored."""
    leftovers: int = 0
    """Parts of notes that are gone."""


class Store(Protocol):
    def commit(self, project: str, change: Change) -> None:
        """Raises PurgedError rather than write a note that has a tombstone."""

    def journal(self, project: str, since: int | None) -> list[tuple[int, str]]:
        """The `journal.footprint` of each recent commit that has one, under a rising number: from
        that number on, or else only the last. A line is seen no sooner than its commit."""

    def tombstones(self, project: str) -> dict[str, datetime]:
        """When each erased note was erased."""

    def scrub(self) -> list[str]:
        """Overwrite what is left on disk of erased notes, and say what could not be."""

    def entries(self, project: str, ids: Collection[str]) -> dict[str, Stamped]:
        """Unknown ids are left out, here and in every other read."""

    def versions(
        self, project: str, wanted: Collection[tuple[str, int]]
    ) -> dict[tuple[str, int], Version]:
        """By (note, version number)."""

    def passages(self, project: str, ids: Collection[str], scope: Scope | None) -> list[Passage]:
        """Those that `scope.covers`, or all of them; ordered by note, position and id."""

    def ids(self, project: str, prefix: str = "", limit: int | None = None) -> list[str]:
        """In order of id, whoever owns them."""

    def newest(self, scope: Scope, where: Filter, limit: int) -> list[str]:
        """Notes in scope by the `at` of their latest version, newest first; then by id."""

    def lookup(self, scope: Scope, keys: Collection[str], limit: int) -> dict[str, list[str]]:
        """Up to `limit` notes in scope for each key that has any: by `at`, then by first arrival,
        latest first. Arrival within one commit is the order of `Change.notes`."""

    def nearest(self, scope: Scope, where: Filter, vectors: Vectors, k: int) -> list[list[str]]:
        """For each row, the k notes in scope with the closest covered passage, closest first."""

    def matching(
        self, scope: Scope, where: Filter, queries: Sequence[Sequence[str]], k: int
    ) -> list[list[str]]:
        """For each list of terms, k notes in scope with a covered passage that holds any of them.
        Rarer terms, and more of them, come first. A term is text, never an operator."""

    def word_counts(
        self, project: str, terms: Collection[str]
    ) -> dict[tuple[DomainName, str], int]:
        """The sums of `Change.word_counts` that are above zero."""

    def links(self, project: str, ids: Collection[str]) -> list[Link]:
        """Every link at these notes, in any state, ordered by key."""

    def walk(
        self,
        scope: Scope,
        starts: Collection[str],
        types: Collection[LinkType],
        depth: int,
        fanout: int,
    ) -> list[Link]:
        """The links within `depth` hops, either way, ordered by key.

        Each note that is reached in fewer than `depth` hops gives, for each type and direction,
        its first `fanout` links: by confidence, highest first, then by `since`, latest first, then
        by the other end's id. A link that is rejected, later than `scope.as_of`, or whose other
        end is another's private note or outside `scope.domains`, does not count.
        """

    def findings(self, project: str, ids: Collection[str] | None) -> list[Finding]:
        """Those about or against these notes, or all; in any state; ordered by id."""

    def open_findings(self, project: str, type: FindingType) -> list[Finding]:
        """Ordered by id."""

    def all_links(self, project: str) -> Iterator[Link]:
        """Ordered by key."""

    def state(self, project: str, prefix: str) -> dict[str, str]:
        """The project's small named values whose key starts with `prefix`."""

    def take(
        self,
        project: str,
        stage: Stage,
        lease: Lease,
        limit: int,
        notes: Collection[str] | None = None,
    ) -> list[str]:
        """Lease the oldest jobs that are free, expired on the store's clock, or already the
        holder's. Returns their notes, oldest job first."""

    def release(
        self,
        project: str,
        holder: str,
        jobs: Collection[Job],
        error: str | None = None,
        delay: float = 0,
    ) -> None:
        """Give up those of the jobs that are the holder's. Nobody can take them for `delay`
        seconds. With an error they count as failed, until they are finished or queued anew."""

    def backlog(self, project: str, scope: Scope | None = None) -> list[Backlog]:
        """One row for each stage that has jobs, ordered by stage.

        With a scope, only the jobs of notes in it and in its domains. A delivery may be of any
        domain, so it counts only for a scope that has them all.
        """

    def census(self, scope: Scope) -> Mapping[tuple[DomainName, str], int]:
        """How many notes of each (domain, kind) are in scope, and in its domains."""

    def link_census(self, scope: Scope) -> Mapping[str, int]:
        """How many links of each state have both ends in scope, and in its domains."""

    def projects(self) -> list[str]:
        """All that have been written to."""

    def snapshot(self, project: str) -> AbstractContextManager["Store"]:
        """For reading the project as of one moment. Its writers may have to wait meanwhile."""

    def arrivals(self, project: str) -> list[str]:
        """Every note, in order of first arrival."""

    def queued(self, project: str) -> dict[Job, float]:
        """Every job, oldest first, with the seconds for which nobody can take it."""

    def vocabulary(self, project: str) -> dict[tuple[DomainName, str], int]:
        """Every sum of `Change.word_counts` that is not zero."""

    def misfiled(self, project: str, keys: Mapping[str, frozenset[str]]) -> list[str]:
        """Those of these notes whose keys are not these."""

    def check_integrity(self, project: str) -> IntegrityReport: ...

    def mend(self, project: str, findings: Collection[str]) -> None:
        """Repair all that `check_integrity` reports but damage, and remove these findings."""

    def close(self) -> None: ...
