"""Implements the methods of `Memory` that keep, share or discard a suggestion or a private note."""

from dataclasses import dataclass

from fourfold.errors import InputError, validating
from fourfold.graph.note_names import resolve
from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.memory.captures import new_subjects, retire
from fourfold.memory.context import MemoryContext
from fourfold.model.captures import OVERHEARD_TAG
from fourfold.model.drafts import Draft
from fourfold.model.records import Note
from fourfold.model.replies import Brief
from fourfold.model.verdicts import Action, Reviewer
from fourfold.retrieval.briefs import brief
from fourfold.writing.verdict_history import Ruled


@dataclass(frozen=True, slots=True)
class Settled:
    note: Brief
    """The note that it became. If it was discarded, the note as it was."""
    verdict: str | None


def keep(ctx: MemoryContext, suggestion: str, by: Reviewer = "person") -> Settled:
    return _replace_note(ctx, ctx, _find_suggestion(ctx, suggestion), "keep", by)


def discard(ctx: MemoryContext, suggestion: str, by: Reviewer = "person") -> Settled:
    ctx.require_write()
    found = resolve(ctx.view(), suggestion, ctx.repo)
    if not (found.private and OVERHEARD_TAG in found.tags):
        found = _find_suggestion(ctx, suggestion)
    return Settled(brief(found), _retire(ctx, ctx, found, "discard", by, ()))


def share(ctx: MemoryContext, note: str, by: Reviewer = "person") -> Settled:
    ctx.require_write()
    target = ctx.holding(note)
    found = resolve(target.view(), note, ctx.repo)
    if not found.private or found.kind in ("trace", "hold"):
        raise InputError(f"{found.name} is not a private note that can be shared")
    return _replace_note(ctx, target, found, "share", by)


def _find_suggestion(ctx: MemoryContext, name: str) -> Note:
    ctx.require_write()
    found = resolve(ctx.view(), name, ctx.repo)
    if found.kind != "suggestion":
        raise InputError(f"{found.name} is a {found.kind}, not a suggestion")
    return found


def _replace_note(
    ctx: MemoryContext, target: MemoryContext, note: Note, action: Action, by: Reviewer
) -> Settled:
    """Store a copy of a suggestion or private note, and retire the original in `target`."""
    attributes = {k: v for k, v in note.attributes.items() if k != "suggests"}
    if attributes.get("scope") == "personal":
        attributes["scope"] = "project"
    kept = {name: getattr(note, name) for name in Draft.model_fields if hasattr(note, name)}
    kind = next(iter(note.strings("suggests")), "fact") if note.kind == "suggestion" else note.kind
    changes = {"kind": kind, "attributes": attributes, "private": action == "keep", "changed": None}
    if target is not ctx:
        changes["author"] = ctx.viewer
    with validating():
        draft = Draft.model_validate(
            kept | changes | {"status": "active" if note.status == "retired" else note.status}
        )
    batch = [*new_subjects(ctx, [draft]), ctx.validate(draft)]
    outcomes, _ = ctx.pipeline.add(batch)
    made = tuple(one.id for one, outcome in zip(batch, outcomes, strict=True) if outcome == "new")
    verdict = _retire(ctx, target, note, action, by, made)
    return Settled(brief(resolve(ctx.view(), batch[-1].id, None)), verdict)


def _retire(
    ctx: MemoryContext,
    target: MemoryContext,
    note: Note,
    action: Action,
    by: Reviewer,
    made: tuple[str, ...],
) -> str | None:
    """Retire the note that a verdict is about. Returns the verdict's id, if it changed anything."""
    writer = ctx.verdict_writer(by, target)
    retired = retire(target, note.id)
    if not (retired or made):
        return None
    work = UnitOfWork(target.view())
    ruled = Ruled(action=action, on="note", notes=(note.id,), made=made, retired=retired)
    id = writer.add_to_history(work, [ruled])
    work.view.commit(work.change([]))
    return id
