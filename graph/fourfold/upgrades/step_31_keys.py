"""Updates notes' lookup keys for names in NFC, short shas and one-letter file names."""

from datetime import datetime

from fourfold.model.entries import Entry
from fourfold.schema.keys import keys_of, mentions_of
from fourfold.stores.interface import Store
from fourfold.stores.paging import pages
from fourfold.stores.records import Change, Job, NoteWrite

#: The lengths of sha that earlier releases recognised in a text.
_KNOWN_DIGITS = range(7, 41)


def apply(store: Store, project: str, now: datetime) -> None:
    for page in pages(store, project, store.ids(project)):
        found, change = {stamped.entry.id: stamped for stamped in page}, Change()
        keys = {id: keys_of(stamped.entry) for id, stamped in found.items()}
        misfiled = store.find_wrong_keys(project, keys)
        for id in misfiled:
            change.stamps[id] = found[id].stamp
            change.notes.append(NoteWrite(found[id].entry, keys[id]))
        change.queued = [Job(id, "link") for id in misfiled if _cites_unread_sha(found[id].entry)]
        if change.notes:
            store.commit(project, change)


def _cites_unread_sha(entry: Entry) -> bool:
    names = (mention.name for mention in mentions_of(entry.latest, entry.kind))
    shas = (name.value for name in names if name.family == "sha")
    return any(len(sha) not in _KNOWN_DIGITS or sha.isdigit() or sha.isalpha() for sha in shas)
