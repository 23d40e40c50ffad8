"""Merges a store with the records that other clones have shared.

In an import, the local verdict wins a tie. Two clones that did so would never agree, so here the
pool of shared records decides.
"""

from collections.abc import Mapping, Sequence
from functools import partial

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.model.entries import Entry
from fourfold.model.lifecycle import merge_lifecycles
from fourfold.model.records import Version
from fourfold.model.scope import Scope
from fourfold.model.times import Clock
from fourfold.retention.purging import OwnerFilter, purge
from fourfold.retention.withdrawing import withdraw
from fourfold.rules import consequences, subjects
from fourfold.rules.precedence import Precedence
from fourfold.stores.interface import Store
from fourfold.stores.records import Job
from fourfold.stores.retrying import retry_on_conflict
from fourfold.transfer.sync import pages
from fourfold.transfer.sync.format import (
    INGESTED_SOURCES,
    VERDICT_ORIGINS,
    Exchanged,
    VerdictRecord,
    VersionRecord,
)
from fourfold.transfer.sync.local_records import (
    SYNCED_PREFIX,
    TIED_PREFIX,
    LocalRecords,
    synced_state,
    tie_state,
)
from fourfold.transfer.sync.pool import SharedRecords
from fourfold.writing.intake import BATCH_SIZE, Intake, with_version


def exchange(
    store: Store,
    project: str,
    theirs: Mapping[str, str],
    can_access: OwnerFilter | None,
    clock: Clock,
) -> Exchanged:
    pool = pages.read(theirs)
    before = pool.summary()
    erased = _apply_tombstones(store, project, pool, can_access)
    local = LocalRecords(store, project)
    local.add_to(pool)
    # Again, for the traces that were only now found to contain purged text.
    erased += _apply_tombstones(store, project, pool, can_access)

    ids = sorted(
        {*pool.versions, *pool.lifecycles} - local.withheld, key=partial(_arrival_order, pool)
    )
    notes = lifecycles = 0
    for start in range(0, len(ids), BATCH_SIZE):
        taken = retry_on_conflict(
            partial(_store_notes, store, project, pool, ids[start : start + BATCH_SIZE])
        )
        notes, lifecycles = notes + taken[0], lifecycles + taken[1]

    here = local.entries.keys() | (pool.versions.keys() - local.withheld)
    due = {key: verdict for key, verdict in pool.verdicts.items() if here >= set(verdict.notes)}
    own = {key: verdict.content_hash for key, verdict in local.verdicts.items()}
    new = [verdict for key, verdict in due.items() if own.get(key) != verdict.content_hash]
    state = dict.fromkeys(SYNCED_PREFIX + key for key in local.agreed.keys() - pool.verdicts.keys())
    state |= synced_state(due).items() - store.state(project, SYNCED_PREFIX).items()
    if new or state:
        retry_on_conflict(partial(_apply_verdicts, store, project, new, state, clock))
    return Exchanged(
        pages=pages.write(pool),
        received={
            "notes": notes,
            "verdicts": len(new),
            "standings": lifecycles,
            "tombstones": erased,
        },
        sent={name: len(now - before[name]) for name, now in pool.summary().items()},
        waiting=len(pool.verdicts) - len(due),
    )


def _apply_tombstones(
    store: Store, project: str, pool: SharedRecords, can_access: OwnerFilter | None
) -> int:
    """Apply the pool's tombstones and restrictions to the store, and return how many took effect.

    Another clone cannot have had a private note, so its tombstones never erase one.
    """
    new = pool.tombstones.keys() - store.tombstones(project).keys()
    new -= {id for id, found in store.entries(project, new).items() if found.entry.owner}
    if new:
        purge(store, project, {id: pool.tombstones[id] for id in new}, can_access, apply=True)
    return len(new) + withdraw(store, project, list(pool.restrictions.values()))


def _arrival_order(pool: SharedRecords, id: str) -> tuple[object, ...]:
    return [version.recorded for version in pool.history(id)[:1]], id


def _store_notes(
    store: Store, project: str, pool: SharedRecords, ids: Sequence[str]
) -> tuple[int, int]:
    """Store shared notes. Returns how many gained a version, and how many a new lifecycle."""
    intake, edited, lifecycles = Intake(store, project, ids), [], 0
    for id in ids:
        before = intake.entries.get(id)
        entry, added = _with_missing_versions(before, pool.history(id))
        if entry is None:
            continue
        lifecycle = merge_lifecycles(entry.life, pool.lifecycles.get(id))
        lifecycles += lifecycle != entry.life
        edited += [id] if added else []
        if added or lifecycle != entry.life:
            intake.put(entry.but(life=lifecycle), added)
    change = intake.change()
    ties = {pair for entry in intake.entries.values() for pair in tie_state(entry).items()}
    change.state |= ties - store.state(project, TIED_PREFIX).items()
    change.queued = [Job(id, stage) for id in edited for stage in ("embed", "link")]
    if change.notes or change.state:
        store.commit(project, change)
    return len(edited), lifecycles


def _with_missing_versions(
    entry: Entry | None, history: list[VersionRecord]
) -> tuple[Entry | None, list[Version]]:
    if entry:
        # A commit that was shared with a verdict is used only if git no longer has it. If the note
        # is here, ignore the shared copy.
        same = (v for v in history if (v.domain, v.kind) == (entry.domain, entry.kind))
        history = [version for version in same if version.source not in INGESTED_SOURCES]
    if not history:
        return entry, []
    first, last = history[0], history[-1]
    entry = entry or Entry.begun(first.note, first.domain, first.kind, None, _version(first, 1))
    known = {(edition.changed, edition.fingerprint) for edition in entry.editions}
    added = []
    for written in history:
        again = written is last and _must_store_again(last, entry)
        if again or (written.changed, written.fingerprint) not in known:
            added.append(_version(written, len(entry.editions) + 1))
            entry = with_version(entry, added[-1], written.fingerprint)
    return entry, added


def _must_store_again(last: VersionRecord, entry: Entry) -> bool:
    """Whether the pool's last version must be stored again to become current.

    Among versions with the same time, the last one stored is current.
    """
    own = entry.latest
    if not entry.editions or own.changed != last.changed or own.source in INGESTED_SOURCES:
        return False
    # Compare the text too, because every retirement has the same fingerprint.
    return (entry.editions[-1].fingerprint, own.content) != (last.fingerprint, last.content)


def _version(written: VersionRecord, number: int) -> Version:
    return Version.model_validate(dict(written) | {"version": number})


def _apply_verdicts(
    store: Store,
    project: str,
    verdicts: Sequence[VerdictRecord],
    state: Mapping[str, str | None],
    clock: Clock,
) -> None:
    """Apply other clones' verdicts, with the same consequences as a local verdict."""
    work = UnitOfWork(View(store, Scope(project)))
    concerned = work.view.notes(id for verdict in verdicts for id in verdict.notes).keys()
    work.load_links(concerned)
    for verdict in (verdict for verdict in verdicts if concerned >= set(verdict.notes)):
        if verdict.on == "pair":
            _replace_links(work, verdict)
        elif verdict.finding:
            work.put_finding(verdict.finding)
        elif verdict.revision:
            work.put_revision(verdict.revision)
        elif verdict.on == "finding":
            work.release_finding(verdict.notes[0], verdict.id)
        else:
            for revision in (r for r in work.revisions(verdict.notes[0]) if r.id == verdict.id):
                work.drop_revision(revision)
    subjects.link_mentions(work, concerned)
    consequences.apply_consequences(work, concerned, clock())
    work.state |= state
    change = work.change(concerned)
    # Where a verdict was taken back, have the notes judged again.
    freed = {id for r in verdicts if r.on == "pair" and not r.links for id in r.notes}
    change.queued = [Job(id, "link") for id in sorted(freed & concerned)]
    store.commit(project, change)


def _replace_links(work: UnitOfWork, verdict: VerdictRecord) -> None:
    own = work.between(*verdict.notes)
    precedence = Precedence((), own, ())
    competing = [other for link in verdict.links for other in precedence.rivals(link)]
    for link in own:
        if link.origin in VERDICT_ORIGINS or link in competing:
            work.drop_link(link)
    for link in verdict.links:
        work.put_link(link)
