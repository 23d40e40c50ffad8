"""Implements the methods of `Memory` for adding, importing and exporting notes."""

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
from fourfold.retention.withdrawing import validate_and_withdraw
from fourfold.retrieval import details
from fourfold.stores.records import Change
from fourfold.stores.remote import Wanted
from fourfold.transfer.exports import exporting, reading, restoring
from fourfold.transfer.exports.format import FORMAT, Export
from fourfold.upgrades.running import upgrade_project
from fourfold.writing import intake
from fourfold.writing.masked_ids import has_masks

_BOOKMARK = "bookmark "


def add(ctx: MemoryContext, draft: Draft) -> Added:
    valid = ctx.validate(draft)
    pipeline = ctx.pipeline
    (outcome,), notices = pipeline.add([valid])
    viewer = valid.draft.author if draft.private else ctx.viewer
    view = View(ctx.store, replace(ctx.view().scope, viewer=viewer))
    altered = pipeline.altered
    try:
        view.read_ahead(
            Wanted(
                entries=altered, passages=altered, links=[valid.id], findings={valid.id, *altered}
            )
        )
        return details.added_reply(view, valid.id, outcome, notices)
    except StoreError as error:
        raise StoreError(
            f"note {valid.id} is stored and will be linked, but then: {error}"
        ) from error


def record(ctx: MemoryContext, drafts: Iterable[Draft]) -> Recorded:
    ctx.require_write()
    valid = validate_and_withdraw(ctx.store, ctx.project, drafts, ctx.validate)
    return intake.store_in_batches(ctx.store, ctx.project, valid, ctx.clock)


def retire(ctx: MemoryContext, ids: Collection[str], at: datetime | None) -> int:
    ctx.require_write()
    now = ctx.clock()
    if ctx.access:
        ids = ctx.view().notes(ids).keys()
    return intake.retire(ctx.store, ctx.project, ids, times.moment(at or now), now)


def catch_up(ctx: MemoryContext, progress: Progress | None, *, wait: bool) -> list[str]:
    contexts = ctx.with_personal()
    return list(
        dict.fromkeys(n for target in contexts for n in target.pipeline.drain(progress, wait))
    )


def reindex(ctx: MemoryContext, model: str | None, progress: Progress | None) -> list[str]:
    ctx.embedder.switch(model)
    return catch_up(ctx, progress, wait=True)


def export(ctx: MemoryContext, *, all_private: bool) -> Iterator[dict[str, JsonValue]]:
    ctx.require_full_access("an export")
    if all_private and ctx.access:
        raise AccessError("exporting other people's private notes needs the store itself")
    scope = None if all_private else ctx.view().scope
    return exporting.export(ctx.store, ctx.project, scope, counted=not ctx.access)


def load(ctx: MemoryContext, file: str | Path) -> Recorded:
    ctx.require_write()
    contents = reading.read(Path(file))
    if isinstance(contents, list):
        valid = [
            ctx.validate(one.draft) if ctx.access or one.draft.repo or has_masks(one) else one
            for one in contents
        ]
        return intake.store_in_batches(ctx.store, ctx.project, valid, ctx.clock)
    if ctx.access:
        _require_own_notes(ctx, contents)
    recorded = restoring.restore(ctx.store, ctx.project, contents, ctx.clock)
    if contents.header.format < FORMAT:
        upgrade_project(ctx.store, ctx.project, ctx.clock())
    return recorded


def read_bookmarks(ctx: MemoryContext, prefix: str) -> dict[str, str]:
    ctx.require_full_access("ingesting")
    found = ctx.store.state(ctx.project, _BOOKMARK + prefix)
    return {key.removeprefix(_BOOKMARK): value for key, value in found.items()}


def set_bookmarks(ctx: MemoryContext, values: Mapping[str, str | None]) -> None:
    ctx.require_full_access("ingesting")
    ctx.require_write()
    state = {_BOOKMARK + name: value for name, value in values.items()}
    ctx.store.commit(ctx.project, Change(state=state))


def _require_own_notes(ctx: MemoryContext, export: Export) -> None:
    """Raise AccessError if an export would create or edit someone else's private note."""
    ctx.require_full_access("restoring an export")
    named = [note.id for note in export.notes] + [line.id for line in export.tombstones]
    stored = ctx.store.entries(ctx.project, named)
    owners = {note.author for note in export.notes if note.private}
    owners |= {stamped.entry.owner for stamped in stored.values()}
    if not all(map(ctx.view().scope.admits, owners)):
        raise AccessError("the export holds others' private notes: import it on the server")
