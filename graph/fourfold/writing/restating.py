"""A statement that is made again: it is current, it holds in both places, and its date is new."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import get_args

from pydantic import JsonValue

from fourfold.graph.note_names import named
from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.model import applicability
from fourfold.model.captures import CAPTURE, CaptureScope
from fourfold.model.entries import Entry
from fourfold.model.identity import digest
from fourfold.model.records import Note, Revision, Version
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import ASIDE_KINDS, PAST
from fourfold.rules import closing, consequences
from fourfold.schema.domains.declaration import GENERAL_KINDS
from fourfold.stores.interface import Filter, Store
from fourfold.stores.retrying import retry_on_conflict
from fourfold.text.statements import statement
from fourfold.text.words import composed, terms
from fourfold.writing.validation import ValidDraft, construct, validate_draft

#: The same words sooner than this are a retry, which changes nothing.
_RETRY = timedelta(minutes=10)
#: Orders two events that one clock reading would not.
_TICK = timedelta(microseconds=1)
_MOST_TAGS = 100
_TERMS, _RIVALS = 32, 10
#: Enough for "runs" against "does not run", or a value and its unit against another.
_DIFFERING_WORDS = 4
_LISTS = ("paths", "subjects", "service", "environment", "stakeholder")


def amender(
    store: Store, project: str, batch: Sequence[ValidDraft], now: datetime
) -> Callable[[ValidDraft, Entry | None], ValidDraft]:
    """Make current again the notes that these drafts state again, and return what
    `intake.store_notes` then needs in order to date the drafts and join them with those notes."""
    dates = {
        admitted.id: date
        for admitted in batch
        if admitted.kind not in ASIDE_KINDS and admitted.draft.status not in PAST
        if (date := retry_on_conflict(partial(_revive, store, project, admitted, now)))
    }

    def amend(admitted: ValidDraft, entry: Entry | None) -> ValidDraft:
        if entry is None or not _states_again(admitted, entry):
            return admitted
        old, new = entry.latest, construct(admitted, 1, now, now, now)
        changes: dict[str, object] = {"at": dates.get(admitted.id, admitted.draft.at)}
        if old.status != "retired" and not old.ref:
            changes["attributes"] = _joined_attributes(old, new)
            if new.source == CAPTURE and not set(old.tags) <= set(new.tags):
                changes["tags"] = tuple(dict.fromkeys([*old.tags, *new.tags]))[:_MOST_TAGS]
        return validate_draft(admitted.draft.model_copy(update=changes))

    return amend


def _states_again(admitted: ValidDraft, entry: Entry) -> bool:
    """Somebody wrote it down, and no file holds it. Under a ref, any difference is an edit."""
    draft, kind = admitted.draft, admitted.kind
    written = kind in GENERAL_KINDS or (draft.source == CAPTURE and kind not in ASIDE_KINDS)
    edits = draft.ref and admitted.fingerprint != entry.editions[-1].fingerprint
    return written and not (edits or draft.path or draft.part) and draft.status not in PAST


def _revive(store: Store, project: str, admitted: ValidDraft, now: datetime) -> datetime | None:
    """Returns the note's new date, if it needs one."""
    draft = admitted.draft
    space = UnitOfWork(View(store, Scope(project, draft.author if draft.private else None)))
    if (note := space.note(admitted.id)) is None:
        return None
    entry = space.view.stamped[note.id].entry
    again = _states_again(admitted, entry)
    if (life := entry.life) and note.stage == "archived":
        entered = max(now, (life.entered or now) + _TICK)
        space.put_life(note.id, life.but(woken=now, phase="active", entered=entered))
    endings = closing.supersessions_of(space, note.id) if again else []
    # A draft that is dated before the note ended is an old one, delivered again.
    if endings and not any(draft.at and draft.at <= _decided(space, r) for r in endings):
        at = max(draft.at or now, *(ending.at + _TICK for ending in endings))
        _end_all(space, note, admitted, endings, at)
        consequences.follow(space, [note.id], now)
    if space.revised():
        store.commit(project, space.change([note.id]))
    if not again or closing.supersessions_of(space, note.id):
        return None
    later = [r.until for r in space.revisions(note.id) if r.status and r.until]
    said = note.but(attributes=draft.attributes)
    names = (name for attribute in closing.CLOSING for name in said.strings(attribute))
    later += [n.at for name in names for n in named(space.view, name, draft.repo) if n.current]
    if later := [at for at in later if at > note.at]:
        return max(draft.at or now, *later)
    is_retry = draft.at is not None or now - note.recorded < _RETRY
    return now if not is_retry and (draft.source == CAPTURE or _is_disputed(space, note)) else None


def _is_disputed(space: UnitOfWork, note: Note) -> bool:
    """Whether a later note says it with a small difference, so that the order of the two counts."""
    own, view = statement(note.content).words, space.view
    where = Filter(note.domain, (note.kind,), after=note.at + _TICK)
    (alike,) = view.matching(where, [list(dict.fromkeys(terms(note.content)))[:_TERMS]], _RIVALS)
    rivals = (statement(other.content).words for other in view.notes(alike).values())
    return any(len(set(own) ^ set(words)) <= _DIFFERING_WORDS for words in rivals)


def _end_all(
    space: UnitOfWork, note: Note, admitted: ValidDraft, endings: list[Revision], at: datetime
) -> None:
    """Its corrections give way in turn, but a person's not to an agent."""
    draft = admitted.draft
    by_person = draft.attributes.get("by") == "person" or draft.source == "cli"
    corrections = _corrections(space, note)
    for ending in endings:
        _end(space, ending, at)
    for correction in corrections:
        outranks = by_person or correction.attributes.get("by") != "person"
        if outranks and closing.may_end(note, correction):
            closing.end_note(space, correction, note, "person" if by_person else "agent", at)


def _joined_attributes(old: Version, new: Version) -> dict[str, JsonValue]:
    attributes = dict(new.attributes)
    for name in _LISTS:
        values = {composed(value): value for value in (*old.strings(name), *new.strings(name))}
        if len(values) > len(new.strings(name)):
            attributes[name] = [*values.values()]
    both = applicability.joined([*applicability.places_of(old), *applicability.places_of(new)])
    # Without files, a statement for the whole project is the same from every repository.
    if len(both) > 1 and any(place.paths or place.scope != "project" for place in both):
        attributes[applicability.PLACES] = applicability.stored(both)
        if new.source == CAPTURE:
            attributes["scope"] = max(
                (place.scope for place in both), key=get_args(CaptureScope).index
            )
    if new.source == CAPTURE:
        kept = ("pinned", "strength", "llm")
        attributes = {
            name: old.attributes[name] for name in kept if name in old.attributes
        } | attributes
        if old.attributes.get("by") == "person":
            attributes["by"] = "person"
    return attributes


def _decided(space: UnitOfWork, ending: Revision) -> datetime:
    """A dream may find a change long after it was stated."""
    evidence = space.view.notes(ending.evidence if ending.trigger != "resolution" else ())
    return max((note.at for note in evidence.values()), default=ending.at)


def _corrections(space: UnitOfWork, note: Note) -> list[Note]:
    """The current corrections of it, and of its corrections."""
    found, seen, pending = [], {note.id}, [note]
    while pending:
        endings = closing.supersessions_of(space, pending.pop().id)
        later = {id for r in endings if r.trigger == "correction" for id in r.evidence} - seen
        seen |= later
        for other in space.view.notes(sorted(later)).values():
            if other.current and other.kind in GENERAL_KINDS and other.path is None:
                found.append(other)
            pending.append(other)
    return found


def _end(space: UnitOfWork, ending: Revision, at: datetime) -> None:
    """It stays for `as_of`, under an id of its own, so that the same evidence can count again."""
    space.drop_revision(ending)
    space.put_revision(ending.but(id=digest("ended", ending.id, at), until=at))
    for evidence in ending.evidence:
        for link in space.between(ending.note, evidence):
            if link.source == evidence and link.state == "accepted":
                space.drop_link(link)
