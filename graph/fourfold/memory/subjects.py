"""Implements the methods of `Memory` for naming, merging and splitting subjects."""

from collections.abc import Sequence

from pydantic import ValidationError

from fourfold.errors import InputError, explain
from fourfold.graph.note_names import resolve
from fourfold.memory.context import MemoryContext
from fourfold.model.captures import Subject, SubjectType
from fourfold.model.records import Link
from fourfold.model.verdicts import Choice
from fourfold.rules import subjects
from fourfold.rules.subjects import SubjectDirectory, normalised_name
from fourfold.stores.records import Change
from fourfold.text.words import to_nfc
from fourfold.writing import verdicts


def list_subjects(ctx: MemoryContext) -> list[Subject]:
    found = map(subjects.subject_from_note, SubjectDirectory(ctx.view()).current.values())
    return sorted(found, key=lambda subject: subject.name.casefold())


def find_subject(ctx: MemoryContext, name: str) -> Subject:
    return subjects.subject_from_note(SubjectDirectory(ctx.view()).one(name))


def list_mentions(ctx: MemoryContext) -> list[Link]:
    view = ctx.view()
    known = SubjectDirectory(view).current
    found = [k for k in view.links(known) if k.state == "proposed" and k.target in known]
    return sorted(found, key=lambda link: link.since, reverse=True)


def name_subject(
    ctx: MemoryContext, name: str, type: SubjectType | None, aliases: Sequence[str]
) -> Subject:
    ctx.require_full_access("naming a subject")
    same = [
        s for s in list_subjects(ctx) if normalised_name(name) in (normalised_name(s.name), s.id)
    ]
    old = same[0] if same else _new_subject(name)
    (id,) = _store_subjects(ctx, _with_aliases(old, aliases).but(type=type or old.type))
    return find_subject(ctx, id)


def merge_subjects(ctx: MemoryContext, name: str, into: str) -> Subject:
    ctx.require_full_access("merging subjects")
    ctx.require_write()
    old, kept = find_subject(ctx, name), find_subject(ctx, into)
    if old.id == kept.id:
        raise InputError(f"{name!r:.100} and {into!r:.100} are one subject already")
    # A verdict on the old one holds for both, including one on someone's private note.
    links = ctx.store.links(ctx.project, [old.id])
    verdict_links = [k for k in links if k.target == old.id and k.origin != "reference"]
    moved = [link.but(target=kept.id) for link in verdict_links if link.state == "accepted"]
    ctx.store.commit(ctx.project, Change(links=moved))
    _store_subjects(ctx, _with_aliases(kept, [old.name, *old.aliases]), merged=old)
    return find_subject(ctx, kept.id)


def split_subject(
    ctx: MemoryContext, name: str, new: str, aliases: Sequence[str], notes: Sequence[str]
) -> Subject:
    ctx.require_full_access("splitting a subject")
    old, view = find_subject(ctx, name), ctx.view()
    taken = [resolve(view, note, ctx.repo).id for note in notes]
    if normalised_name(new) in {normalised_name(subject.name) for subject in list_subjects(ctx)}:
        raise InputError(f"there is a subject called {new!r:.100} already")
    leaving = {normalised_name(alias) for alias in (new, *aliases)}
    left = old.but(aliases=tuple(a for a in old.aliases if normalised_name(a) not in leaving))
    _, id = _store_subjects(ctx, left, _with_aliases(_new_subject(new), aliases).but(type=old.type))
    for note in taken:
        join = Choice(action="accept", source=note, target=id, type="relates_to")
        leave = join.but(action="reject", target=old.id, reason=f"split to {new}")
        verdicts.give(
            ctx.verdict_writer("person"), [join.but(reason=f"split from {old.name}"), leave]
        )
    return find_subject(ctx, id)


def _store_subjects(
    ctx: MemoryContext, *changed: Subject, merged: Subject | None = None
) -> list[str]:
    try:
        drafts = [subjects.subject_draft(subject) for subject in changed]
    except ValidationError as error:
        raise InputError(f"subject: {explain(error)}") from None
    drafts += [subjects.subject_draft(merged, merged_into=changed[0].id)] if merged else []
    valid = [ctx.validate(draft) for draft in drafts]
    ctx.pipeline.add(valid)
    return [one.id for one in valid]


def _new_subject(name: str) -> Subject:
    return Subject(id="", name=" ".join(to_nfc(name).split()))


def _with_aliases(subject: Subject, aliases: Sequence[str]) -> Subject:
    spelled = (" ".join(alias.split()) for alias in (*subject.aliases, *aliases))
    distinct = {normalised_name(alias): alias for alias in spelled if alias}
    distinct.pop(normalised_name(subject.name), None)
    return subject.but(aliases=tuple(distinct.values()))
