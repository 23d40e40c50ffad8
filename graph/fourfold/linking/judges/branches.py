"""Handles links that rest on a file as it reads on an unmerged branch.

Other links survive an edit. These are marked, and removed when the file is edited again.
"""

from collections.abc import Sequence

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.records import Note

_MARK = " (not yet merged)"


def drop_unmerged_links(work: UnitOfWork, batch: Sequence[Note]) -> None:
    """Remove the marked links of edited files. Judging then restores those that still hold."""
    edited = [note.id for note in batch if note.path and note.version > 1]
    work.load_links(edited)
    for link in {link for id in edited for link in work.links_at(id)}:
        ours = link.origin in ("local", "reference") and link.reason.endswith(_MARK)
        if ours and all(map(work.note, link.ends)):
            work.drop_link(link)


def mark_unmerged_links(work: UnitOfWork, batch: Sequence[Note]) -> None:
    """Mark the new links of files on unmerged branches. It is called after judging."""
    unmerged = {note.id for note in batch if note.path and note.strings("branch")}
    for link in work.new_links() if unmerged else ():
        if not unmerged.isdisjoint(link.ends) and not link.reason.endswith(_MARK):
            work.put_link(link.but(reason=link.reason + _MARK))
