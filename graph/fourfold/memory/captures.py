"""Implements the methods of `Memory` for capturing notes and holds."""

from collections.abc import Sequence
from datetime import datetime
from typing import get_args

from fourfold.errors import InputError
from fourfold.memory.context import MemoryContext
from fourfold.model.captures import (
    CAPTURE,
    Atom,
    Captured,
    CaptureScope,
    Subject,
    SubjectType,
)
from fourfold.model.drafts import Draft
from fourfold.model.identity import digest
from fourfold.model.records import Revision
from fourfold.model.replies import Brief
from fourfold.model.scope import Scope
from fourfold.model.times import moment
from fourfold.model.verdicts import Reviewer
from fourfold.retrieval import details
from fourfold.retrieval.briefs import brief
from fourfold.retrieval.query import check_among, check_range
from fourfold.rules import subjects
from fourfold.schema.retention_score import FADED, retention_score
from fourfold.text.responsibility import introduced_subjects
from fourfold.text.words import to_nfc
from fourfold.writing import capturing, correcting, intake, restating, verdicts
from fourfold.writing.validation import ValidDraft

#: A hold is read at the start of every session, so it is kept short.
MAX_HOLD = 4_000
_MAIN_THREAD = "main"


def capture(
    ctx: MemoryContext,
    text: str,
    notes: Sequence[Atom],
    *,
    scope: CaptureScope,
    thread: str | None,
    private: bool,
    by: Reviewer,
    commit: str | None,
    overheard: bool,
    llm: bool,
    at: datetime | None,
) -> Captured:
    ctx.require_write()
    check_among("scope", [scope], get_args(CaptureScope))
    check_range("notes", len(notes), 1, capturing.MAX_ATOMS)
    if scope == "task" and not thread:
        raise InputError("thread: name the task that these notes belong to")
    target = ctx.personal_for_writing() if scope == "personal" else ctx
    hidden = private or overheard or scope == "personal" or any(a.suggested for a in notes)
    if hidden and not ctx.viewer:
        raise ctx.no_author_error("a private note")
    capture_context = capturing.CaptureContext(
        scope, thread, by, ctx.viewer, ctx.repo, commit, hidden, llm
    )
    return _store_capture(target, text, notes, capture_context, overheard, at and moment(at))


def hold(ctx: MemoryContext, text: str, thread: str | None) -> Brief | None:
    if len(text) > MAX_HOLD:
        raise InputError(f"text: a hold has at most {MAX_HOLD:,} characters")
    thread = (thread or "").strip()[:200] or _MAIN_THREAD
    domains = ctx.view().scope.domains
    valid = ctx.validate(
        Draft(
            domain="code" if "code" in domains else domains[0],
            kind="hold",
            ref=f"hold-{digest(ctx.repo, thread)}",
            title=thread,
            content=text.strip() or thread,
            at=ctx.clock(),
            repo=ctx.repo,
            source=CAPTURE,
            author=ctx.viewer,
            private=ctx.viewer is not None,
        )
    )
    if not text.strip():
        retire(ctx, valid.id)
        return None
    ctx.pipeline.add([valid])
    return brief(ctx.view().notes([valid.id])[valid.id])


def resolve_blocker(
    ctx: MemoryContext, blocker: str, evidence: str | None, *, by: Reviewer
) -> Revision:
    writer = ctx.verdict_writer(by, ctx.holding(blocker))
    return verdicts.resolve_blocker(writer, blocker, evidence)


def _store_capture(
    ctx: MemoryContext,
    text: str,
    atoms: Sequence[Atom],
    capture_context: capturing.CaptureContext,
    overheard: bool,
    at: datetime | None,
) -> Captured:
    view = ctx.view()
    drafts = [capturing.atom_draft(view, atom, capture_context) for atom in atoms]
    fresh, again, notices = _split_new_from_known(ctx, drafts)
    if overheard:
        fresh, again = _without_repeats(ctx, fresh, at), _without_repeats(ctx, again, at)
    if not fresh and not again:
        return Captured(trace=None, notes=(), notices=tuple(notices))
    trace = ctx.validate(capturing.trace_draft(text, [*fresh, *again], capture_context))
    notes = [
        ctx.validate(d.model_copy(update={"attributes": d.attributes | {"trace": trace.id}}))
        for d in (*fresh, *again)
    ]
    batch = [trace, *new_subjects(ctx, [*fresh, *again]), *notes]
    if overheard:
        now = ctx.clock()
        amend = restating.revive_restated_notes(ctx.store, ctx.project, batch, now)
        intake.store_notes(ctx.store, ctx.project, batch, now, amend=amend)
        correcting.end_corrected_notes(ctx.store, Scope(ctx.project, ctx.viewer), notes, now)
    else:
        _, trouble = ctx.pipeline.add(batch)
        notices += trouble if fresh else []
    if not fresh:
        return Captured(trace=None, notes=(), notices=tuple(notices))
    ids = [note.id for note in notes[: len(fresh)]]
    hidden = (note for note in ctx.view().notes(ids).values() if note.stage == "suppressed")
    notices += [f"{note.id} is suppressed, until `tend restore`." for note in hidden]
    closing = [d for d in fresh if d.private and d.attributes.keys() & {"corrects", "resolves"}]
    notices += ["A private note ends no shared one until it is shared."] * bool(closing)
    return details.captured_reply(ctx.view(), trace.id, ids, notices)


def _split_new_from_known(
    ctx: MemoryContext, drafts: Sequence[Draft]
) -> tuple[list[Draft], list[Draft], list[str]]:
    """Sort drafts by whether the project already has their note.

    Returns:
        The new drafts; the drafts that restate a captured note, reworded as that note; and a notice
        for each draft that is not new.
    """
    view, fresh, again, notices = ctx.view(recall=True), [], [], []
    for draft, known in zip(drafts, capturing.find_repeated_notes(view, drafts), strict=True):
        if ctx.validate(draft).id in (note.id for note in known):
            known = []
        for note in known:
            same = [
                d for d in capturing.with_wording_of(draft, note) if ctx.validate(d).id == note.id
            ]
            alive = (
                retention_score(view.stamped[note.id].entry, ctx.forgetting, ctx.clock()) >= FADED
            )
            if same or (alive and capturing.adds_nothing(draft, note)):
                again += same[:1]
                notices.append(f"Known already, so not stored again: {note.id} {note.name}")
                break
        else:
            fresh.append(draft)
    return fresh, again, notices


def _without_repeats(
    ctx: MemoryContext, drafts: Sequence[Draft], at: datetime | None
) -> list[Draft]:
    """Drop overheard drafts that are stored already, unless they were said again later.

    A transcript repeats the prompts, and a suggestion that was settled must not come back.
    """
    view, found = ctx.view(), []
    for draft in drafts:
        if (note := view.note(ctx.validate(draft).id)) is None:
            found.append(draft)
        elif at and at > max(note.at, note.changed) and note.kind != "suggestion":
            found.append(draft.model_copy(update={"at": at}))
    return found


def new_subjects(ctx: MemoryContext, drafts: Sequence[Draft]) -> list[ValidDraft]:
    """Draft the subjects that these notes name for the first time.

    Everyone can see a subject, so a private note creates none.
    """
    shared = [draft for draft in drafts if not draft.private]
    lists = [draft.attributes.get("subjects") for draft in shared]
    given = sorted(str(name) for found in lists if isinstance(found, list) for name in found)
    # A draft that lists its subjects has named them as its author wants.
    unlisted = (draft for draft in shared if not draft.attributes.get("subjects"))
    named: list[tuple[str, SubjectType | None]] = [
        *sorted(pair for draft in unlisted for pair in introduced_subjects(draft.content)),
        *((name, None) for name in given),
    ]
    wanted = {
        subjects.normalised_name(name): Subject(id="", name=to_nfc(name).strip(), type=type)
        for name, type in named
        if name.strip()
    }
    if not wanted:
        return []
    directory = subjects.SubjectDirectory(ctx.view())
    return [
        ctx.validate(subjects.subject_draft(subject))
        for _, subject in sorted(wanted.items())
        if not directory.knows(subject)
    ]


def retire(ctx: MemoryContext, id: str) -> bool:
    """Retire a note now. Returns False if it was retired already."""
    now = ctx.clock()
    return bool(intake.retire(ctx.store, ctx.project, [id], now, now))
