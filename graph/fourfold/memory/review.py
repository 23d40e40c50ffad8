"""Implements the methods of `Memory` for giving verdicts, listing them and taking them back."""

from collections.abc import Sequence

from fourfold.errors import InputError, NotFoundError
from fourfold.graph.note_names import resolve
from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.memory import suggestions
from fourfold.memory.context import MemoryContext
from fourfold.model.records import Finding, Link, Revision
from fourfold.model.replies import Records
from fourfold.model.verdicts import (
    MOST_CHOICES,
    Action,
    Choice,
    Given,
    History,
    PastChoice,
    PastVerdict,
    Reviewer,
    is_verdict_id,
)
from fourfold.model.vocabulary import LINK_TYPES, FindingState, LinkType
from fourfold.retrieval import details
from fourfold.retrieval.briefs import brief_without_text
from fourfold.retrieval.query import check_range
from fourfold.stores.records import ALL
from fourfold.writing import intake, staleness, taking_back, verdict_history, verdicts
from fourfold.writing.erasing_copies import erase_added
from fourfold.writing.verdict_history import HistoryEntry

_SETTLING: dict[FindingState, Action] = {
    "open": "reopen",
    "resolved": "resolve",
    "dismissed": "dismiss",
}
_ON_NOTES = {"keep": suggestions.keep, "share": suggestions.share, "discard": suggestions.discard}
_MOST_LISTED = 1_000


def give_verdict(ctx: MemoryContext, choices: Sequence[Choice], *, by: Reviewer) -> Given:
    ctx.require_write()
    check_range("choices", len(choices), 1, MOST_CHOICES)
    if not any(choice.action in _ON_NOTES for choice in choices):
        target = ctx.holding(choices[0].source) if choices[0].source else ctx
        return verdicts.give(ctx.verdict_writer(by, target), choices)
    if len(choices) > 1:
        raise InputError("choices: keep, share or discard one note at a time")
    (choice,) = choices
    view = ctx.holding(choice.id).view()
    if choice.seen:
        staleness.check_note(UnitOfWork(view), resolve(view, choice.id, ctx.repo), choice.seen)
    return Given(verdict=_ON_NOTES[choice.action](ctx, choice.id, by).verdict)


def link(
    ctx: MemoryContext,
    source: str,
    target: str,
    *,
    accept: bool,
    type: LinkType | None,
    reason: str,
    by: Reviewer,
) -> Link:
    if type is not None and type not in LINK_TYPES:
        raise InputError(f"type: use one of {', '.join(LINK_TYPES)}")
    action: Action = "accept" if accept else "reject"
    choice = Choice(action=action).but(source=source, target=target, type=type, reason=reason)
    return give_verdict(ctx, [choice], by=by).links[0]


def settle(ctx: MemoryContext, finding: str, state: FindingState, *, by: Reviewer) -> Finding:
    if state not in _SETTLING:
        raise InputError(f"state: use one of {', '.join(_SETTLING)}")
    return give_verdict(ctx, [Choice(action=_SETTLING[state], id=finding)], by=by).findings[0]


def revise(
    ctx: MemoryContext, note: str, context: str, *, evidence: Sequence[str], by: Reviewer
) -> Revision:
    return verdicts.revise(ctx.verdict_writer(by, ctx.holding(note)), note, context, evidence)


def undo(ctx: MemoryContext, revision: str) -> Revision:
    writer = ctx.verdict_writer("person", _context_with_revision(ctx, revision))
    return taking_back.undo_revision(writer, revision)


def take_back(ctx: MemoryContext, name: str, other: str | None) -> Records:
    if other is None and is_verdict_id(name):
        return _take_back_by_id(ctx, name)
    target = _context_with_revision(ctx, name) if other is None else ctx.holding(name)
    writer = ctx.verdict_writer("person", target)
    restored = taking_back.take_back_named(writer, name, other)
    target.pipeline.link(writer.queued)
    return restored


def history(ctx: MemoryContext, *, limit: int, skip: int) -> History:
    check_range("limit", limit, 1, _MOST_LISTED)
    check_range("skip", skip, 0, ALL)
    found = [
        (work, entries)
        for work in (UnitOfWork(target.view()) for target in ctx.with_personal())
        for entries in verdict_history.visible_verdicts(work.view).values()
    ]
    found.sort(key=lambda one: one[1][0].at, reverse=True)
    shown = (_past_verdict(work, entries) for work, entries in found[skip : skip + limit])
    return History(verdicts=tuple(shown), total=len(found))


def _past_verdict(work: UnitOfWork, entries: list[HistoryEntry]) -> PastVerdict:
    choices = (
        PastChoice(
            action=entry.action,
            on=entry.on,
            type=entry.type,
            notes=tuple(map(brief_without_text, work.view.notes(entry.notes).values())),
            standing=verdict_history.standing_of(work, entry),
        )
        for entry in entries
    )
    first = entries[0]
    return PastVerdict(
        id=first.verdict, at=first.at, by=first.by, author=first.author, choices=tuple(choices)
    )


def _take_back_by_id(ctx: MemoryContext, id: str) -> Records:
    ctx.require_write()
    for target in ctx.with_personal():
        if entries := verdict_history.visible_verdicts(target.view()).get(id):
            break
    else:
        raise NotFoundError(f"no verdict has the id {id!r}")
    if entries[0].on == "note":
        _bring_back_note(ctx, target, entries[0])
        return Records()
    writer = ctx.verdict_writer("person", target)
    restored = taking_back.take_back_entries(writer, entries)
    target.pipeline.link(writer.queued)
    return restored


def _bring_back_note(ctx: MemoryContext, target: MemoryContext, entry: HistoryEntry) -> None:
    """Take back keeping, sharing or discarding a note. Each step can be repeated after a crash."""
    work, now = UnitOfWork(target.view()), ctx.clock()
    taking_back.require_standing(work, [entry])
    if entry.made:
        erase_added(ctx.view, entry.made, now)
    if entry.retired:
        intake.reinstate(target.store, target.project, entry.notes[0], now)
    verdict_history.write(work, entry.but(taken_back=True))
    work.view.commit(work.change([]))


def _context_with_revision(ctx: MemoryContext, name: str) -> MemoryContext:
    """Return the context that has a revision with this id, or else a note of this name."""
    for other in ctx.personal_contexts():
        if any(r.id.startswith(name) for r in details.revisions(other.view(), None, ALL)):
            return other
    return ctx.holding(name)
