"""Filling a memory, and taking it elsewhere."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path

from pydantic import JsonValue

from fourfold.errors import StoreError
from fourfold.memory.door import Door, Progress
from fourfold.model import times
from fourfold.model.drafts import Draft
from fourfold.model.replies import (
    Added,
    Recorded,
)
from fourfold.model.scope import Scope
from fourfold.retrieval import details
from fourfold.stores.interface import Change
from fourfold.transfer import exporting, reading, restoring
from fourfold.view import View
from fourfold.writing import intake
from fourfold.writing.admission import admit

_BOOKMARK = "bookmark "


class Writes(Door):
    def add(self, draft: Draft) -> Added:
        """Store a note, link it, and say what followed. Once stored, it is never lost."""
        admitted = admit(draft)
        outcome, notices = self._pipeline.add(admitted)
        viewer = admitted.draft.author if draft.private else self._viewer
        view = View(self._store, Scope(self._project, viewer))
        try:
            return details.added(view, admitted.id, outcome, notices)
        except StoreError as error:
            raise StoreError(
                f"note {admitted.id} is stored and will be linked, but then: {error}"
            ) from error

    def record(self, drafts: Iterable[Draft]) -> Recorded:
        """Store many notes and queue their linking, for `catch_up`."""
        return intake.record(self._store, self._project, map(admit, drafts), self._clock)

    def retire(self, ids: Collection[str], at: datetime | None = None) -> int:
        """Mark the notes of sources that are gone. Writing the source again revives its note."""
        now = self._clock()
        return intake.retire(self._store, self._project, ids, times.moment(at or now), now)

    def catch_up(self, progress: Progress | None = None, *, wait: bool = True) -> list[str]:
        """Embed and link whatever is queued, and return what the user should be told.

        With `wait`, also see out the jobs that another process holds, or held when it died.
        """
        return self._pipeline.drain(progress, wait)

    def reindex(self, model: str | None = None, progress: Progress | None = None) -> list[str]:
        """Make every vector again, with this model. Notes, links and verdicts stay."""
        self._embedder.switch(model)
        return self.catch_up(progress)

    def export(self) -> Iterator[dict[str, JsonValue]]:
        """The whole project, private notes too, as JSON records that `load` restores."""
        return exporting.export(self._store, self._project)

    def load(self, file: str | Path) -> Recorded:
        """Read JSON Lines: an export, or one draft a line. A bad line stores nothing at all.

        Follow it with `catch_up`.
        """
        contents = reading.read(Path(file))
        if isinstance(contents, list):
            return intake.record(self._store, self._project, contents, self._clock)
        return restoring.restore(self._store, self._project, contents)

    def bookmarks(self, prefix: str = "") -> dict[str, str]:
        """Small named strings in which a reader keeps its place."""
        found = self._store.state(self._project, _BOOKMARK + prefix)
        return {key.removeprefix(_BOOKMARK): value for key, value in found.items()}

    def set_bookmarks(self, values: Mapping[str, str | None]) -> None:
        state = {_BOOKMARK + name: value for name, value in values.items()}
        self._store.commit(self._project, Change(state=state))
