"""Strengthening what is used, and letting the rest go."""

import re
from collections.abc import Callable, Sequence
from typing import get_args

from fourfold.errors import InputError, NotFoundError
from fourfold.forgetting import journal, purging, tending
from fourfold.forgetting.dreaming import Dreamer
from fourfold.forgetting.reports import Dream, Purge, Standing
from fourfold.memory.door import Door
from fourfold.model.entries import Entry
from fourfold.model.lives import Life
from fourfold.model.records import Note, NoteStage
from fourfold.model.vocabulary import ASIDE_KINDS
from fourfold.retrieval.naming import resolve
from fourfold.retrieval.query import MAX_QUERY, check_among
from fourfold.view import View
from fourfold.writing.retrying import until_fresh

_ID = re.compile(r"[0-9a-f]{16}")


class Upkeep(Door):
    def use(self, ids: Sequence[str], context: str = "") -> list[Standing]:
        """Report that these notes were of use, in the task that `context` describes.

        It brings back an archived note. A merged note passes its use on to the one that was kept.
        """
        if len(context) > MAX_QUERY:
            raise InputError(f"context: at most {MAX_QUERY:,} characters")
        self._must_write()
        view, now = self._view(), self._clock()
        kept = [_heir(view, note).id for note in self._named(ids)]
        return self._tend(kept, lambda entry: tending.used(entry, context, self._forgetting, now))

    def pin(self, ids: Sequence[str], *, pinned: bool = True) -> list[Standing]:
        """Keep these notes from fading, or let them fade again."""
        now = self._clock()
        return self._tend(self._ids(ids), lambda entry: tending.pinned(entry, pinned, now))

    def suppress(self, ids: Sequence[str]) -> list[Standing]:
        """Keep these notes out of every search, path and pack, until they are restored."""
        now = self._clock()
        return self._tend(self._ids(ids), lambda entry: tending.suppressed(entry, now))

    def restore(self, ids: Sequence[str]) -> list[Standing]:
        """Bring back notes that are suppressed, archived or fading. It counts as no use."""
        now = self._clock()
        return self._tend(self._ids(ids), lambda entry: tending.restored(entry, now))

    def standings(self, stages: Sequence[NoteStage] = ("stale", "review")) -> list[Standing]:
        """The notes that are in these stages now, the longest idle first."""
        check_among("stages", stages, get_args(NoteStage))
        policy, now = self._forgetting, self._clock()
        only_working = set(stages) <= {"stale", "review", "promoted"}
        entries = tending.entries_of(
            self._view(),
            lambda domain, kind: (
                policy.curve(domain, kind).working if only_working else kind not in ASIDE_KINDS
            ),
        )
        found = (tending.standing(entry, policy, now) for entry in entries)
        return sorted((s for s in found if s.stage in stages), key=lambda s: (s.idle_since, s.id))

    def dream(self, *, apply: bool = True) -> Dream:
        """Merge duplicates, settle or queue contradictions, promote and archive."""
        if apply:
            self._must_write()
        self._must_see_all("a dream")
        now = self._clock()
        return until_fresh(lambda: Dreamer(self._view(), self._forgetting, now).dream(apply=apply))

    def undream(self, id: str | None = None) -> Dream:
        """Undo one of the viewer's dreams: by default, the last."""
        self._must_write()
        self._must_see_all("a dream")
        return until_fresh(lambda: journal.undo(self._view(), id, self._clock()))

    def purge(self, ids: Sequence[str], *, apply: bool = True) -> Purge:
        """Erase these notes for good. A full id need not be here: its tombstone keeps it out.

        Follow it with `catch_up`.
        """
        self._must_write()
        self._must_see_all("a purge")
        _check_list(ids)
        view, now = self._view(), self._clock()
        wanted = dict.fromkeys((self._to_purge(view, name) for name in ids), now)
        admits = view.scope.admits if self._access else lambda _: True
        report = purging.purge(self._store, self._project, wanted, admits, apply=apply)
        return report.but(still_in=tuple(view.notes(report.still_in)))

    def purged(self) -> list[str]:
        """The ids that have a tombstone."""
        self._must_see_all("listing what was purged")
        return sorted(self._store.tombstones(self._project))

    def _to_purge(self, view: View, name: str) -> str:
        try:
            return resolve(view, name, self._repo).id
        except NotFoundError:
            if not _ID.fullmatch(name) or self._store.entries(self._project, [name]):
                raise
            return name

    def _named(self, names: Sequence[str]) -> list[Note]:
        _check_list(names)
        view = self._view()
        known = view.notes(filter(_ID.fullmatch, names))
        return [known.get(name) or resolve(view, name, self._repo) for name in names]

    def _ids(self, names: Sequence[str]) -> list[str]:
        self._must_write()
        return [note.id for note in self._named(names)]

    def _tend(self, ids: list[str], edit: Callable[[Entry], Life]) -> list[Standing]:
        until_fresh(lambda: tending.write_lives(self._view(), ids, edit))
        view, now = self._view(), self._clock()
        entries = (view.stamped[id].entry for id in view.notes(ids))
        return [tending.standing(entry, self._forgetting, now) for entry in entries]


def _check_list(names: Sequence[str]) -> None:
    if isinstance(names, str):
        raise InputError("ids: give a list")


def _heir(view: View, note: Note) -> Note:
    seen = {note.id}
    while note.stage == "merged" and (heirs := view.notes(set(note.superseded_by) - seen)):
        note = heirs[min(heirs)]
        seen.add(note.id)
    return note
