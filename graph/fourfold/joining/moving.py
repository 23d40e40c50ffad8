"""Moves notes from one name of a repository to another. It is safe to repeat."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from fourfold.graph import repositories
from fourfold.graph.indexing import revision_passage, write_versions
from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.joining import bookmarks, judgements
from fourfold.joining.ids import id_of_note, renamed_version
from fourfold.model.entries import Entry
from fourfold.model.lifecycle import merge_lifecycles
from fourfold.model.records import Version
from fourfold.model.scope import Scope
from fourfold.rules import consequences
from fourfold.schema.keys import keys_of
from fourfold.stores.interface import Store
from fourfold.stores.paging import pages, versions_of
from fourfold.stores.records import Change, Job, NoteWrite, Stamped
from fourfold.stores.retrying import retry_on_conflict
from fourfold.writing.intake import BATCH_SIZE, Intake, with_version

Rewrite = Callable[[Version, str], Version]
"""Returns a version, of a note of this kind, as it reads under the note's new id."""


def move_notes(
    store: Store, project: str, ids: Mapping[str, str], rewrite: Rewrite, now: datetime
) -> None:
    """Give notes new ids. Their links, verdicts and old ids keep working."""
    change, concerned = _moving_change(store, project, ids, rewrite, now)
    store.commit(project, change)
    _update_consequences(store, project, concerned, now)


def move(
    store: Store, project: str, old: str, new: str, now: datetime, folder: str | None = None
) -> None:
    """Move the notes of repository `old` to `new`.

    If several folders outside git shared the old name, `folder` limits the move to the files of one
    of them.
    """
    staying, concerned = retry_on_conflict(
        partial(_change_ids, store, project, old, new, now, folder)
    )
    for start in range(0, len(staying), BATCH_SIZE):
        retry_on_conflict(
            partial(
                _rename_repository, store, project, staying[start : start + BATCH_SIZE], old, new
            )
        )
    if concerned:
        retry_on_conflict(partial(_update_consequences, store, project, concerned, now))


def _change_ids(
    store: Store, project: str, old: str, new: str, now: datetime, folder: str | None
) -> tuple[list[str], set[str]]:
    """Move the notes whose ids change, in one commit.

    Returns the notes that keep their ids, and the notes whose findings must be worked out again.
    """
    by_repository = bookmarks.read(store, project)
    marks = {
        k: m for k, m in by_repository.get(old, {}).items() if folder in (None, m.get("folder"))
    }
    ids = bookmarks.moved_ids(marks, old, new)
    found: dict[str, Stamped] = {}
    for page in pages(store, project, store.ids(project)):
        own = (s for s in page if s.entry.latest.repo == old and (not folder or s.entry.id in ids))
        found |= {stamped.entry.id: stamped for stamped in own}
    movable = [stamped.entry for stamped in found.values() if stamped.entry.kind != "commit"]
    versions = versions_of(store, project, movable)
    for entry in movable:
        if ids.get(entry.id, entry.id) == entry.id:
            ids[entry.id] = id_of_note(entry, versions[entry.id], old, new)
    ids = {id: other for id, other in ids.items() if id != other}
    change, concerned = _moving_change(
        store, project, ids, partial(renamed_version, old=old, new=new), now
    )
    change.state |= bookmarks.moved_state(marks, by_repository.get(new, {}), ids, old, new)
    if change.notes or change.erased or change.state:
        store.commit(project, change)
    return [id for id in found if id not in ids], concerned


def _moving_change(
    store: Store, project: str, ids: Mapping[str, str], rewrite: Rewrite, now: datetime
) -> tuple[Change, set[str]]:
    """Return the change that gives notes new ids, and the notes whose findings it concerns."""
    leaving = store.entries(project, ids)
    versions = versions_of(store, project, (stamped.entry for stamped in leaving.values()))
    every = (s.entry for page in pages(store, project, store.ids(project)) for s in page)
    revised = [entry for entry in every if entry.revisions] if leaving else []
    moved, purged = {id: ids[id] for id in leaving}, store.tombstones(project)

    citing = [e.id for e in revised if any(id in moved for r in e.revisions for id in r.evidence)]
    intake = Intake(store, project, {*moved.values(), *citing} - moved.keys())
    before = dict(intake.entries)
    for id, stamped in leaving.items():
        if moved[id] not in purged:
            history = [rewrite(v, stamped.entry.kind) for v in versions[id]]
            _merge_note(store, project, intake, stamped.entry.but(id=moved[id]), history)
    for entry in list(intake.entries.values()):
        revisions = judgements.moved_revisions(entry.revisions, moved)
        kept = tuple(r for r in revisions if purged.keys().isdisjoint(r.evidence))
        intake.put(entry.but(revisions=kept), [])

    change = intake.change()
    change.notes = [_without_old_revisions(w, before.get(w.entry.id)) for w in change.notes]
    change.queued = [Job(id, stage) for id in intake.entries for stage in ("embed", "link")]
    _remove(change, leaving.values(), now)
    # A note that was purged under one name must not be ingested again under the other.
    tombstones = {other: purged[id] for id, other in ids.items() if id in purged}
    here = store.entries(project, tombstones).keys()
    change.erased |= {id: at for id, at in tombstones.items() if id not in here}
    change.erased |= {id: purged[id] for id in moved.values() if id in purged}
    judgements.move_links(store, project, moved, change)
    concerned = judgements.move_findings(store, project, moved, change)
    change.state |= _redirects(store, project, moved)
    return change, concerned | intake.entries.keys()


def _merge_note(
    store: Store, project: str, intake: Intake, arriving: Entry, history: Sequence[Version]
) -> None:
    """Add a moved note. If a note already has its new id, that one gains the versions it lacks."""
    existing = intake.entries.get(arriving.id)
    entry = existing or Entry.begun(
        arriving.id, arriving.domain, arriving.kind, arriving.owner, history[0]
    )
    own = (
        versions_of(store, project, [existing])[existing.id]
        if existing and existing.editions
        else []
    )
    added: list[Version] = []
    for edition, version in zip(arriving.editions, history, strict=True):
        if not any(v.changed == version.changed for v in own):
            added.append(version.but(version=len(entry.editions) + 1))
            entry = with_version(entry, added[-1], edition.fingerprint)
    revisions = (*entry.revisions, *arriving.revisions)
    intake.put(
        entry.but(revisions=revisions, life=merge_lifecycles(entry.life, arriving.life)), added
    )


def _without_old_revisions(write: NoteWrite, before: Entry | None) -> NoteWrite:
    kept = {revision.id for revision in write.entry.revisions}
    gone = {r.id: r for r in (before.revisions if before else ()) if r.id not in kept}
    withdrawn = [revision_passage(revision, withdrawn=True) for revision in gone.values()]
    return replace(write, passages=[*(p for p in write.passages if p.id not in gone), *withdrawn])


def _remove(change: Change, leaving: Collection[Stamped], now: datetime) -> None:
    """Erase the notes under their old ids.

    No tombstone is left, because that would erase the note in clones that still use the old id.
    """
    counted = Change()
    for stamped in leaving:
        entry = stamped.entry
        change.stamps[entry.id], change.erased[entry.id] = stamped.stamp, now
        write_versions(counted, None, entry, [entry.latest], [])
    for key, count in counted.word_counts.items():
        change.word_counts[key] = change.word_counts.get(key, 0) - count
    change.may_return = frozenset(change.erased)


def _redirects(store: Store, project: str, moved: Mapping[str, str]) -> dict[str, str | None]:
    """Return the state that redirects each old id, and any earlier one, to the note's new id."""
    earlier = repositories.moved_ids(store, project)
    onward = {id: moved[other] for id, other in earlier.items() if other in moved} | dict(moved)
    back = dict.fromkeys(earlier.keys() & set(moved.values()))
    return {repositories.MOVED + id: other for id, other in (onward | back).items()}


def _rename_repository(store: Store, project: str, ids: Sequence[str], old: str, new: str) -> None:
    found, change = store.entries(project, ids), Change()
    versions = versions_of(store, project, (stamped.entry for stamped in found.values()))
    for id, stamped in found.items():
        kind = stamped.entry.kind
        entry = stamped.entry.but(latest=renamed_version(stamped.entry.latest, kind, old, new))
        history = [renamed_version(version, kind, old, new) for version in versions[id]]
        change.notes.append(NoteWrite(entry, keys_of(entry), history))
        change.stamps[id] = stamped.stamp
    # Link them again, since what they cite may only now be in the same repository.
    change.queued = [Job(id, "link") for id in found]
    store.commit(project, change)


def _update_consequences(store: Store, project: str, ids: Collection[str], now: datetime) -> None:
    work = UnitOfWork(View(store, Scope(project)))
    concerned = work.view.notes(ids).keys()
    consequences.apply_consequences(work, concerned, now)
    store.commit(project, work.change(concerned))
