"""Marks a note as `original` if its file had only one commit when it was read.

Such a note's text is valid from the date that it states. The first stored version of any other note
may already have been edited.
"""

from datetime import datetime
from itertools import islice

from fourfold.joining import bookmarks
from fourfold.model.times import moment
from fourfold.schema.keys import keys_of
from fourfold.stores.interface import Store
from fourfold.stores.records import Change, NoteWrite
from fourfold.writing.intake import BATCH_SIZE


def apply(store: Store, project: str, now: datetime) -> None:
    # Skip shallow clones, whose oldest commit only appears to add its files.
    whole = [
        marks
        for marks in bookmarks.read(store, project).values()
        if not any(mark.get("cut") for mark in marks.values())
    ]
    added = {
        id: moment(mark["changed"])
        for marks in whole
        for mark in marks.values()
        if mark.get("traced")
        and mark.get("created") == mark["changed"]
        and not mark.get("versioned")
        for id in mark.get("notes", {}).keys() - mark.get("copies", {}).keys()
    }
    remaining = iter(added)
    while batch := list(islice(remaining, BATCH_SIZE)):
        change = Change()
        for id, stamped in store.entries(project, batch).items():
            version = stamped.entry.latest
            if version.at < version.changed == added[id] and not version.original:
                entry = stamped.entry.but(latest=version.but(original=True))
                change.notes.append(NoteWrite(entry, keys_of(entry), [entry.latest]))
                change.stamps[id] = stamped.stamp
        if change.notes:
            store.commit(project, change)
