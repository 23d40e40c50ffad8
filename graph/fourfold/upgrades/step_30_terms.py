"""Indexes names such as C++, C# and .NET as terms of their own. No text or vector changes."""

from collections import Counter
from dataclasses import replace
from datetime import datetime

from fourfold.graph.indexing import DESCRIPTION_POSITION
from fourfold.graph.view import EVERY_NOTE
from fourfold.model.entries import Entry, Passage
from fourfold.model.vocabulary import DomainName
from fourfold.schema.keys import keys_of
from fourfold.stores.interface import Store
from fourfold.stores.paging import pages
from fourfold.stores.records import Change, NoteWrite
from fourfold.text.words import has_symbolic_name, terms

#: Counts the corrections of the word counts, so that two processes do not both apply one.
_RECOUNTS = "recounts"


def apply(store: Store, project: str, now: datetime) -> None:
    for page in pages(store, project, store.ids(project)):
        entries, change = {stamped.entry.id: stamped for stamped in page}, Change()
        outdated: dict[str, list[Passage]] = {}
        for passage in store.passages(project, entries, None):
            if has_symbolic_name(passage.text):
                stems = _stems(entries[passage.note].entry, passage)
                if stems != passage.terms:
                    outdated.setdefault(passage.note, []).append(replace(passage, terms=stems))
        for id, passages in outdated.items():
            entry, change.stamps[id] = entries[id].entry, entries[id].stamp
            change.notes.append(NoteWrite(entry, keys_of(entry), (), passages))
        if change.notes:
            store.commit(project, change)
    _recount(store, project)


def _stems(entry: Entry, passage: Passage) -> str:
    stems = terms(passage.text)
    described = passage.position == DESCRIPTION_POSITION and not _is_revision(entry, passage)
    return " ".join(dict.fromkeys(stems) if described else stems)


def _recount(store: Store, project: str) -> None:
    """Correct the word counts.

    They are recounted from all passages, because an earlier step may have written notes with the
    new stems.
    """
    counts: Counter[tuple[DomainName, str]] = Counter()
    with store.snapshot(project) as snapshot:
        done = snapshot.state(project, _RECOUNTS).get(_RECOUNTS)
        for page in pages(snapshot, project, snapshot.ids(project)):
            shared = {s.entry.id: s.entry for s in page if s.entry.owner is None}
            held = {
                (passage.note, term)
                for passage in snapshot.passages(project, shared, None)
                if passage.until is None and not _is_revision(shared[passage.note], passage)
                for term in passage.terms.split()
            }
            counts.update((shared[id].domain, term) for id, term in held)
        counts.subtract(snapshot.vocabulary(project))
    # The vocabulary also counts notes and kinds. Those are not words, so leave them alone.
    wrong = {key: n for key, n in counts.items() if n and key[1][:1] not in (EVERY_NOTE, "#")}
    if wrong:
        state: dict[str, str | None] = {_RECOUNTS: str(int(done or 0) + 1)}
        store.commit(
            project, Change(word_counts=wrong, expected_state={_RECOUNTS: done}, state=state)
        )


def _is_revision(entry: Entry, passage: Passage) -> bool:
    return any(revision.id == passage.id for revision in entry.revisions)
