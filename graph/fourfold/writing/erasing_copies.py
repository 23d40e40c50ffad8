"""Erases the notes that a verdict added, when it is taken back.

Retiring them would not do: a retired note can still be read, and the verdict may have shared it.
"""

from collections.abc import Callable, Collection
from datetime import datetime

from fourfold.graph.indexing import write_versions
from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.rules import consequences
from fourfold.stores.records import Change
from fourfold.stores.retrying import retry_on_conflict


def erase_added(new_view: Callable[[], View], ids: Collection[str], now: datetime) -> None:
    """Erase these notes and what followed from them, without a tombstone.

    A note stays if somebody has edited it since, and a subject if another note is about it.
    """

    def attempt() -> None:
        work = UnitOfWork(view := new_view())
        gone = [
            note.id
            for note in view.notes(ids).values()
            if note.version == 1
            and (note.kind != "subject" or all(k.source in ids for k in work.links_at(note.id)))
        ]
        for link in [link for id in gone for link in work.links_at(id)]:
            work.drop_link(link)
        consequences.apply_consequences(work, gone, now)
        change, counted = work.change(gone), Change()
        for entry in (view.stamped[id].entry for id in gone):
            write_versions(counted, None, entry, [entry.latest], [])
        change.word_counts = {key: -count for key, count in counted.word_counts.items()}
        change.erased, change.may_return = dict.fromkeys(gone, now), frozenset(gone)
        view.commit(change)

    retry_on_conflict(attempt)
