"""Implements the methods of `Memory` for checking a diff and syncing with other clones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from fourfold.errors import InputError
from fourfold.graph.view import View
from fourfold.guard import changes
from fourfold.memory.context import MemoryContext
from fourfold.memory.personal import PERSONAL
from fourfold.model.changes import MAX_FILES, ChangedFile, Checked
from fourfold.retrieval.listing import MAX_LISTED
from fourfold.retrieval.query import check_range
from fourfold.transfer.sync import exchanging
from fourfold.transfer.sync.format import Exchanged


def check(ctx: MemoryContext, files: Sequence[ChangedFile], *, limit: int) -> Checked:
    check_range("limit", limit, 1, MAX_LISTED)
    if len(files) > MAX_FILES:
        raise InputError(
            f"the change has {len(files):,} files, and at most {MAX_FILES:,} are checked: "
            "give a narrower range"
        )
    public = View(ctx.store, replace(ctx.view(recall=True).scope, viewer=None))
    return changes.check(public, files, ctx.repo, limit)


def exchange(ctx: MemoryContext, pages: Mapping[str, str]) -> Exchanged:
    ctx.require_write()
    ctx.require_full_access("syncing")
    if ctx.project.startswith(PERSONAL):
        raise InputError(f"{ctx.project} is a personal project, which is never synced")
    admits = ctx.view().scope.admits if ctx.access else None
    return exchanging.exchange(ctx.store, ctx.project, pages, admits, ctx.clock)
