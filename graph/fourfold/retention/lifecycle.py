"""Updates a note's lifecycle when it is used, pinned, suppressed or restored, and reports it."""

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
from fourfold.stores.interface import Store
from fourfold.stores.records import ALL, Change, Filter, NoteWrite
from fourfold.text.secrets import mask
from fourfold.text.words import replace_surrogates, terms

#: A context is unfamiliar if less than this share of its words occur in the note or its earlier
#: uses. Two tasks on one subject usually share a third of their words.
_FAMILIAR_SHARE = 0.3
#: A use in an unfamiliar context shows that a note is general, so two of them count as three.
_UNFAMILIAR_WEIGHT = 1.5
#: A use keeps short hashes of its context's words, in `Use.marks`: enough to recognise a similar
#: context, and no text that a purge would have to erase.
_MAX_HASHES, _HASH_DIGITS = 24, 4


def after_use(entry: Entry, context: str, policy: Forgetting, now: datetime) -> Lifecycle:
    lifecycle = entry.life or Lifecycle()
    hashes = _term_hashes(mask(replace_surrogates(context)))[:_MAX_HASHES]
    familiar = {mark for use in lifecycle.uses for mark in use.marks}
    familiar.update(
        _term_hashes(f"{entry.latest.title} {entry.latest.content}")[: 10 * _MAX_HASHES]
    )
    unfamiliar = len(familiar.intersection(hashes)) < _FAMILIAR_SHARE * len(hashes)
    use = Use(at=now, weight=_UNFAMILIAR_WEIGHT if unfamiliar else 1, marks=tuple(sorted(hashes)))
    lifecycle = lifecycle.with_uses(Counter([*lifecycle.uses, use]))
    due = phase_due(entry.but(life=lifecycle), policy, now)
    return lifecycle if due == lifecycle.phase else lifecycle.but(phase=due, entered=now)


def after_pin(entry: Entry, on: bool, now: datetime) -> Lifecycle:
    """Return the lifecycle after pinning or unpinning. An unpinned note starts to fade from now."""
    lifecycle = entry.life or Lifecycle()
    return (
        lifecycle
        if entry.pinned == on
        else _reactivate(lifecycle, now).but(pinned=TimedFlag(on=on, at=now))
    )


def after_suppress(entry: Entry, now: datetime) -> Lifecycle:
    return (entry.life or Lifecycle()).but(suppressed=TimedFlag(on=True, at=now))


def after_restore(entry: Entry, now: datetime) -> Lifecycle:
    lifecycle = _reactivate(entry.life or Lifecycle(), now)
    return (
        lifecycle.but(suppressed=TimedFlag(on=False, at=now)) if lifecycle.suppressed else lifecycle
    )


def write_lifecycles(
    store: Store, project: str, ids: Collection[str], edit: Callable[[Entry], Lifecycle]
) -> None:
    """Apply `edit` to each note's lifecycle, and commit.

    It reads the store directly, because a view may have left revisions out of its entries.
    """
    change = Change()
    for id, stamped in store.entries(project, ids).items():
        entry = stamped.entry.but(life=edit(stamped.entry))
        change.stamps[id] = stamped.stamp
        change.notes.append(NoteWrite(entry, keys_of(entry)))
    store.commit(project, change)


def retention_status(entry: Entry, policy: Forgetting, now: datetime) -> RetentionStatus:
    lifecycle, note = entry.life or Lifecycle(), fold(entry, entry.latest)
    held = note.stage in ("suppressed", "merged", "pinned", "archived")
    stage: NoteStage = note.stage if held else phase_due(entry, policy, now)
    found = decay_score(entry, policy, now)
    return RetentionStatus(
        id=entry.id,
        domain=entry.domain,
        kind=entry.kind,
        title=note.title,
        private=note.private,
        # Only a dream archives a note. Until one runs, the note stays in review.
        stage="review" if stage == "archived" and not held else stage,
        score=None if found is None else round(found, 4),
        uses=len(lifecycle.uses),
        idle_since=lifecycle.touched(entry.latest.recorded),
    )


def entries_of(view: View, wanted: Callable[[DomainName, str], bool]) -> Iterator[Entry]:
    """Yield the entry of every note in the view whose domain and kind are wanted."""
    for domain in view.scope.domains:
        if kinds := tuple(kind for kind in DOMAINS[domain].kinds if wanted(domain, kind)):
            ids = view.newest(Filter(domain, kinds), ALL)
            yield from (view.stamped[id].entry for id in view.notes(ids))


def merged_into(view: View, note: Note) -> Note:
    """Return the note that this one was finally merged into, or else the note itself."""
    seen = {note.id}
    while note.stage == "merged" and (successors := view.notes(set(note.superseded_by) - seen)):
        note = successors[min(successors)]
        seen.add(note.id)
    return note


def _reactivate(lifecycle: Lifecycle, now: datetime) -> Lifecycle:
    fading = lifecycle.phase not in ("active", "promoted")
    return (
        lifecycle.but(woken=now, phase="active", entered=now)
        if fading
        else lifecycle.but(woken=now)
    )


def _term_hashes(text: str) -> list[str]:
    """Return a short hash of each distinct stem, so that a use stores no text."""
    return [digest(term)[:_HASH_DIGITS] for term in dict.fromkeys(terms(text[:20_000]))]
