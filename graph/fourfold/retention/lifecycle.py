"""Using, pinning, suppressing and restoring notes, and saying how they stand."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from datetime import datetime

from fourfold.graph.view import View
from fourfold.model.entries import Entry, fold
from fourfold.model.identity import digest
from fourfold.model.lifecycle import Lifecycle, TimedFlag, Use
from fourfold.model.records import Note, NoteStage
from fourfold.model.vocabulary import DomainName
from fourfold.retention.reports import RetentionStatus
from fourfold.schema.domains import DOMAINS
from fourfold.schema.keys import keys_of
from fourfold.schema.retention_policy import Forgetting
from fourfold.schema.retention_score import decay_score, phase_due
from fourfold.stores.interface import ALL, Change, Filter, NoteWrite, Store
from fourfold.text.secrets import mask
from fourfold.text.words import encodable, terms

#: A context is unfamiliar if the note has met less than this share of its words. Two tasks on one
#: subject usually share a third of theirs.
_FAMILIAR = 0.3
#: Being of use elsewhere shows that a note is general. Two such uses count as three.
_UNFAMILIAR_WEIGHT = 1.5
_MARKS, _MARK_DIGITS = 24, 4


def used(entry: Entry, context: str, policy: Forgetting, now: datetime) -> Lifecycle:
    life = entry.life or Lifecycle()
    marks = _marks(mask(encodable(context)))[:_MARKS]
    met = {mark for use in life.uses for mark in use.marks}
    met.update(_marks(f"{entry.latest.title} {entry.latest.content}")[: 10 * _MARKS])
    unfamiliar = len(met.intersection(marks)) < _FAMILIAR * len(marks)
    use = Use(at=now, weight=_UNFAMILIAR_WEIGHT if unfamiliar else 1, marks=tuple(sorted(marks)))
    life = life.with_uses(Counter([*life.uses, use]))
    due = phase_due(entry.but(life=life), policy, now)
    return life if due == life.phase else life.but(phase=due, entered=now)


def pinned(entry: Entry, on: bool, now: datetime) -> Lifecycle:
    """An unpinned note starts to fade from now, not from long ago."""
    life = entry.life or Lifecycle()
    return life if entry.pinned == on else _woken(life, now).but(pinned=TimedFlag(on=on, at=now))


def suppressed(entry: Entry, now: datetime) -> Lifecycle:
    return (entry.life or Lifecycle()).but(suppressed=TimedFlag(on=True, at=now))


def restored(entry: Entry, now: datetime) -> Lifecycle:
    life = _woken(entry.life or Lifecycle(), now)
    return life.but(suppressed=TimedFlag(on=False, at=now)) if life.suppressed else life


def write_lifecycles(
    store: Store, project: str, ids: Collection[str], edit: Callable[[Entry], Lifecycle]
) -> None:
    """From the store's own entries: a view may have left revisions out of its copies."""
    change = Change()
    for id, stamped in store.entries(project, ids).items():
        entry = stamped.entry.but(life=edit(stamped.entry))
        change.stamps[id] = stamped.stamp
        change.notes.append(NoteWrite(entry, keys_of(entry)))
    store.commit(project, change)


def retention_status(entry: Entry, policy: Forgetting, now: datetime) -> RetentionStatus:
    life, note = entry.life or Lifecycle(), fold(entry, entry.latest)
    held = note.stage in ("suppressed", "merged", "pinned", "archived")
    stage: NoteStage = note.stage if held else phase_due(entry, policy, now)
    found = decay_score(entry, policy, now)
    return RetentionStatus(
        id=entry.id,
        domain=entry.domain,
        kind=entry.kind,
        title=note.title,
        private=note.private,
        # Only a dream archives: until then the note is still in review.
        stage="review" if stage == "archived" and not held else stage,
        score=None if found is None else round(found, 4),
        uses=len(life.uses),
        idle_since=life.touched(entry.latest.recorded),
    )


def entries_of(view: View, wanted: Callable[[DomainName, str], bool]) -> Iterator[Entry]:
    """Every note in view whose domain and kind are wanted."""
    for domain in view.scope.domains:
        if kinds := tuple(kind for kind in DOMAINS[domain].kinds if wanted(domain, kind)):
            ids = view.newest(Filter(domain, kinds), ALL)
            yield from (view.stamped[id].entry for id in view.notes(ids))


def merged_into(view: View, note: Note) -> Note:
    """The note that this one has been merged into, or else itself."""
    seen = {note.id}
    while note.stage == "merged" and (heirs := view.notes(set(note.superseded_by) - seen)):
        note = heirs[min(heirs)]
        seen.add(note.id)
    return note


def _woken(life: Lifecycle, now: datetime) -> Lifecycle:
    fading = life.phase not in ("active", "promoted")
    return life.but(woken=now, phase="active", entered=now) if fading else life.but(woken=now)


def _marks(text: str) -> list[str]:
    return [digest(term)[:_MARK_DIGITS] for term in dict.fromkeys(terms(text[:20_000]))]
