"""What each dream did, kept so that it can be undone. It holds ids, and none of a note's text."""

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
from fourfold.stores.interface import NoteWrite

_PREFIX = "dream "
#: A month of nightly dreams, for each viewer.
KEPT_DREAMS = 30


class DreamUndoEntry(Record):
    action: Action
    note: str
    kept: str | None = None
    linked: bool = False
    """The dream made the link between the two, rather than carry out a verdict."""
    uses: tuple[Use, ...] = ()
    """Those that `kept` inherited."""
    was: Phase = "active"


class DreamRecord(Record):
    at: Moment
    by: str | None
    deeds: tuple[DreamUndoEntry, ...]
    number: int
    """Orders one viewer's dreams, whatever their clocks said."""


def last(views: Iterable[View]) -> tuple[int, str | None]:
    """The number and id of the viewer's last dream in any of these projects."""
    known = ((page.number, id) for view in views for id, page in _pages(view).items())
    return max(known, default=(0, None))


def with_record(view: View, id: str, page: DreamRecord) -> dict[str, str | None]:
    """The state to commit: this page added, and the oldest let go."""
    old = dict.fromkeys(_PREFIX + name for name in list(_pages(view))[KEPT_DREAMS - 1 :])
    return old | {_PREFIX + id: page.model_dump_json()}


def commit(space: UnitOfWork, lives: Mapping[str, Lifecycle], page: DreamRecord) -> None:
    view = space.view
    paired = view.notes(id for deed in page.deeds if deed.kept for id in (deed.note, deed.kept))
    consequences.follow(space, paired, page.at)
    change = space.change([*paired, *lives])
    writes = {write.entry.id: write for write in change.notes}
    for id, life in lives.items():
        entry = view.stamped[id].entry
        write = writes.get(id) or NoteWrite(entry, keys_of(entry))
        writes[id] = replace(write, entry=write.entry.but(life=life))
    change.notes = list(writes.values())
    view.commit(change)


def undo(view: View, id: str, now: datetime) -> list[DreamStep] | None:
    """None if there is no such dream. What has happened to a note since the dream stands."""
    page, space = _pages(view).get(id), UnitOfWork(view)
    if page is None:
        return None
    notes = view.notes(id for deed in page.deeds for id in (deed.note, deed.kept) if id)
    lives: dict[str, Lifecycle] = {}
    steps = []
    for deed in reversed(page.deeds):
        changed = deed.kept or deed.note
        if not notes.keys() >= {deed.note, changed}:
            continue  # Purged since.
        life = lives.get(changed) or view.stamped[changed].entry.life or Lifecycle()
        if deed.kept:
            _part(space, deed.note, deed.kept, deed.linked)
            lives[changed] = life.with_uses(Counter(life.uses) - Counter(deed.uses))
        elif life.phase == deed.action:
            lives[changed] = life.but(phase=deed.was, entered=max(now, life.entered or now))
        else:
            continue
        title = notes[deed.note].title
        steps.append(
            DreamStep(
                action=deed.action, note=deed.note, title=title, reason="undone", kept=deed.kept
            )
        )
    space.state[_PREFIX + id] = None
    commit(space, lives, page.but(at=now))
    return steps[::-1]


def _part(space: UnitOfWork, note: str, kept: str, linked: bool) -> None:
    """The revisions stay, undone, so that no later dream and no import joins the two again."""
    for one, other in ((note, kept), (kept, note)):
        for revision in space.revisions(one):
            if revision.id == revision_id(one, other) and revision.judge == "agent":
                space.put_revision(revision.but(undone=True))
    for link in space.between(note, kept) if linked else ():
        if (link.origin, link.state) == ("agent", "accepted") and link.source == kept:
            space.drop_link(link)


def _pages(view: View) -> dict[str, DreamRecord]:
    """The viewer's own, newest first: another's may name private notes."""
    stored = view.state(_PREFIX)
    pages = {
        key.removeprefix(_PREFIX): DreamRecord.model_validate_json(v) for key, v in stored.items()
    }
    newest = sorted(pages.items(), key=lambda item: (item[1].number, item[0]), reverse=True)
    return {name: page for name, page in newest if page.by == view.scope.viewer}
