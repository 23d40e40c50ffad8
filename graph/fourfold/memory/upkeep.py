"""Implements the methods of `Memory` for using, pinning, consolidating and purging notes."""

import re
import uuid
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import get_args

from fourfold.errors import InputError, NotFoundError
from fourfold.graph.note_names import resolve
from fourfold.memory.context import MemoryContext
from fourfold.model.entries import Entry
from fourfold.model.lifecycle import Lifecycle
from fourfold.model.records import NoteStage
from fourfold.model.vocabulary import ASIDE_KINDS, DomainName
from fourfold.retention import dream_journal, lifecycle, outdating, purging
from fourfold.retention.dreaming import Dreamer
from fourfold.retention.reports import Dream, DreamStep, Purge, RetentionStatus
from fourfold.retrieval.query import MAX_QUERY, check_among
from fourfold.stores.retrying import retry_on_conflict

_ID = re.compile(r"[0-9a-f]{16}")


def use(ctx: MemoryContext, ids: Sequence[str], context: str) -> list[RetentionStatus]:
    if len(context) > MAX_QUERY:
        raise InputError(f"context: at most {MAX_QUERY:,} characters")
    edit = partial(lifecycle.after_use, context=context, policy=ctx.forgetting, now=ctx.clock())
    return _edit_lifecycles(ctx, ids, edit, follow_merges=True)


def pin(ctx: MemoryContext, ids: Sequence[str], *, pinned: bool) -> list[RetentionStatus]:
    return _edit_lifecycles(ctx, ids, partial(lifecycle.after_pin, on=pinned, now=ctx.clock()))


def suppress(ctx: MemoryContext, ids: Sequence[str]) -> list[RetentionStatus]:
    return _edit_lifecycles(ctx, ids, partial(lifecycle.after_suppress, now=ctx.clock()))


def restore(ctx: MemoryContext, ids: Sequence[str]) -> list[RetentionStatus]:
    return _edit_lifecycles(ctx, ids, partial(lifecycle.after_restore, now=ctx.clock()))


def mark_outdated(ctx: MemoryContext, causes: Mapping[str, str]) -> int:
    ctx.require_write()

    def attempt(target: MemoryContext) -> int:
        return outdating.mark(target.view(), causes, ctx.clock())

    return sum(retry_on_conflict(partial(attempt, target)) for target in ctx.with_personal())


def list_by_stage(ctx: MemoryContext, stages: Sequence[NoteStage]) -> list[RetentionStatus]:
    check_among("stages", stages, get_args(NoteStage))
    policy, now = ctx.forgetting, ctx.clock()

    def may_be(domain: DomainName, kind: str) -> bool:
        only_working = set(stages) <= {"stale", "review", "promoted"}
        return policy.curve(domain, kind).working if only_working else kind not in ASIDE_KINDS

    entries = (
        e for target in ctx.with_personal() for e in lifecycle.entries_of(target.view(), may_be)
    )
    found = (lifecycle.retention_status(entry, policy, now) for entry in entries)
    return sorted((s for s in found if s.stage in stages), key=lambda s: (s.idle_since, s.id))


def dream(ctx: MemoryContext, *, apply: bool) -> Dream:
    if apply:
        ctx.require_write()
    ctx.require_full_access("a dream")
    contexts, now, id = ctx.with_personal(), ctx.clock(), uuid.uuid4().hex[:8]
    number, _ = dream_journal.last_dream(target.view() for target in contexts)

    def attempt(target: MemoryContext) -> Dream:
        dreamer = Dreamer(target.view(), ctx.forgetting, now)
        dream = dreamer.plan()
        if apply and dream.steps:
            dreamer.commit(id, number + 1)
        return dream

    dreams = [retry_on_conflict(partial(attempt, target)) for target in contexts]
    steps = tuple(step for dream in dreams for step in dream.steps)
    queued = tuple(dispute for dream in dreams for dispute in dream.queued)
    return Dream(id=id if apply and steps else None, steps=steps, queued=queued)


def undream(ctx: MemoryContext, id: str | None) -> Dream:
    ctx.require_write()
    ctx.require_full_access("a dream")
    contexts, now = ctx.with_personal(), ctx.clock()
    wanted = id or dream_journal.last_dream(target.view() for target in contexts)[1]

    def attempt(target: MemoryContext) -> list[DreamStep] | None:
        return dream_journal.undo(target.view(), wanted, now) if wanted else None

    undone = [retry_on_conflict(partial(attempt, target)) for target in contexts]
    if all(steps is None for steps in undone):
        raise NotFoundError(f"you have no dream {f'{id!r:.60} ' if id else ''}to undo")
    return Dream(id=wanted, steps=tuple(step for steps in undone for step in steps or ()))


def purge(ctx: MemoryContext, ids: Sequence[str], *, apply: bool) -> Purge:
    ctx.require_write()
    ctx.require_full_access("a purge")
    now = ctx.clock()
    wanted = [
        (target, [*map(partial(_id_to_purge, target), names)])
        for target, names in _group_by_context(ctx, ids)
    ]
    reports = []
    for target, own in wanted:
        admits = target.view().scope.admits if ctx.access else None
        # A personal note that was shared has left its original and its trace behind.
        beside = [(other.store, other.project) for other in target.personal_contexts()]
        times = dict.fromkeys(own, now)
        report = purging.purge(
            target.store, target.project, times, admits, apply=apply, beside=beside
        )
        reports.append(report.but(still_in=tuple(target.view().notes(report.still_in))))
    return purging.combined_report(reports, applied=apply)


def list_purged(ctx: MemoryContext) -> list[str]:
    ctx.require_full_access("listing what was purged")
    return sorted(ctx.store.tombstones(ctx.project))


def _group_by_context(
    ctx: MemoryContext, names: Sequence[str]
) -> list[tuple[MemoryContext, list[str]]]:
    if isinstance(names, str):
        raise InputError("ids: give a list")
    here = ctx.view().notes(filter(_ID.fullmatch, names))
    contexts: dict[tuple[int, str], tuple[MemoryContext, list[str]]] = {}
    for name in names:
        target = ctx if name in here else ctx.holding(name)
        contexts.setdefault((id(target.store), target.project), (target, []))[1].append(name)
    return list(contexts.values())


def _id_to_purge(ctx: MemoryContext, name: str) -> str:
    try:
        return resolve(ctx.view(), name, ctx.repo).id
    except NotFoundError:
        if not _ID.fullmatch(name) or ctx.store.entries(ctx.project, [name]):
            raise
        return name


def _edit_lifecycles(
    ctx: MemoryContext,
    names: Sequence[str],
    edit: Callable[[Entry], Lifecycle],
    *,
    follow_merges: bool = False,
) -> list[RetentionStatus]:
    """Apply an edit to each note's lifecycle. Every name is resolved before anything is written."""
    ctx.require_write()
    wanted = []
    for target, own in _group_by_context(ctx, names):
        view = target.view()
        known = view.notes(filter(_ID.fullmatch, own))
        notes = [known.get(name) or resolve(view, name, ctx.repo) for name in own]
        wanted.append(
            (
                target,
                [
                    (lifecycle.merged_into(view, note) if follow_merges else note).id
                    for note in notes
                ],
            )
        )
    found = []
    for target, ids in wanted:
        retry_on_conflict(
            partial(lifecycle.write_lifecycles, target.store, target.project, ids, edit)
        )
        view = target.view()
        found += [view.stamped[id].entry for id in view.notes(ids)]
    return [lifecycle.retention_status(entry, ctx.forgetting, ctx.clock()) for entry in found]
