"""Commits a verdict with its consequences, its entries in the history and those in the undo log."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Generic, TypeVar

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.model.records import Link
from fourfold.model.replies import Records
from fourfold.model.scope import Scope
from fourfold.model.verdicts import Reviewer, new_verdict_id
from fourfold.rules import consequences
from fourfold.stores.records import Job
from fourfold.stores.retrying import retry_on_conflict
from fourfold.writing import undo_log, verdict_history
from fourfold.writing.verdict_history import HistoryEntry, Ruled

T = TypeVar("T")
_TICK = timedelta(microseconds=1)


@dataclass(frozen=True, slots=True)
class Outcome(Generic[T]):
    """What a rule did."""

    result: T
    concerned: Sequence[str]
    ruled: Ruled | None = None
    """What to log. None for a verdict that is being taken back."""


@dataclass(frozen=True, slots=True)
class Committed(Generic[T]):
    results: list[T]
    changed: Records
    """The records that changed, as they now are, whether or not the reviewer may see them."""
    verdict: str | None


Rule = Callable[[UnitOfWork, View], Outcome[T]]
"""Makes changes in the unit of work. It names notes through the view, which is the reviewer's."""


@dataclass(slots=True)
class VerdictWriter:
    """Commits for one reviewer."""

    view: Callable[[], View]
    by: Reviewer
    now: datetime
    repo: str | None
    author: str | None
    queued: set[str] = field(default_factory=set)
    """The notes that the local judge must read again."""

    def commit(self, *rules: Rule[T]) -> Committed[T]:
        """Apply the rules as one verdict, in one transaction."""
        return retry_on_conflict(lambda: self._attempt(rules))

    def visible(self, records: Records) -> Records:
        """Keep the records that the reviewer may see."""
        view = self.view()
        revised = view.notes(revision.note for revision in records.revisions)
        ids = {revision.id for revision in records.revisions}
        findings = view.findings({finding.note for finding in records.findings})
        return Records(
            links=tuple(view.visible(records.links)),
            revisions=tuple(r for id in revised for r in view.revisions(id) if r.id in ids),
            findings=tuple(finding for finding in findings if finding in records.findings),
        )

    def add_to_history(self, work: UnitOfWork, ruled: Sequence[Ruled]) -> str:
        """Write one verdict's entries, and return its id."""
        # A verdict comes after those before it on the same thing, whatever this clock says.
        earlier = (e for one in ruled for e in verdict_history.entries_on(work, one.thing))
        at = max([self.now, *(entry.at + _TICK for entry in earlier)])
        id = new_verdict_id()
        for one in ruled:
            entry = HistoryEntry(**dict(one), verdict=id, at=at, by=self.by, author=self.author)
            verdict_history.write(work, entry)
        return id

    def _attempt(self, rules: Sequence[Rule[T]]) -> Committed[T]:
        # The reviewer can name only notes that they see, but the consequences are worked out
        # from all the notes.
        view = self.view()
        whole = view.with_scope(Scope(view.scope.project, view.scope.viewer))
        work = UnitOfWork(whole if view.scope.partial else view)
        outcomes, parts = [], []
        for rule in rules:
            written = set(work.state)
            outcomes.append(outcome := rule(work, view))
            if ruled := outcome.ruled:
                link = outcome.result if isinstance(outcome.result, Link) else None
                parts.append(undo_log.Part(ruled, link, work.state.keys() - written))
        concerned = sorted({id for outcome in outcomes for id in outcome.concerned})
        consequences.apply_consequences(work, concerned, self.now)
        logged = undo_log.log_verdict(work, parts, self.now)
        verdict = self.add_to_history(work, logged) if logged else None
        change = work.change(concerned)
        # Of two verdicts on one thing at one moment, the second must read what the first wrote.
        change.touched |= change.stamps.keys() & concerned
        change.queued = [Job(id, "link") for id in sorted(self.queued)]
        _, changed = work.difference()
        work.view.commit(change)
        return Committed([outcome.result for outcome in outcomes], changed, verdict)
