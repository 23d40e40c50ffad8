"""Merges each subject whose name has combining accents into the one whose name is in NFC."""

from datetime import datetime

from fourfold.graph.view import View
from fourfold.model.records import Note
from fourfold.model.scope import Scope
from fourfold.rules import subjects
from fourfold.stores.interface import Store
from fourfold.stores.records import Change
from fourfold.text.words import to_nfc
from fourfold.writing import intake
from fourfold.writing.validation import validate_draft


def apply(store: Store, project: str, now: datetime) -> None:
    for note in subjects.SubjectDirectory(View(store, Scope(project))).current.values():
        if to_nfc(note.title) != note.title:
            _merge(store, project, note, now)


def _merge(store: Store, project: str, note: Note, now: datetime) -> None:
    old = subjects.subject_from_note(note)
    id = validate_draft(subjects.subject_draft(old)).id
    if id == note.id or id in store.tombstones(project):
        return
    other = View(store, Scope(project)).note(id)
    kept = subjects.subject_from_note(other) if other else old.but(name=to_nfc(old.name))
    aliases = {subjects.normalised_name(alias): alias for alias in (*kept.aliases, *old.aliases)}
    kept = kept.but(type=kept.type or old.type, aliases=tuple(aliases.values()))
    intake.store_notes(store, project, [validate_draft(subjects.subject_draft(kept))], now)
    links = [link for link in store.links(project, [note.id]) if link.target == note.id]
    moved = [link.but(target=id) for link in links]
    store.commit(project, Change(dropped_links=links, links=moved))
    merged = subjects.subject_draft(old, merged_into=id).model_copy(update={"ref": note.ref})
    intake.store_notes(store, project, [validate_draft(merged)], now)
