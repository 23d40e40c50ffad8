"""Tells whether a change has said that it means to undo a note's reason."""

from collections.abc import Iterable

from fourfold.graph.view import View
from fourfold.model.records import Note
from fourfold.model.replies import Brief
from fourfold.schema.keys import cites_key, lookup_spellings
from fourfold.schema.triggers import is_valid_evidence
from fourfold.text.mentions import read_name
from fourfold.text.trailers import undone_names

#: How many of the newest notes that cite a note are read.
_CITING = 50


def is_named(note: Note | Brief, names: Iterable[str]) -> bool:
    """Return whether one of the names is the note's ref, or the start of its id or sha."""
    ref = (note.ref or "").lower()
    for name in map(read_name, names):
        if name.family == "sha":
            if note.id.startswith(name.value) or ref.startswith(name.value):
                return True
        elif ref and (name == read_name(ref) or ref.endswith(f"#{name.value}")):
            return True
    return False


def undone_among(view: View, notes: Iterable[Note]) -> set[str]:
    """Return the ids of the notes that a merged commit, which still holds, names after `Undoes:`.

    A commit supersedes only notes of its own domain, so a decision's status does not tell this.
    """
    notes = list(notes)
    named = declared_undone(view, (name for note in notes for name in (note.id, note.ref) if name))
    return {note.id for note in notes if is_named(note, named)}


def declared_undone(view: View, names: Iterable[str]) -> list[str]:
    """Return all that is named after `Undoes:` by the commits that cite one of these names."""
    keys = {cites_key(spelling) for n in names for spelling in lookup_spellings(read_name(n))}
    citing = view.lookup(keys, _CITING) if keys else {}
    return [
        name
        for commit in view.notes(id for ids in citing.values() for id in ids).values()
        if commit.kind == "commit" and commit.current and is_valid_evidence(commit)
        for name in undone_names(commit.content)
    ]
