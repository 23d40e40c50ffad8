"""Finding a project's flaws, and repairing them, while others go on using it."""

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
from fourfold.writing.intake import BATCH

#: What only the store itself can mend.
_BENEATH = {"dangling_link", "dangling_finding", "stale_word_index", "leftovers"}
#: One repair can uncover another, and a writer can get to a note first.
_ROUNDS = 4


class Doctor:
    """Only for whoever opened the store: it reads everybody's notes."""

    def __init__(self, memory: MemoryAPI) -> None:
        ctx = context_of(memory)
        self._store, self._project, self._embedder = ctx.store, ctx.project, ctx.embedder
        self._projects = [(one.store, one.project) for one in ctx.with_personal()]
        self.last_recorded: datetime | None = None
        """Of the notes that `examine` has seen."""

    def examine(self) -> list[Flaw]:
        """Of the project, and of the viewer's personal notes."""
        found = [_examined(*project) for project in self._projects]
        self.last_recorded = max((when for one in found for when in one.recorded), default=None)
        return [flaw for one in found for flaw in one.flaws]

    def repair(self) -> list[Flaw]:
        """Returns what is left. Follow it with `catch_up`. A damaged store is not written to."""
        return [flaw for project in self._projects for flaw in _repair(*project)]

    def unfinished(self) -> list[str]:
        """What has begun, and is still running or was interrupted."""
        marks = {"an import": UNFINISHED, "a restore": RESTORING}
        return [name for name, key in marks.items() if self._store.state(self._project, key)]

    def check_model(self) -> tuple[str, bool]:
        """Its name, and whether it is here. If so, raises ModelError unless it works and fits."""
        return self._embedder.check()

    def check_writing(self) -> None:
        """Raises StoreError if a write would fail. It leaves nothing behind."""
        key = "doctor"
        self._store.commit(self._project, Change(state={key: "here"}))
        self._store.commit(self._project, Change(state={key: None}))


def _examined(store: Store, project: str) -> Examination:
    """Holding a store still can keep its writers waiting, so that is only to confirm a flaw."""
    with suppress(StoreError):
        if not (first := Examination(store, project)).flaws:
            return first
    with store.snapshot(project) as still:
        return Examination(still, project)


def _repair(store: Store, project: str) -> list[Flaw]:
    found, mended = _examined(store, project), False
    for _ in range(_ROUNDS):
        kinds = {flaw.kind for flaw in found.flaws}
        if not kinds or "damaged" in kinds:
            break
        if kinds & _BENEATH and not mended:
            store.mend(project, found.findings)
            mended = True
        else:
            _rewrite(store, project, found)
        before, found = found.flaws, _examined(store, project)
        if found.flaws == before and not kinds & _BENEATH:
            break
    return found.flaws


def _rewrite(store: Store, project: str, found: Examination) -> None:
    for start in range(0, len(found.charts), BATCH):
        charts = found.charts[start : start + BATCH]
        jobs = []
        for one in charts:
            stages: list[Stage] = ["index"]
            if "half_made_revision" in one.flaws:
                stages.append("link")
            jobs += [Job(one.write.entry.id, stage) for stage in stages]
        stamps = {one.write.entry.id: one.stamp for one in charts}
        with suppress(StaleError):
            notes = [one.write for one in charts]
            store.commit(project, Change(stamps=stamps, notes=notes, queued=jobs))
    with suppress(StaleError):
        store.commit(project, found.rest)
