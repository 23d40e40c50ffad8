"""Links outlive an edit, but not those that rest on a file as another branch has it."""

from collections.abc import Sequence

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.records import Note

_MARK = " (not yet merged)"


def withdraw(space: UnitOfWork, batch: Sequence[Note]) -> None:
    """Before judging. Whatever the file still says is linked again."""
    edited = [note.id for note in batch if note.path and note.version > 1]
    space.load_links(edited)
    for link in {link for id in edited for link in space.links_at(id)}:
        ours = link.origin in ("local", "reference") and link.reason.endswith(_MARK)
        if ours and all(map(space.note, link.ends)):
            space.drop_link(link)


def mark(space: UnitOfWork, batch: Sequence[Note]) -> None:
    """After judging."""
    unmerged = {note.id for note in batch if note.path and note.strings("branch")}
    for link in space.new_links() if unmerged else ():
        if not unmerged.isdisjoint(link.ends) and not link.reason.endswith(_MARK):
            space.put_link(link.but(reason=link.reason + _MARK))
