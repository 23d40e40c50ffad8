"""Marks a remark as outdated when the code that it is about has gone, and takes the mark back."""

from collections.abc import Mapping
from datetime import datetime

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.model.identity import digest
from fourfold.model.records import Note, Revision
from fourfold.schema.retention_score import OUTDATED, ages_with_code
from fourfold.text.secrets import mask

_MAX_CAUSE = 300


def mark(view: View, causes: Mapping[str, str], now: datetime) -> int:
    """Give each note its mark, or end its mark if the cause is empty. Returns how many changed."""
    work = UnitOfWork(view)
    for id, note in view.notes(causes).items():
        if ages_with_code(note, note.kind):
            _mark_note(work, note, " ".join(mask(causes[id]).split())[:_MAX_CAUSE], now)
    if changed := work.revised():
        view.commit(work.change(changed))
    return len(changed)


def _mark_note(work: UnitOfWork, note: Note, cause: str, now: datetime) -> None:
    # The id is the same in every clone. A mark that the user has undone is not made again.
    id = digest(OUTDATED, note.id, note.version, cause)
    marks = {r.id: r for r in work.revisions(note.id) if r.trigger == OUTDATED}
    for old in marks.values():
        if old.id != id and not (old.undone or old.until):
            work.put_revision(old.but(until=max(now, old.at)))
    if cause and (id not in marks or (marks[id].until and not marks[id].undone)):
        at = max(now, note.at)
        work.put_revision(
            Revision(
                id=id,
                note=note.id,
                evidence=(),
                trigger=OUTDATED,
                judge="local",
                at=at,
                context=f"May be outdated ({at:%Y-%m-%d}): {cause}",
                caveat=True,
            )
        )
