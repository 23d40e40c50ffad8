"""Handles a statement that is written again.

Its note becomes current again, applies in both the old and the new places, and gets a new date.
"""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import get_args

from pydantic import JsonValue

from fourfold.graph.note_names import find_notes
from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.model import applicability
from fourfold.model.captures import CAPTURE, CaptureScope, stated_by
from fourfold.model.entries import Entry
from fourfold.model.identity import digest
from fourfold.model.records import Note, Revision, Version
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import ASIDE_KINDS, PAST
from fourfold.rules import closing, consequences
from fourfold.schema.domains.declaration import GENERAL_KINDS
from fourfold.stores.interface import Store
from fourfold.stores.records import Filter
from fourfold.stores.retrying import retry_on_conflict
from fourfold.text.statements import parse_statement
from fourfold.text.words import terms, to_nfc
from fourfold.writing.validation import ValidDraft, build_version, validate_draft

#: The same text again within this time is a retry, which changes nothing.
_RETRY_WINDOW = timedelta(minutes=10)
#: Added to a time to order two events that have the same clock reading.
_TICK = timedelta(microseconds=1)
_MAX_TAGS = 100
_MAX_TERMS, _MAX_CANDIDATES = 32, 10
#: Two statements that differ in at most this many words may dispute each other. It is enough for
#: "runs" against "does not run", or for one value and unit against another.
_DIFFERING_WORDS = 4
_LIST_ATTRIBUTES = ("paths", "subjects", "service", "environment", "stakeholder")


def revive_restated_notes(
    store: Store, project: str, batch: Sequence[ValidDraft], now: datetime
) -> Callable[[ValidDraft, Entry | None], ValidDraft]:
    """Make the notes that these drafts restate current again.

    Returns:
        The `amend` function for `intake.store_notes`, which dates each draft and merges its
        attributes with those of its note.
    """
    dates = {
        valid.id: date
        for valid in batch
        if valid.kind not in ASIDE_KINDS and valid.draft.status not in PAST
        if (date := retry_on_conflict(partial(_revive, store, project, valid, now)))
    }

    def amend(valid: ValidDraft, entry: Entry | None) -> ValidDraft:
        if entry is None or not _is_restatement(valid, entry):
            return valid
        old, new = entry.latest, build_version(valid, 1, now, now, now)
        changes: dict[str, object] = {"at": dates.get(valid.id, valid.draft.at)}
        if old.status != "retired" and not old.ref:
            changes["attributes"] = _merge_attributes(old, new)
            if new.source == CAPTURE and not set(old.tags) <= set(new.tags):
                changes["tags"] = tuple(dict.fromkeys([*old.tags, *new.tags]))[:_MAX_TAGS]
        return validate_draft(valid.draft.model_copy(update=changes))

    return amend


def _is_restatement(valid: ValidDraft, entry: Entry) -> bool:
    """Whether the draft restates a note that somebody wrote down and that comes from no file.

    If the draft has a `ref`, any difference makes it an edit instead.
    """
    draft, kind = valid.draft, valid.kind
    written = kind in GENERAL_KINDS or (draft.source == CAPTURE and kind not in ASIDE_KINDS)
    edits = draft.ref and valid.fingerprint != entry.editions[-1].fingerprint
    return written and not (edits or draft.path or draft.part) and draft.status not in PAST


def _revive(store: Store, project: str, valid: ValidDraft, now: datetime) -> datetime | None:
    """Make an archived or superseded note current again. Returns its new date, if it needs one."""
    draft = valid.draft
    work = UnitOfWork(View(store, Scope(project, draft.author if draft.private else None)))
    if (note := work.note(valid.id)) is None:
        return None
    entry = work.view.stamped[note.id].entry
    again = _is_restatement(valid, entry)
    if (lifecycle := entry.life) and note.stage == "archived":
        entered = max(now, (lifecycle.entered or now) + _TICK)
        work.put_lifecycle(note.id, lifecycle.but(woken=now, phase="active", entered=entered))
    supersessions = closing.supersessions_of(work, note.id) if again else []
    # A draft that is dated before the note was superseded is an old one, delivered again.
    if supersessions and not any(
        draft.at and draft.at <= _evidence_time(work, r) for r in supersessions
    ):
        at = max(draft.at or now, *(supersession.at + _TICK for supersession in supersessions))
        _end_supersessions(work, note, valid, supersessions, at)
        consequences.apply_consequences(work, [note.id], now)
    if work.revised():
        store.commit(project, work.change([note.id]))
    if not again or closing.supersessions_of(work, note.id):
        return None
    later = [r.until for r in work.revisions(note.id) if r.status and r.until]
    said = note.but(attributes=draft.attributes)
    names = (name for attribute in closing.CLOSING_ATTRIBUTES for name in said.strings(attribute))
    later += [n.at for name in names for n in find_notes(work.view, name, draft.repo) if n.current]
    if later := [at for at in later if at > note.at]:
        return max(draft.at or now, *later)
    is_retry = draft.at is not None or now - note.recorded < _RETRY_WINDOW
    return now if not is_retry and (draft.source == CAPTURE or _is_disputed(work, note)) else None


def _is_disputed(work: UnitOfWork, note: Note) -> bool:
    """Whether a later note says nearly the same, so that it matters which of them is newer."""
    own, view = parse_statement(note.content).words, work.view
    where = Filter(note.domain, (note.kind,), after=note.at + _TICK)
    (alike,) = view.matching(
        where, [list(dict.fromkeys(terms(note.content)))[:_MAX_TERMS]], _MAX_CANDIDATES
    )
    rivals = (parse_statement(other.content).words for other in view.notes(alike).values())
    return any(len(set(own) ^ set(words)) <= _DIFFERING_WORDS for words in rivals)


def _end_supersessions(
    work: UnitOfWork, note: Note, valid: ValidDraft, supersessions: list[Revision], at: datetime
) -> None:
    """End a note's supersessions, and supersede its corrections in turn.

    An agent cannot supersede a person's correction.
    """
    by = stated_by(valid.draft)
    corrections = _corrections(work, note)
    for supersession in supersessions:
        _end_supersession(work, supersession, at)
    for correction in corrections:
        outranks = by == "person" or stated_by(correction) == "agent"
        if outranks and closing.may_end(note, correction):
            closing.end_note(work, correction, note, by, at)


def _merge_attributes(old: Version, new: Version) -> dict[str, JsonValue]:
    attributes = dict(new.attributes)
    for name in _LIST_ATTRIBUTES:
        values = {to_nfc(value): value for value in (*old.strings(name), *new.strings(name))}
        if len(values) > len(new.strings(name)):
            attributes[name] = [*values.values()]
    both = applicability.merge_places(
        [*applicability.places_of(old), *applicability.places_of(new)]
    )
    # A project-wide statement that names no files is the same from every repository.
    if len(both) > 1 and any(place.paths or place.scope != "project" for place in both):
        attributes[applicability.PLACES] = applicability.places_as_json(both)
        if new.source == CAPTURE:
            attributes["scope"] = max(
                (place.scope for place in both), key=get_args(CaptureScope).index
            )
    if new.source == CAPTURE:
        kept = ("pinned", "strength", "llm")
        attributes = {
            name: old.attributes[name] for name in kept if name in old.attributes
        } | attributes
        if stated_by(old) == "person":
            attributes["by"] = "person"
    return attributes


def _evidence_time(work: UnitOfWork, supersession: Revision) -> datetime:
    """Return when a supersession's evidence was stated. A dream may act on it much later."""
    evidence = work.view.notes(
        supersession.evidence if supersession.trigger != "resolution" else ()
    )
    return max((note.at for note in evidence.values()), default=supersession.at)


def _corrections(work: UnitOfWork, note: Note) -> list[Note]:
    """Return the current corrections of a note, and of its corrections."""
    found, seen, pending = [], {note.id}, [note]
    while pending:
        supersessions = closing.supersessions_of(work, pending.pop().id)
        later = {id for r in supersessions if r.trigger == "correction" for id in r.evidence} - seen
        seen |= later
        for other in work.view.notes(sorted(later)).values():
            if other.current and other.kind in GENERAL_KINDS and other.path is None:
                found.append(other)
            pending.append(other)
    return found


def _end_supersession(work: UnitOfWork, supersession: Revision, at: datetime) -> None:
    """End a supersession at a given time.

    It is kept for `as_of` under a new id, so that the same evidence can supersede the note again.
    """
    work.drop_revision(supersession)
    work.put_revision(supersession.but(id=digest("ended", supersession.id, at), until=at))
    for evidence in supersession.evidence:
        for link in work.between(supersession.note, evidence):
            if link.source == evidence and link.state == "accepted":
                work.drop_link(link)
