"""Implements the methods of `Memory` for checking a diff and syncing with other clones."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from fourfold.errors import InputError
from fourfold.graph.view import View
from fourfold.guard import changes
from fourfold.guard.backgrounds import find_backgrounds
from fourfold.guard.rulings import find_rulings
from fourfold.memory.context import MemoryContext, When
from fourfold.memory.personal import PERSONAL
from fourfold.model.backgrounds import MAX_SOURCES, Background, Source
from fourfold.model.changes import (
    MAX_CHANGED_CODE,
    MAX_FILES,
    ChangedCode,
    ChangedFile,
    Checked,
    Ruling,
)
from fourfold.model.vocabulary import Layer
from fourfold.retrieval.listing import MAX_LISTED
from fourfold.retrieval.query import check_range
from fourfold.retrieval.traversal import TraversalOptions
from fourfold.transfer.sync import exchanging
from fourfold.transfer.sync.format import Exchanged


def check(ctx: MemoryContext, files: Sequence[ChangedFile], *, limit: int) -> Checked:
    check_range("limit", limit, 1, MAX_LISTED)
    if len(files) > MAX_FILES:
        raise InputError(
            f"the change has {len(files):,} files, and at most {MAX_FILES:,} are checked: "
            "give a narrower range"
        )
    return changes.check(_shared_view(ctx), files, ctx.repo, limit)


def backgrounds(
    ctx: MemoryContext,
    sources: Sequence[Source],
    *,
    depth: int,
    layers: Collection[Layer],
    as_of: When,
    shared: bool,
) -> list[Background]:
    check_range("the number of sources", len(sources), 0, MAX_SOURCES)
    types = TraversalOptions.checked(1, depth, (), layers, ()).types
    view = _shared_view(ctx, as_of) if shared else ctx.view(as_of, recall=True)
    return find_backgrounds(
        view, sources, ctx.repo, ctx.store.tombstones(ctx.project), depth, types
    )


def rulings(ctx: MemoryContext, changes: Sequence[ChangedCode], *, shared: bool) -> list[Ruling]:
    check_range("the number of changes", len(changes), 0, MAX_CHANGED_CODE)
    return find_rulings(_shared_view(ctx) if shared else ctx.view(recall=True), changes, ctx.repo)


def exchange(ctx: MemoryContext, pages: Mapping[str, str]) -> Exchanged:
    ctx.require_write()
    ctx.require_full_access("syncing")
    if ctx.project.startswith(PERSONAL):
        raise InputError(f"{ctx.project} is a personal project, which is never synced")
    admits = ctx.view().scope.admits if ctx.access else None
    return exchanging.exchange(ctx.store, ctx.project, pages, admits, ctx.clock)


def _shared_view(ctx: MemoryContext, as_of: When = None) -> View:
    return View(ctx.store, replace(ctx.view(as_of, recall=True).scope, viewer=None))
