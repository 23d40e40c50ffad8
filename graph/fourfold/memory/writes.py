"""Filling a memory, and taking it elsewhere."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from pydantic import JsonValue

from fourfold.errors import AccessError, StoreError
from fourfold.graph.view import View
from fourfold.memory.context import MemoryContext, Progress
from fourfold.model import times
from fourfold.model.drafts import Draft
from fourfold.model.replies import (
    Added,
    Recorded,
)
from fourfold.retention.withdrawing import without_restricted
from fourfold.retrieval import details
from fourfold.stores.interface import Change
from fourfold.transfer.exports import exporting, reading, restoring
from fourfold.transfer.exports.format import FORMAT, Export
from fourfold.upgrades.running import upgrade_project
from fourfold.writing import intake
from fourfold.writing.masked_ids import has_masks

_BOOKMARK = "bookmark "


class Writes(MemoryContext):
    def add(self, draft: Draft) -> Added:
        """Store a note, link it, and say what followed. Once stored, it is never lost."""
        admitted = self._admit(draft)
        (outcome,), notices = self._pipeline.add([admitted])
        viewer = admitted.draft.author if draft.private else self._viewer
        view = View(self._store, replace(self._view().scope, viewer=viewer))
        try:
            return details.added(view, admitted.id, outcome, notices)
        except StoreError as error:
            raise StoreError(
                f"note {admitted.id} is stored and will be linked, but then: {error}"
            ) from error

    def record(self, drafts: Iterable[Draft]) -> Recorded:
        """Store many notes and queue their linking, for `catch_up`."""
        self._must_write()
        admitted = without_restricted(self._store, self._project, drafts, self._admit)
        return intake.record(self._store, self._project, admitted, self._clock)

    def retire(self, ids: Collection[str], at: datetime | None = None) -> int:
        """Mark the notes of sources that are gone. Writing the source again revives its note."""
        self._must_write()
        now = self._clock()
        if self._access:
            ids = self._view().notes(ids).keys()
        return intake.retire(self._store, self._project, ids, times.moment(at or now), now)

    def catch_up(self, progress: Progress | None = None, *, wait: bool = True) -> list[str]:
        """Embed and link whatever is queued, and return what the user should be told.

        With `wait`, also see out the jobs that another process holds, or held when it died.
        """
        homes = (self, *self._alongside())
        return list(
            dict.fromkeys(n for home in homes for n in home._pipeline.drain(progress, wait))
        )

    def reindex(self, model: str | None = None, progress: Progress | None = None) -> list[str]:
        """Make every vector again, with this model. Notes, links and verdicts stay."""
        self._embedder.switch(model)
        return self.catch_up(progress)

    def export(self, *, all_private: bool = False) -> Iterator[dict[str, JsonValue]]:
        """The project as JSON records that `load` restores: shared notes and the viewer's own.

        `all_private` adds other people's private notes, and is not for the holder of a token.
        The header's `withheld` counts those that were left out.
        """
        self._must_see_all("an export")
        if all_private and self._access:
            raise AccessError("exporting other people's private notes needs the store itself")
        scope = None if all_private else self._view().scope
        return exporting.export(self._store, self._project, scope, counted=not self._access)

    def load(self, file: str | Path) -> Recorded:
        """Read JSON Lines: an export, or one draft a line. A bad line stores nothing at all.

        Follow it with `catch_up`.
        """
        self._must_write()
        contents = reading.read(Path(file))
        if isinstance(contents, list):
            admitted = [
                self._admit(one.draft) if self._access or one.draft.repo or has_masks(one) else one
                for one in contents
            ]
            return intake.record(self._store, self._project, admitted, self._clock)
        if self._access:
            self._must_own(contents)
        recorded = restoring.restore(self._store, self._project, contents, self._clock)
        if contents.header.format < FORMAT:
            upgrade_project(self._store, self._project, self._clock())
        return recorded

    def bookmarks(self, prefix: str = "") -> dict[str, str]:
        """Small named strings in which a reader keeps its place."""
        self._must_see_all("ingesting")
        found = self._store.state(self._project, _BOOKMARK + prefix)
        return {key.removeprefix(_BOOKMARK): value for key, value in found.items()}

    def set_bookmarks(self, values: Mapping[str, str | None]) -> None:
        self._must_see_all("ingesting")
        self._must_write()
        state = {_BOOKMARK + name: value for name, value in values.items()}
        self._store.commit(self._project, Change(state=state))

    def _must_own(self, export: Export) -> None:
        """A guest neither makes nor edits a private note of someone else's."""
        self._must_see_all("restoring an export")
        named = [note.id for note in export.notes] + [line.id for line in export.tombstones]
        stored = self._store.entries(self._project, named)
        owners = {note.author for note in export.notes if note.private}
        owners |= {stamped.entry.owner for stamped in stored.values()}
        if not all(map(self._view().scope.admits, owners)):
            raise AccessError("the export holds others' private notes: import it on the server")
