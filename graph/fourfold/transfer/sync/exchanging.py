"""Joining a store with what other clones have shared.

An import lets a store's own word stand against an equal one. Two clones that did so would each
keep theirs, so here the pool decides.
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
from fourfold.retention.purging import Admits, purge
from fourfold.retention.withdrawing import withdraw
from fourfold.rules import consequences, subjects
from fourfold.rules.precedence import Precedence
from fourfold.stores.interface import Job, Store
from fourfold.stores.retrying import retry_on_conflict
from fourfold.transfer.sync import pages
from fourfold.transfer.sync.format import INGESTED, RULERS, Exchanged, VerdictRecord, VersionRecord
from fourfold.transfer.sync.offering import AGREED, TIED, LocalRecords, agreement, tie
from fourfold.transfer.sync.pool import SharedRecords
from fourfold.writing.intake import BATCH, Intake, extended


def exchange(
    store: Store, project: str, theirs: Mapping[str, str], admits: Admits | None, clock: Clock
) -> Exchanged:
    pool = pages.read(theirs)
    before = pool.census()
    buried = _bury(store, project, pool, admits)
    offer = LocalRecords(store, project)
    offer.add_to(pool)
    buried += _bury(store, project, pool, admits)  # The traces that only now proved to hold them.

    ids = sorted({*pool.versions, *pool.lives} - offer.withheld, key=partial(_arrival, pool))
    notes = lives = 0
    for start in range(0, len(ids), BATCH):
        taken = retry_on_conflict(partial(_take, store, project, pool, ids[start : start + BATCH]))
        notes, lives = notes + taken[0], lives + taken[1]

    here = offer.entries.keys() | (pool.versions.keys() - offer.withheld)
    due = {key: ruling for key, ruling in pool.rulings.items() if here >= set(ruling.notes)}
    own = {key: ruling.gist for key, ruling in offer.rulings.items()}
    new = [ruling for key, ruling in due.items() if own.get(key) != ruling.gist]
    state = dict.fromkeys(AGREED + key for key in offer.agreed.keys() - pool.rulings.keys())
    state |= agreement(due).items() - store.state(project, AGREED).items()
    if new or state:
        retry_on_conflict(partial(_rule, store, project, new, state, clock))
    return Exchanged(
        pages=pages.write(pool),
        received={"notes": notes, "verdicts": len(new), "standings": lives, "tombstones": buried},
        sent={name: len(now - before[name]) for name, now in pool.census().items()},
        waiting=len(pool.rulings) - len(due),
    )


def _bury(store: Store, project: str, pool: SharedRecords, admits: Admits | None) -> int:
    """Nobody else can have had a private note, so no tombstone of theirs erases one."""
    new = pool.tombstones.keys() - store.tombstones(project).keys()
    new -= {id for id, found in store.entries(project, new).items() if found.entry.owner}
    if new:
        purge(store, project, {id: pool.tombstones[id] for id in new}, admits, apply=True)
    return len(new) + withdraw(store, project, list(pool.restrictions.values()))


def _arrival(pool: SharedRecords, id: str) -> tuple[object, ...]:
    return [version.recorded for version in pool.history(id)[:1]], id


def _take(store: Store, project: str, pool: SharedRecords, ids: Sequence[str]) -> tuple[int, int]:
    """How many notes gained a version, and how many another standing."""
    intake, edited, lives = Intake(store, project, ids), [], 0
    for id in ids:
        before = intake.entries.get(id)
        entry, added = _caught_up(before, pool.history(id))
        if entry is None:
            continue
        life = merge_lifecycles(entry.life, pool.lives.get(id))
        lives += life != entry.life
        edited += [id] if added else []
        if added or life != entry.life:
            intake.put(entry.but(life=life), added)
    change = intake.change()
    ties = {pair for entry in intake.entries.values() for pair in tie(entry).items()}
    change.state |= ties - store.state(project, TIED).items()
    change.queued = [Job(id, stage) for id in edited for stage in ("embed", "link")]
    if change.notes or change.state:
        store.commit(project, change)
    return len(edited), lives


def _caught_up(
    entry: Entry | None, history: list[VersionRecord]
) -> tuple[Entry | None, list[Version]]:
    if entry:
        # A commit that came along with a verdict only stands in for one that git no longer has.
        same = (v for v in history if (v.domain, v.kind) == (entry.domain, entry.kind))
        history = [version for version in same if version.source not in INGESTED]
    if not history:
        return entry, []
    first, last = history[0], history[-1]
    entry = entry or Entry.begun(first.note, first.domain, first.kind, None, _version(first, 1))
    known = {(edition.changed, edition.fingerprint) for edition in entry.editions}
    added = []
    for written in history:
        again = written is last and _displaces(last, entry)
        if again or (written.changed, written.fingerprint) not in known:
            added.append(_version(written, len(entry.editions) + 1))
            entry = extended(entry, added[-1], written.fingerprint)
    return entry, added


def _displaces(last: VersionRecord, entry: Entry) -> bool:
    """Among versions of one instant the last to arrive is current, so the winner comes again."""
    own = entry.latest
    if not entry.editions or own.changed != last.changed or own.source in INGESTED:
        return False
    # Every retirement has the same fingerprint, whatever its words.
    return (entry.editions[-1].fingerprint, own.content) != (last.fingerprint, last.content)


def _version(written: VersionRecord, number: int) -> Version:
    return Version.model_validate(dict(written) | {"version": number})


def _rule(
    store: Store,
    project: str,
    rulings: Sequence[VerdictRecord],
    state: Mapping[str, str | None],
    clock: Clock,
) -> None:
    """A verdict from elsewhere has the consequences that it would have had here."""
    space = UnitOfWork(View(store, Scope(project)))
    concerned = space.view.notes(id for ruling in rulings for id in ruling.notes).keys()
    space.load_links(concerned)
    for ruling in (ruling for ruling in rulings if concerned >= set(ruling.notes)):
        if ruling.on == "pair":
            _relink(space, ruling)
        elif ruling.finding:
            space.put_finding(ruling.finding)
        elif ruling.revision:
            space.put_revision(ruling.revision)
        elif ruling.on == "finding":
            space.release_finding(ruling.notes[0], ruling.id)
        else:
            for revision in (r for r in space.revisions(ruling.notes[0]) if r.id == ruling.id):
                space.drop_revision(revision)
    subjects.link_mentions(space, concerned)
    consequences.follow(space, concerned, clock())
    space.state |= state
    change = space.change(concerned)
    # Where a verdict was taken back, the judge has its say again.
    freed = {id for r in rulings if r.on == "pair" and not r.links for id in r.notes}
    change.queued = [Job(id, "link") for id in sorted(freed & concerned)]
    store.commit(project, change)


def _relink(space: UnitOfWork, ruling: VerdictRecord) -> None:
    own = space.between(*ruling.notes)
    precedence = Precedence((), own, ())
    rivals = [rival for link in ruling.links for rival in precedence.rivals(link)]
    for link in own:
        if link.origin in RULERS or link in rivals:
            space.drop_link(link)
    for link in ruling.links:
        space.put_link(link)
