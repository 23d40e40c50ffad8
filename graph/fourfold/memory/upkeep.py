"""Strengthening what is used, and letting the rest go."""

import re
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from typing import Self, get_args

from fourfold.errors import InputError, NotFoundError
from fourfold.graph.note_names import resolve
from fourfold.memory.context import MemoryContext
from fourfold.model.entries import Entry
from fourfold.model.lifecycle import Lifecycle
from fourfold.model.records import NoteStage
from fourfold.model.vocabulary import ASIDE_KINDS, DomainName
from fourfold.retention import dream_journal, lifecycle, purging
from fourfold.retention.dreaming import Dreamer
from fourfold.retention.reports import Dream, DreamStep, Purge, RetentionStatus
from fourfold.retrieval.query import MAX_QUERY, check_among
from fourfold.stores.retrying import retry_on_conflict

_ID = re.compile(r"[0-9a-f]{16}")


class Upkeep(MemoryContext):
    """Each method reaches the viewer's personal notes too."""

    def use(self, ids: Sequence[str], context: str = "") -> list[RetentionStatus]:
        """Report that these notes were of use, in the task that `context` describes.

        It brings back an archived note. A merged note passes its use on to the one that was kept.
        """
        if len(context) > MAX_QUERY:
            raise InputError(f"context: at most {MAX_QUERY:,} characters")
        edit = partial(lifecycle.used, context=context, policy=self._forgetting, now=self._clock())
        return self._tend(ids, edit, heirs=True)

    def pin(self, ids: Sequence[str], *, pinned: bool = True) -> list[RetentionStatus]:
        """Keep these notes from fading, or let them fade again."""
        return self._tend(ids, partial(lifecycle.pinned, on=pinned, now=self._clock()))

    def suppress(self, ids: Sequence[str]) -> list[RetentionStatus]:
        """Keep these notes out of every search, path and pack, until they are restored."""
        return self._tend(ids, partial(lifecycle.suppressed, now=self._clock()))

    def restore(self, ids: Sequence[str]) -> list[RetentionStatus]:
        """Bring back notes that are suppressed, archived or fading. It counts as no use."""
        return self._tend(ids, partial(lifecycle.restored, now=self._clock()))

    def standings(self, stages: Sequence[NoteStage] = ("stale", "review")) -> list[RetentionStatus]:
        """The notes that are in these stages now, the longest idle first."""
        check_among("stages", stages, get_args(NoteStage))
        policy, now = self._forgetting, self._clock()

        def may_be(domain: DomainName, kind: str) -> bool:
            only_working = set(stages) <= {"stale", "review", "promoted"}
            return policy.curve(domain, kind).working if only_working else kind not in ASIDE_KINDS

        entries = (e for home in self._homes() for e in lifecycle.entries_of(home._view(), may_be))
        found = (lifecycle.retention_status(entry, policy, now) for entry in entries)
        return sorted((s for s in found if s.stage in stages), key=lambda s: (s.idle_since, s.id))

    def dream(self, *, apply: bool = True) -> Dream:
        """Merge duplicates, settle or queue contradictions, promote and archive."""
        if apply:
            self._must_write()
        self._must_see_all("a dream")
        homes, now, id = self._homes(), self._clock(), uuid.uuid4().hex[:8]
        number, _ = dream_journal.last(home._view() for home in homes)

        def attempt(home: MemoryContext) -> Dream:
            dreamer = Dreamer(home._view(), self._forgetting, now)
            dream = dreamer.plan()
            if apply and dream.steps:
                dreamer.commit(id, number + 1)
            return dream

        dreams = [retry_on_conflict(partial(attempt, home)) for home in homes]
        steps = tuple(step for dream in dreams for step in dream.steps)
        queued = tuple(dispute for dream in dreams for dispute in dream.queued)
        return Dream(id=id if apply and steps else None, steps=steps, queued=queued)

    def undream(self, id: str | None = None) -> Dream:
        """Undo one of the viewer's dreams: by default, the last."""
        self._must_write()
        self._must_see_all("a dream")
        homes, now = self._homes(), self._clock()
        wanted = id or dream_journal.last(home._view() for home in homes)[1]

        def attempt(home: MemoryContext) -> list[DreamStep] | None:
            return dream_journal.undo(home._view(), wanted, now) if wanted else None

        undone = [retry_on_conflict(partial(attempt, home)) for home in homes]
        if all(steps is None for steps in undone):
            raise NotFoundError(f"you have no dream {f'{id!r:.60} ' if id else ''}to undo")
        return Dream(id=wanted, steps=tuple(step for steps in undone for step in steps or ()))

    def purge(self, ids: Sequence[str], *, apply: bool = True) -> Purge:
        """Erase these notes for good. A full id need not be here: its tombstone keeps it out.

        Follow it with `catch_up`.
        """
        self._must_write()
        self._must_see_all("a purge")
        now = self._clock()
        wanted = [(home, [*map(home._to_purge, names)]) for home, names in self._by_home(ids)]
        reports = []
        for home, own in wanted:
            admits = home._view().scope.admits if self._access else None
            # A personal note that was shared has left its original and its trace behind.
            beside = [(other._store, other._project) for other in home._alongside()]
            times = dict.fromkeys(own, now)
            report = purging.purge(
                home._store, home._project, times, admits, apply=apply, beside=beside
            )
            reports.append(report.but(still_in=tuple(home._view().notes(report.still_in))))
        return purging.combined_report(reports, applied=apply)

    def purged(self) -> list[str]:
        """The ids that have a tombstone in this project."""
        self._must_see_all("listing what was purged")
        return sorted(self._store.tombstones(self._project))

    def _homes(self) -> list[Self]:
        return [self, *self._alongside()]

    def _by_home(self, names: Sequence[str]) -> list[tuple[Self, list[str]]]:
        if isinstance(names, str):
            raise InputError("ids: give a list")
        here = self._view().notes(filter(_ID.fullmatch, names))
        homes: dict[tuple[int, str], tuple[Self, list[str]]] = {}
        for name in names:
            home = self if name in here else self._home_of(name)
            homes.setdefault((id(home._store), home._project), (home, []))[1].append(name)
        return list(homes.values())

    def _to_purge(self, name: str) -> str:
        try:
            return resolve(self._view(), name, self._repo).id
        except NotFoundError:
            if not _ID.fullmatch(name) or self._store.entries(self._project, [name]):
                raise
            return name

    def _tend(
        self, names: Sequence[str], edit: Callable[[Entry], Lifecycle], *, heirs: bool = False
    ) -> list[RetentionStatus]:
        """Every name is found before anything is written."""
        self._must_write()
        wanted = []
        for home, own in self._by_home(names):
            view = home._view()
            known = view.notes(filter(_ID.fullmatch, own))
            notes = [known.get(name) or resolve(view, name, self._repo) for name in own]
            wanted.append(
                (
                    home,
                    [(lifecycle.merged_into(view, note) if heirs else note).id for note in notes],
                )
            )
        found = []
        for home, ids in wanted:
            retry_on_conflict(
                partial(lifecycle.write_lifecycles, home._store, home._project, ids, edit)
            )
            view = home._view()
            found += [view.stamped[id].entry for id in view.notes(ids)]
        return [
            lifecycle.retention_status(entry, self._forgetting, self._clock()) for entry in found
        ]
