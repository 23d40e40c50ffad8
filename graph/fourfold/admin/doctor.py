"""Finds a project's flaws and repairs them, while others go on using it."""

from contextlib import suppress
from datetime import datetime

from fourfold.admin.backups import RESTORING
from fourfold.admin.examination import Examination
from fourfold.admin.flaws import Flaw
from fourfold.errors import StoreError
from fourfold.memory import MemoryAPI, context_of
from fourfold.stores.interface import Store
from fourfold.stores.records import Change, Job, Stage, StaleError
from fourfold.transfer.exports.restoring import UNFINISHED
from fourfold.writing.intake import BATCH_SIZE

#: The flaws that no `Change` can fix, so that the store has to repair them itself.
_STORE_LEVEL_FLAWS = {"dangling_link", "dangling_finding", "stale_word_index", "leftovers"}
#: One repair can uncover another, and a writer can get to a note first.
_ROUNDS = 4


class Doctor:
    """Checks and repairs a project. It reads everybody's notes, so it is for the store's owner."""

    def __init__(self, memory: MemoryAPI) -> None:
        ctx = context_of(memory)
        self._store, self._project, self._embedder = ctx.store, ctx.project, ctx.embedder
        self._projects = [(one.store, one.project) for one in ctx.with_personal()]
        self.last_recorded: datetime | None = None
        """When the most recent note that `examine` saw was recorded."""

    def examine(self) -> list[Flaw]:
        """List the flaws of the project and of the viewer's personal notes."""
        found = [_examine(*project) for project in self._projects]
        self.last_recorded = max((when for one in found for when in one.recorded), default=None)
        return [flaw for one in found for flaw in one.flaws]

    def repair(self) -> list[Flaw]:
        """Repair flaws, and return those that remain. Follow it with `catch_up`.

        A damaged store is not written to.
        """
        return [flaw for project in self._projects for flaw in _repair(*project)]

    def unfinished(self) -> list[str]:
        """List the imports and restores that are still running or were interrupted."""
        marks = {"an import": UNFINISHED, "a restore": RESTORING}
        return [name for name, key in marks.items() if self._store.state(self._project, key)]

    def check_model(self) -> tuple[str, bool]:
        """Return the embedding model's name, and whether it is on this machine.

        Raises:
            ModelError: It is there, but fails or did not make the project's vectors.
        """
        return self._embedder.check()

    def check_writing(self) -> None:
        """Raise StoreError if a write would fail. The test leaves nothing behind."""
        key = "doctor"
        self._store.commit(self._project, Change(state={key: "here"}))
        self._store.commit(self._project, Change(state={key: None}))


def _examine(store: Store, project: str) -> Examination:
    """Examine a project. A snapshot can block writers, so one is taken only to confirm a flaw."""
    with suppress(StoreError):
        if not (first := Examination(store, project)).flaws:
            return first
    with store.snapshot(project) as snapshot:
        return Examination(snapshot, project)


def _repair(store: Store, project: str) -> list[Flaw]:
    found, store_repaired = _examine(store, project), False
    for _ in range(_ROUNDS):
        kinds = {flaw.kind for flaw in found.flaws}
        if not kinds or "damaged" in kinds:
            break
        if kinds & _STORE_LEVEL_FLAWS and not store_repaired:
            store.repair_integrity(project, found.dangling_findings)
            store_repaired = True
        else:
            _rewrite(store, project, found)
        before, found = found.flaws, _examine(store, project)
        if found.flaws == before and not kinds & _STORE_LEVEL_FLAWS:
            break
    return found.flaws


def _rewrite(store: Store, project: str, found: Examination) -> None:
    for start in range(0, len(found.diagnoses), BATCH_SIZE):
        diagnoses = found.diagnoses[start : start + BATCH_SIZE]
        jobs = []
        for one in diagnoses:
            stages: list[Stage] = ["index"]
            if "half_made_revision" in one.flaws:
                stages.append("link")
            jobs += [Job(one.write.entry.id, stage) for stage in stages]
        stamps = {one.write.entry.id: one.stamp for one in diagnoses}
        with suppress(StaleError):
            notes = [one.write for one in diagnoses]
            store.commit(project, Change(stamps=stamps, notes=notes, queued=jobs))
    with suppress(StaleError):
        store.commit(project, found.project_repairs)
