"""Applies restrictions in an import: the export's erase notes here, and ours keep its text out."""

from dataclasses import replace

from fourfold.errors import validating
from fourfold.model.visibility import Visibility, hiding_keys
from fourfold.retention.withdrawing import withdraw
from fourfold.stores.interface import Store
from fourfold.transfer.exports.format import Export
from fourfold.writing.restrictions import RESTRICTED_PREFIX, read_restrictions


def apply_restrictions(store: Store, project: str, export: Export) -> tuple[Export, set[str]]:
    """Return the export without its restricted versions, and the ids of the notes to leave out."""
    with validating():
        theirs = [
            Visibility.model_validate_json(line.value)
            for line in export.state
            if line.key.startswith(RESTRICTED_PREFIX)
        ]
    withdraw(store, project, theirs)
    known = read_restrictions(store, project)
    hidden = {
        (v.note, v.version) for v in export.versions if known and hiding_keys(known, v.note, v)
    }
    left = {
        note.id: tuple(e for e in note.editions if (note.id, e.version) not in hidden)
        for note in export.notes
    }
    notes = [note.but(editions=left[note.id] or note.editions) for note in export.notes]
    return replace(export, notes=notes), {id for id, editions in left.items() if not editions}
