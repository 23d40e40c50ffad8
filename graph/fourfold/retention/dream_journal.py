"""Records what each dream did, so that it can be undone. It holds ids, and no text of any note."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.model.lifecycle import Lifecycle, Phase, Use
from fourfold.model.records import Record
from fourfold.model.times import Moment
from fourfold.retention.reports import Action, DreamStep
from fourfold.rules import consequences
from fourfold.rules.revisions import revision_id
from fourfold.schema.keys import keys_of
from fourfold.stores.records import NoteWrite

_PREFIX = "dream "
#: A month of nightly dreams, for each viewer.
KEPT_DREAMS = 30


class DreamUndoEntry(Record):
    action: Action
    note: str
    kept: str | None = None
    linked: bool = False
    """True if the dream made the link between the two notes, False if it carried out a verdict."""
    uses: tuple[Use, ...] = ()
    """The uses that `kept` took over from the merged note."""
    was: Phase = "active"


class DreamRecord(Record):
    at: Moment
    by: str | None
    deeds: tuple[DreamUndoEntry, ...]
    number: int
    """Orders one viewer's dreams without relying on clocks."""


def last_dream(views: Iterable[View]) -> tuple[int, str | None]:
    """Return the number and id of the viewer's last dream in any of these projects."""
    known = ((record.number, id) for view in views for id, record in _own_records(view).items())
    return max(known, default=(0, None))


def with_record(view: View, id: str, record: DreamRecord) -> dict[str, str | None]:
    """Return the state changes that add this record and drop the oldest ones."""
    old = dict.fromkeys(_PREFIX + name for name in list(_own_records(view))[KEPT_DREAMS - 1 :])
    return old | {_PREFIX + id: record.model_dump_json()}


def commit(work: UnitOfWork, lifecycles: Mapping[str, Lifecycle], record: DreamRecord) -> None:
    view = work.view
    paired = view.notes(
        id
        for undo_entry in record.deeds
        if undo_entry.kept
        for id in (undo_entry.note, undo_entry.kept)
    )
    consequences.apply_consequences(work, paired, record.at)
    change = work.change([*paired, *lifecycles])
    writes = {write.entry.id: write for write in change.notes}
    for id, lifecycle in lifecycles.items():
        entry = view.stamped[id].entry
        write = writes.get(id) or NoteWrite(entry, keys_of(entry))
        writes[id] = replace(write, entry=write.entry.but(life=lifecycle))
    change.notes = list(writes.values())
    view.commit(change)


def undo(view: View, id: str, now: datetime) -> list[DreamStep] | None:
    """Undo a dream and return its steps, or None if there is no such dream.

    Whatever has happened to a note since the dream is kept.
    """
    record, work = _own_records(view).get(id), UnitOfWork(view)
    if record is None:
        return None
    notes = view.notes(
        id for undo_entry in record.deeds for id in (undo_entry.note, undo_entry.kept) if id
    )
    lifecycles: dict[str, Lifecycle] = {}
    steps = []
    for undo_entry in reversed(record.deeds):
        changed = undo_entry.kept or undo_entry.note
        if not notes.keys() >= {undo_entry.note, changed}:
            continue  # One of the notes has been purged since.
        lifecycle = lifecycles.get(changed) or view.stamped[changed].entry.life or Lifecycle()
        if undo_entry.kept:
            _separate(work, undo_entry.note, undo_entry.kept, undo_entry.linked)
            lifecycles[changed] = lifecycle.with_uses(
                Counter(lifecycle.uses) - Counter(undo_entry.uses)
            )
        elif lifecycle.phase == undo_entry.action:
            lifecycles[changed] = lifecycle.but(
                phase=undo_entry.was, entered=max(now, lifecycle.entered or now)
            )
        else:
            continue
        title = notes[undo_entry.note].title
        steps.append(
            DreamStep(
                action=undo_entry.action,
                note=undo_entry.note,
                title=title,
                reason="undone",
                kept=undo_entry.kept,
            )
        )
    work.state[_PREFIX + id] = None
    commit(work, lifecycles, record.but(at=now))
    return steps[::-1]


def _separate(work: UnitOfWork, note: str, kept: str, linked: bool) -> None:
    """Separate two notes that a dream merged or superseded.

    The revisions are kept and marked as undone, so that no later dream or import joins the two
    again.
    """
    for one, other in ((note, kept), (kept, note)):
        for revision in work.revisions(one):
            if revision.id == revision_id(one, other) and revision.judge == "agent":
                work.put_revision(revision.but(undone=True))
    for link in work.between(note, kept) if linked else ():
        if (link.origin, link.state) == ("agent", "accepted") and link.source == kept:
            work.drop_link(link)


def _own_records(view: View) -> dict[str, DreamRecord]:
    """Return the viewer's own dreams, newest first. Those of others may name private notes."""
    stored = view.state(_PREFIX)
    records = {
        key.removeprefix(_PREFIX): DreamRecord.model_validate_json(v) for key, v in stored.items()
    }
    newest = sorted(records.items(), key=lambda item: (item[1].number, item[0]), reverse=True)
    return {name: record for name, record in newest if record.by == view.scope.viewer}
