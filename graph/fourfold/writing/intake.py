"""Storing notes. A note and its jobs commit together, before anything else is tried."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from itertools import islice

from fourfold.errors import InputError
from fourfold.graph.indexing import write_versions
from fourfold.model.deliveries import is_reported
from fourfold.model.entries import Entry, Passage, VersionMark
from fourfold.model.identity import digest
from fourfold.model.records import Version
from fourfold.model.replies import Outcome, Recorded
from fourfold.model.times import Clock, moment
from fourfold.stores.interface import Change, Job, Lease, Store
from fourfold.stores.retrying import retry_on_conflict
from fourfold.writing import comments, reports, restrictions
from fourfold.writing.validation import ValidDraft, construct, validate_draft

#: Notes in one transaction: enough to spread its cost, few enough not to hold up other writers.
BATCH = 500
_RETIRED = digest("retired")
#: The last time at which an event found a note as it is, or absent, and so wrote no version.
_CONFIRMED = "confirmed "

Embed = Callable[[Change], Collection[str]]
"""Puts vectors into a change, and names the notes that then need no more."""


class Intake:
    """The entries of one transaction, as they were read and as they will be."""

    def __init__(self, store: Store, project: str, ids: Collection[str]) -> None:
        self._store, self._project = store, project
        self._before = store.entries(project, set(ids))
        self.entries = {id: stamped.entry for id, stamped in self._before.items()}
        self._versions: dict[str, list[Version]] = defaultdict(list)
        self._confirmed: dict[str, datetime] = {}
        self.expected_state: dict[str, str | None] = {}

    def confirm(self, id: str, when: datetime) -> None:
        self._confirmed[id] = max(when, self.confirmed(id) or when)

    def confirmed(self, id: str) -> datetime | None:
        stored = self._store.state(self._project, _CONFIRMED + id).values()
        return self._confirmed.get(id) or next(map(moment, stored), None)

    def repeat(self, entry: Entry, fingerprint: str, **changes: object) -> None:
        """A new version with the words of the latest."""
        version = entry.latest.but(version=len(entry.editions) + 1, **changes)
        self.put(extended(entry, version, fingerprint), [version])

    def put(self, entry: Entry, versions: Sequence[Version]) -> None:
        self.entries[entry.id] = entry
        self._versions[entry.id] += versions

    def change(self) -> Change:
        change = Change(expected_state=dict(self.expected_state))
        for id, when in self._confirmed.items():
            change.state[_CONFIRMED + id] = when.isoformat()
            change.stamps[id] = self._before[id].stamp if id in self._before else 0
            change.touched |= {id} & self._before.keys()
        known: dict[str, list[Passage]] = defaultdict(list)
        if edited := self._versions.keys() & self._before.keys():
            for passage in self._store.passages(self._project, edited, None):
                known[passage.note].append(passage)
        for id, versions in self._versions.items():
            before = self._before.get(id)
            change.stamps[id] = before.stamp if before else 0
            write_versions(
                change, before.entry if before else None, self.entries[id], versions, known[id]
            )
        return change

    def commit(self, lease: Lease | None = None, embed: Embed | None = None) -> None:
        change = self.change()
        embedded = embed(change) if embed else ()
        jobs = [Job(id, "embed") for id in self._versions if id not in embedded]
        jobs += [Job(id, "link") for id in self._versions]
        if lease:
            change.lease, change.claimed = lease, jobs
        else:
            change.queued = jobs
        if change.notes or change.state:
            self._store.commit(self._project, change)


def store_notes(
    store: Store,
    project: str,
    batch: Sequence[ValidDraft],
    now: datetime,
    lease: Lease | None = None,
    embed: Embed | None = None,
    amend: Callable[[ValidDraft, Entry | None], ValidDraft] = lambda admitted, _: admitted,
) -> list[Outcome]:
    """`amend` sees each draft beside the note as the transaction has it."""

    def attempt() -> list[Outcome]:
        barred, expected = restrictions.barred(store, project, batch)
        if barred and lease:
            raise InputError("the tracker restricts who may see this ticket, so it is not stored")
        allowed = [admitted for place, admitted in enumerate(batch) if place not in barred]
        doubled = set() if lease else comments.duplicates(store, project, allowed)
        intake = Intake(store, project, {*doubled, *(admitted.id for admitted in allowed)})
        intake.expected_state = expected
        # A batch passes over a purged note. Whoever adds one inline gets the store's refusal.
        passed_over = doubled | (set() if lease else store.tombstones(project).keys())
        outcomes: list[Outcome] = [
            "unchanged"
            if place in barred or one.id in passed_over
            else _take(intake, amend(one, intake.entries.get(one.id)), now)
            for place, one in enumerate(batch)
        ]
        for id in doubled & intake.entries.keys():
            _withdraw(intake, id, max(now, intake.entries[id].latest.changed), now)
        intake.commit(lease, embed)
        return outcomes

    return retry_on_conflict(attempt)


def record(store: Store, project: str, admitted: Iterable[ValidDraft], clock: Clock) -> Recorded:
    ids: list[str] = []
    outcomes: list[Outcome] = []
    remaining = iter(admitted)
    while batch := list(islice(remaining, BATCH)):
        outcomes += store_notes(store, project, batch, clock())
        ids += [one.id for one in batch]
    return Recorded.of(ids, outcomes)


def retire(store: Store, project: str, ids: Collection[str], at: datetime, now: datetime) -> int:
    """A source that is gone gets a last version, so that `as_of` still finds it alive."""

    def attempt() -> int:
        intake = Intake(store, project, ids)
        living = [entry for entry in intake.entries.values() if entry.latest.status != "retired"]
        for entry in living:
            changed = max(at, entry.latest.changed)
            intake.repeat(entry, _RETIRED, status="retired", changed=changed, recorded=now)
        intake.commit()
        return len(living)

    return retry_on_conflict(attempt)


def extended(entry: Entry, version: Version, fingerprint: str) -> Entry:
    edition = VersionMark(version=version.version, changed=version.changed, fingerprint=fingerprint)
    editions = sorted([*entry.editions, edition], key=lambda e: (e.changed, e.version))
    return entry.but(
        editions=tuple(editions),
        latest=version if editions[-1] is edition else entry.latest,
        since=min(entry.since, version.at, version.changed),
    )


def _take(intake: Intake, admitted: ValidDraft, now: datetime) -> Outcome:
    entry = intake.entries.get(admitted.id)
    whole = reports.merged(admitted, entry.latest if entry else None)
    admitted = validate_draft(whole) if whole else admitted
    draft = admitted.draft
    heard = draft.changed if is_reported(draft) and not whole else None
    if heard and draft.status == "retired":
        return _withdraw(intake, admitted.id, heard, now)
    if entry is None:
        at = draft.at or draft.changed or now
        version = construct(admitted, 1, at, draft.changed or at, now)
        owner = draft.author if draft.private else None
        empty = Entry.begun(admitted.id, draft.domain, admitted.kind, owner, version)
        intake.put(extended(empty, version, admitted.fingerprint), [version])
        if heard and reports.can_be_withdrawn(admitted) and (gone := intake.confirmed(admitted.id)):
            when = max(gone, heard) if reports.stays_withdrawn(admitted, gone) else gone
            _withdraw(intake, admitted.id, when, now)
        return "new"
    if whole:
        changed = reports.when_merged(entry, admitted)
    elif heard and entry.latest.status == "retired" and admitted.kind == "deploy":
        stays = reports.stays_withdrawn(admitted, entry.latest.at)
        changed = None if stays else max(heard, entry.latest.changed)
    elif heard:
        changed = _when_heard(intake, entry, admitted, heard, now)
    else:
        changed = _when_changed(entry, admitted, now)
    if changed is None:
        return "unchanged"
    entry = intake.entries[entry.id]
    version = construct(
        admitted, len(entry.editions) + 1, draft.at or entry.latest.at, changed, now
    )
    intake.put(extended(entry, version, admitted.fingerprint), [version])
    return "changed"


def _withdraw(intake: Intake, id: str, when: datetime, now: datetime) -> Outcome:
    """An event says that a source is gone. If it has not come yet, it will be retired then."""
    entry = intake.entries.get(id)
    if entry is None or entry.latest.status == "retired":
        intake.confirm(id, when)
    elif when >= entry.latest.changed:
        confirmed = intake.confirmed(id)
        if not confirmed or when >= confirmed:
            intake.repeat(entry, _RETIRED, status="retired", changed=when, recorded=now)
            return "changed"
    return "unchanged"


def _when_heard(
    intake: Intake, entry: Entry, admitted: ValidDraft, heard: datetime, now: datetime
) -> datetime | None:
    """As `_when_changed`, for events, whose order of arrival must leave no trace."""
    latest, last, at = entry.latest, entry.editions[-1].fingerprint, admitted.draft.at
    if admitted.fingerprint == last and at and at < latest.at:
        return latest.changed  # Of two reports of one thing, the first dates it.
    if heard < latest.changed:
        return None if entry.read_as(admitted.fingerprint, heard) else heard
    if admitted.fingerprint == last:
        if heard > latest.changed:
            intake.confirm(entry.id, heard)
        return None
    confirmed = max(intake.confirmed(entry.id) or latest.changed, latest.changed)
    if heard == confirmed:
        return heard if reports.wins_tie(admitted, entry) else None
    if heard < confirmed:  # An edit that had been taken back by the time that it got here.
        intake.repeat(entry, last, changed=confirmed, recorded=now)
    return heard


def _when_changed(entry: Entry, admitted: ValidDraft, now: datetime) -> datetime | None:
    """Where the draft belongs in the note's history; None if it is there already."""
    draft, latest = admitted.draft, entry.latest
    as_latest = entry.editions[-1].fingerprint == admitted.fingerprint
    if draft.changed and draft.changed < latest.changed:
        if entry.read_as(admitted.fingerprint, draft.changed):
            return None  # An old write, delivered again.
        if latest.status != "retired":
            return draft.changed
    if as_latest and draft.at in (None, latest.at):
        return None
    if latest.status == "retired":
        return max(draft.changed or now, latest.changed)
    stated = draft.changed or (draft.at if draft.at != latest.at else None)
    if stated is None:
        return max(now, latest.changed)
    if any(
        e.changed == stated < latest.changed and e.fingerprint == admitted.fingerprint
        for e in entry.editions
    ):
        return None  # Likewise, from a source that has only `at` to order its versions.
    # The same words with another date correct the date.
    return max(now, latest.changed) if as_latest else stated
