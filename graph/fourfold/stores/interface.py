"""The protocols that a store implements, one for each role. `Store` is all of them together.

A store keeps records and finds candidates. Scoring notes and applying their revisions is left to
the library, so that every store gives the same answers. Every method is thread-safe, takes a few
round trips however many ids it is given, leaves out ids that it does not know, and raises
`StoreError` if the database fails. `tests/library/stores/test_contract.py` tests every store.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Protocol

from fourfold.model.entries import Passage
from fourfold.model.records import Finding, Link, Version
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import DomainName, FindingType, LinkType
from fourfold.stores.records import (
    Backlog,
    Change,
    Filter,
    IntegrityReport,
    Job,
    Lease,
    Stage,
    Stamped,
    Vectors,
)


class NoteStore(Protocol):
    """Reads notes by id."""

    def entries(self, project: str, ids: Collection[str]) -> dict[str, Stamped]:
        """Read notes as they are stored.

        Args:
            project: The project's name.
            ids: The notes' ids.

        Returns:
            Each note's entry and stamp, by id.
        """

    def versions(
        self, project: str, wanted: Collection[tuple[str, int]]
    ) -> dict[tuple[str, int], Version]:
        """Read particular versions of notes.

        Args:
            project: The project's name.
            wanted: Pairs of a note id and a version number.

        Returns:
            The versions, by those pairs.
        """

    def passages(self, project: str, ids: Collection[str], scope: Scope | None) -> list[Passage]:
        """Read the passages that notes are searched by.

        Args:
            project: The project's name.
            ids: The notes' ids.
            scope: Only passages that hold at this scope's time. None reads all of them.

        Returns:
            The passages, ordered by note, position and id.
        """

    def ids(self, project: str, prefix: str = "", limit: int | None = None) -> list[str]:
        """List note ids, whoever owns the notes.

        Args:
            project: The project's name.
            prefix: Only ids that start with this.
            limit: The most ids to return.

        Returns:
            The ids, in order.
        """

    def tombstones(self, project: str) -> dict[str, datetime]:
        """List the notes that were erased for good.

        Args:
            project: The project's name.

        Returns:
            When each was erased, by id.
        """

    def count_notes(self, scope: Scope) -> Mapping[tuple[DomainName, str], int]:
        """Count the notes that are in a scope and in its domains.

        Args:
            scope: The project, the viewer and the time.

        Returns:
            The count for each (domain, kind).
        """


class LinkStore(Protocol):
    """Reads links and findings."""

    def links(self, project: str, ids: Collection[str]) -> list[Link]:
        """Read every link that starts or ends at these notes, in any state.

        Args:
            project: The project's name.
            ids: The notes' ids.

        Returns:
            The links, ordered by key.
        """

    def walk(
        self, scope: Scope, starts: Collection[str], types: Collection[LinkType], fanout: int
    ) -> list[Link]:
        """Read the best links of some notes, in both directions. This is one hop of a traversal.

        A link is skipped if it is rejected or later than `scope.as_of`, or if its other end is
        someone else's private note or is outside `scope.domains`.

        Args:
            scope: The project, the viewer and the time.
            starts: The notes' ids.
            types: Only links of these types.
            fanout: The most links for each note, type and direction. They are chosen by highest
                confidence, then by latest `since`, then by the other end's id.

        Returns:
            The links, ordered by key.
        """

    def all_links(self, project: str) -> Iterator[Link]:
        """Read every link of a project.

        Args:
            project: The project's name.

        Returns:
            The links, ordered by key.
        """

    def doubtful_links(self, project: str) -> list[Link]:
        """Read the proposed links whose notes no accepted link joins, and all proposed conflicts.

        Args:
            project: The project's name.

        Returns:
            The links, ordered by key.
        """

    def count_links(self, scope: Scope) -> Mapping[str, int]:
        """Count the links whose two ends are in a scope and in its domains.

        Args:
            scope: The project, the viewer and the time.

        Returns:
            The count for each link state.
        """

    def findings(self, project: str, ids: Collection[str] | None) -> list[Finding]:
        """Read findings, in any state.

        Args:
            project: The project's name.
            ids: Only findings about or against these notes. None reads all of them.

        Returns:
            The findings, ordered by id.
        """

    def open_findings(self, project: str, type: FindingType) -> list[Finding]:
        """Read the findings that are open.

        Args:
            project: The project's name.
            type: Only findings of this type.

        Returns:
            The findings, ordered by id.
        """


class SearchStore(Protocol):
    """Finds candidate notes by time, key, vector or words."""

    def newest(self, scope: Scope, where: Filter, limit: int) -> list[str]:
        """Find the newest notes, by the `at` of their latest version.

        Args:
            scope: The project, the viewer and the time.
            where: Which notes to consider.
            limit: The most ids to return.

        Returns:
            Their ids, newest first and then by id.
        """

    def lookup(self, scope: Scope, keys: Collection[str], limit: int) -> dict[str, list[str]]:
        """Find notes by the keys that `NoteWrite.keys` gave them.

        Args:
            scope: The project, the viewer and the time.
            keys: The keys to look up.
            limit: The most ids for each key.

        Returns:
            The ids for each key that has any, latest first by `at` and then by when the note was
            first stored. Within one commit, that is the order of `Change.notes`.
        """

    def nearest(self, scope: Scope, where: Filter, vectors: Vectors, k: int) -> list[list[str]]:
        """Find the notes whose passages are closest to some vectors.

        Args:
            scope: The project, the viewer and the time.
            where: Which notes to consider.
            vectors: One query in each row.
            k: The most notes for each query.

        Returns:
            For each query, note ids, closest first.
        """

    def matching(
        self, scope: Scope, where: Filter, queries: Sequence[Sequence[str]], k: int
    ) -> list[list[str]]:
        """Find the notes whose passages contain any of some terms.

        Args:
            scope: The project, the viewer and the time.
            where: Which notes to consider.
            queries: The terms of each query. A term is plain text, never an operator.
            k: The most notes for each query.

        Returns:
            For each query, note ids. Notes with rarer terms, and with more of them, come first.
        """

    def word_counts(
        self, project: str, terms: Collection[str]
    ) -> dict[tuple[DomainName, str], int]:
        """Count the notes that contain some terms.

        Args:
            project: The project's name.
            terms: The terms to count.

        Returns:
            The sums of `Change.word_counts` that are above zero, by (domain, term).
        """


class CommitStore(Protocol):
    """Writes changes, and reads the journal and state that they leave."""

    def commit(self, project: str, change: Change) -> None:
        """Write a change in one transaction.

        Args:
            project: The project's name.
            change: What to write, and the conditions for writing it.

        Raises:
            StaleError: A condition does not hold. Nothing was written.
            PurgedError: One of the notes has a tombstone. Nothing was written.
        """

    def journal(self, project: str, since: int | None) -> list[tuple[int, str]]:
        """Read what recent commits changed. A line is never visible before its commit is.

        Args:
            project: The project's name.
            since: The first line number to return. None returns only the last line.

        Returns:
            Pairs of a rising number and a `journal_line`, for each commit that has one.
        """

    def state(self, project: str, prefix: str) -> dict[str, str]:
        """Read the project's state, which is a set of small named values.

        Args:
            project: The project's name.
            prefix: Only keys that start with this.

        Returns:
            The values, by key.
        """


class JobStore(Protocol):
    """Leases the jobs that commits have queued."""

    def take(
        self,
        project: str,
        stage: Stage,
        lease: Lease,
        limit: int,
        notes: Collection[str] | None = None,
    ) -> list[str]:
        """Lease the oldest jobs that are free, expired by the store's clock, or already the
        holder's.

        Args:
            project: The project's name.
            stage: Only jobs of this stage.
            lease: Who takes them, and for how long.
            limit: The most jobs to take.
            notes: Only jobs of these notes.

        Returns:
            The jobs' note ids, oldest job first.
        """

    def release(
        self,
        project: str,
        holder: str,
        jobs: Collection[Job],
        error: str | None = None,
        delay: float = 0,
    ) -> None:
        """Give up leased jobs without finishing them.

        Args:
            project: The project's name.
            holder: The holder of the lease. Jobs that someone else holds are left alone.
            jobs: The jobs.
            error: If given, the jobs count as failed until they are finished or queued again.
            delay: For how many seconds nobody can take them.
        """

    def backlog(self, project: str, scope: Scope | None = None) -> list[Backlog]:
        """Count the queued jobs.

        Args:
            project: The project's name.
            scope: Only jobs of notes in this scope and its domains. A delivery may be of any
                domain, so it counts only for a scope that has them all.

        Returns:
            One row for each stage that has jobs, ordered by stage.
        """


class AdminStore(Protocol):
    """Inspects and repairs a whole store, for `doctor`, backups and purges."""

    def projects(self) -> list[str]:
        """List the names of all projects that have been written to."""

    def snapshot(self, project: str) -> AbstractContextManager["Store"]:
        """Read a project as of one moment. Its writers may have to wait meanwhile.

        Args:
            project: The project's name.

        Returns:
            A context manager that gives a store to read from.
        """

    def arrivals(self, project: str) -> list[str]:
        """List every note in the order in which they were first stored.

        Args:
            project: The project's name.

        Returns:
            The notes' ids.
        """

    def queued(self, project: str) -> dict[Job, float]:
        """List every job, oldest first.

        Args:
            project: The project's name.

        Returns:
            For each job, the seconds until it can be taken.
        """

    def vocabulary(self, project: str) -> dict[tuple[DomainName, str], int]:
        """Read all of a project's word counts.

        Args:
            project: The project's name.

        Returns:
            Every sum of `Change.word_counts` that is not zero, by (domain, term).
        """

    def find_wrong_keys(self, project: str, keys: Mapping[str, frozenset[str]]) -> list[str]:
        """Find notes whose stored lookup keys are wrong.

        Args:
            project: The project's name.
            keys: The keys that each note should have, by id.

        Returns:
            The ids of the notes that have other keys.
        """

    def check_integrity(self, project: str) -> IntegrityReport:
        """Check the database and its indexes.

        Args:
            project: The project's name.

        Returns:
            What is wrong.
        """

    def repair_integrity(self, project: str, findings: Collection[str]) -> None:
        """Repair everything that `check_integrity` reports, except a damaged database.

        Args:
            project: The project's name.
            findings: The ids of findings to remove as well.
        """

    def scrub(self) -> list[str]:
        """Overwrite what is left on disk of erased notes.

        Returns:
            A description of each place that could not be overwritten.
        """

    def close(self) -> None:
        """Close the store's connections."""


class Store(NoteStore, LinkStore, SearchStore, CommitStore, JobStore, AdminStore, Protocol):
    """A complete store. `opening.open_store` chooses one by its location."""
