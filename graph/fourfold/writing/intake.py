"""Stores drafts as notes and versions.

A note is committed together with its embedding and linking jobs, before any of them is tried.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from itertools import islice

from fourfold.errors import InputError
from fourfold.graph.indexing import write_versions
from fourfold.model import source_lines
from fourfold.model.deliveries import is_reported
from fourfold.model.entries import Entry, Passage, VersionMark
from fourfold.model.identity import digest
from fourfold.model.records import Version
from fourfold.model.replies import Outcome, Recorded
from fourfold.model.times import Clock, moment
from fourfold.stores.interface import Store
from fourfold.stores.records import Change, Job, Lease
from fourfold.stores.retrying import retry_on_conflict
from fourfold.writing import comments, event_reports, restrictions
from fourfold.writing.validation import ValidDraft, build_version, validate_draft

#: Notes in one transaction: enough to spread its cost, few enough not to hold up other writers.
BATCH_SIZE = 500
_RETIRED_FINGERPRINT = digest("retired")
#: The state key prefix for the last time that an event confirmed a note as unchanged, or as absent,
#: and so wrote no version.
_CONFIRMED_PREFIX = "confirmed "

Embed = Callable[[Change], Collection[str]]
"""A function that adds vectors to a change, and returns the notes that need no further embedding.
"""


class Intake:
    """Collects the new versions for one transaction, and turns them into a `Change`."""

    def __init__(self, store: Store, project: str, ids: Collection[str]) -> None:
        """A note that is not among `ids` is taken to be new, or else the commit is stale."""
        self._store, self._project = store, project
        self._before = store.entries(project, set(ids)) if ids else {}
        self.entries = {id: stamped.entry for id, stamped in self._before.items()}
        self._versions: dict[str, list[Version]] = defaultdict(list)
        self._only_moved: set[str] = set()
        self._confirmed: dict[str, datetime] = {}
        self.expected_state: dict[str, str | None] = {}

    def confirm(self, id: str, when: datetime) -> None:
        self._confirmed[id] = max(when, self.confirmed_at(id) or when)

    def confirmed_at(self, id: str) -> datetime | None:
        stored = self._store.state(self._project, _CONFIRMED_PREFIX + id).values()
        return self._confirmed.get(id) or next(map(moment, stored), None)

    def copy_latest(self, entry: Entry, fingerprint: str, **changes: object) -> None:
        """Add a version that copies the latest one, apart from `changes`."""
        version = entry.latest.but(version=len(entry.editions) + 1, **changes)
        self.put(with_version(entry, version, fingerprint), [version])

    def follow_lines(self, valid: ValidDraft) -> None:
        """Correct the latest version's lines, if its text has moved within its file."""
        entry, draft, name = self.entries[valid.id], valid.draft, source_lines.ATTRIBUTE
        latest, lines = entry.latest, draft.attributes.get(name)
        is_latest = entry.editions[-1].fingerprint == valid.fingerprint and (
            draft.changed is None or draft.changed >= latest.changed
        )
        if is_latest and lines and lines != latest.attributes.get(name):
            moved = latest.but(attributes=latest.attributes | {name: lines})
            # Notes of earlier releases have no lines, and their passages were cut otherwise.
            if valid.id not in self._versions and source_lines.has_lines(latest):
                self._only_moved.add(valid.id)
            self._versions[valid.id] = [v for v in self._versions[valid.id] if v is not latest]
            self._versions[valid.id].append(moved)
            self.entries[valid.id] = entry.but(latest=moved)

    def put(self, entry: Entry, versions: Sequence[Version]) -> None:
        self.entries[entry.id] = entry
        self._versions[entry.id] += versions
        self._only_moved.discard(entry.id)

    def change(self) -> Change:
        change = Change(expected_state=dict(self.expected_state))
        for id, when in self._confirmed.items():
            change.state[_CONFIRMED_PREFIX + id] = when.isoformat()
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
        edited = [id for id in self._versions if id not in self._only_moved]
        jobs = [Job(id, "embed") for id in edited if id not in embedded]
        jobs += [Job(id, "link") for id in edited]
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
    amend: Callable[[ValidDraft, Entry | None], ValidDraft] = lambda valid, _: valid,
    *,
    all_new: bool = False,
) -> list[Outcome]:
    """Store a batch in one transaction, and return the outcome for each draft.

    Args:
        lease: Given by an inline add, which claims the notes' jobs instead of queueing them.
        embed: Adds vectors to the same transaction.
        amend: May alter each draft, given its note as this transaction has it.
        all_new: The caller has just found none of the notes, so the first attempt does not look.
    """

    def attempt() -> list[Outcome]:
        nonlocal all_new
        barred, expected = restrictions.find_restricted_drafts(store, project, batch)
        if barred and lease:
            raise InputError("the tracker restricts who may see this ticket, so it is not stored")
        allowed = [valid for index, valid in enumerate(batch) if index not in barred]
        duplicates = set() if lease else comments.duplicate_ids(store, project, allowed)
        maybe_stored, all_new = [] if all_new else [valid.id for valid in allowed], False
        intake = Intake(store, project, {*duplicates, *maybe_stored})
        intake.expected_state = expected
        # A batch skips a purged note silently. An inline add gets an error from the store.
        skipped = duplicates | (set() if lease else store.tombstones(project).keys())
        outcomes: list[Outcome] = [
            "unchanged"
            if index in barred or one.id in skipped
            else _apply_draft(intake, amend(one, intake.entries.get(one.id)), now)
            for index, one in enumerate(batch)
        ]
        for id in duplicates & intake.entries.keys():
            _retire_by_event(intake, id, max(now, intake.entries[id].latest.changed), now)
        intake.commit(lease, embed)
        return outcomes

    return retry_on_conflict(attempt)


def store_in_batches(
    store: Store, project: str, valid: Iterable[ValidDraft], clock: Clock
) -> Recorded:
    ids: list[str] = []
    outcomes: list[Outcome] = []
    remaining = iter(valid)
    while batch := list(islice(remaining, BATCH_SIZE)):
        outcomes += store_notes(store, project, batch, clock())
        ids += [one.id for one in batch]
    return Recorded.of(ids, outcomes)


def retire(store: Store, project: str, ids: Collection[str], at: datetime, now: datetime) -> int:
    """Mark notes whose source is gone as retired, and return how many changed.

    Each gets a new version, so that `as_of` still finds it current at earlier times.
    """

    def attempt() -> int:
        intake = Intake(store, project, ids)
        current = [entry for entry in intake.entries.values() if entry.latest.status != "retired"]
        for entry in current:
            changed = max(at, entry.latest.changed)
            intake.copy_latest(
                entry, _RETIRED_FINGERPRINT, status="retired", changed=changed, recorded=now
            )
        intake.commit()
        return len(current)

    return retry_on_conflict(attempt)


def reinstate(store: Store, project: str, id: str, now: datetime) -> None:
    """Give a note that `retire` has retired the version that it had before."""

    def attempt() -> None:
        intake = Intake(store, project, [id])
        entry = intake.entries[id]
        if entry.latest.status == "retired":
            mark = entry.editions[-2]
            (before,) = store.versions(project, [(id, mark.version)]).values()
            changed = max(now, entry.latest.changed)
            intake.copy_latest(
                entry, mark.fingerprint, status=before.status, changed=changed, recorded=now
            )
            intake.commit()

    retry_on_conflict(attempt)


def with_version(entry: Entry, version: Version, fingerprint: str) -> Entry:
    """Return the entry with a version inserted into its history, in order of time."""
    edition = VersionMark(version=version.version, changed=version.changed, fingerprint=fingerprint)
    editions = sorted([*entry.editions, edition], key=lambda e: (e.changed, e.version))
    return entry.but(
        editions=tuple(editions),
        latest=version if editions[-1] is edition else entry.latest,
        since=min(entry.since, version.at, version.changed),
    )


def _apply_draft(intake: Intake, valid: ValidDraft, now: datetime) -> Outcome:
    """Apply one draft to its note: create the note, add a version, or change nothing."""
    entry = intake.entries.get(valid.id)
    merged = event_reports.merge(valid, entry.latest if entry else None)
    valid = validate_draft(merged) if merged else valid
    draft = valid.draft
    reported_at = draft.changed if is_reported(draft) and not merged else None
    if reported_at and draft.status == "retired":
        return _retire_by_event(intake, valid.id, reported_at, now)
    if entry is None:
        at = draft.at or draft.changed or now
        version = build_version(valid, 1, at, draft.changed or at, now)
        owner = draft.author if draft.private else None
        empty = Entry.begun(valid.id, draft.domain, valid.kind, owner, version)
        intake.put(with_version(empty, version, valid.fingerprint), [version])
        if (
            reported_at
            and event_reports.can_be_withdrawn(valid)
            and (gone := intake.confirmed_at(valid.id))
        ):
            when = max(gone, reported_at) if event_reports.stays_withdrawn(valid, gone) else gone
            _retire_by_event(intake, valid.id, when, now)
        return "new"
    if merged:
        changed = event_reports.merged_version_time(entry, valid)
    elif reported_at and entry.latest.status == "retired" and valid.kind == "deploy":
        stays = event_reports.stays_withdrawn(valid, entry.latest.at)
        changed = None if stays else max(reported_at, entry.latest.changed)
    elif reported_at:
        changed = _event_time(intake, entry, valid, reported_at, now)
    else:
        changed = _change_time(entry, valid, now)
    if changed is None:
        intake.follow_lines(valid)
        return "unchanged"
    entry = intake.entries[entry.id]
    version = build_version(
        valid, len(entry.editions) + 1, draft.at or entry.latest.at, changed, now
    )
    intake.put(with_version(entry, version, valid.fingerprint), [version])
    return "changed"


def _retire_by_event(intake: Intake, id: str, when: datetime, now: datetime) -> Outcome:
    """Retire a note because an event says that its source is gone.

    If the note has not arrived yet, remember the time, so that it is retired when it does.
    """
    entry = intake.entries.get(id)
    if entry is None or entry.latest.status == "retired":
        intake.confirm(id, when)
    elif when >= entry.latest.changed:
        confirmed = intake.confirmed_at(id)
        if not confirmed or when >= confirmed:
            intake.copy_latest(
                entry, _RETIRED_FINGERPRINT, status="retired", changed=when, recorded=now
            )
            return "changed"
    return "unchanged"


def _event_time(
    intake: Intake, entry: Entry, valid: ValidDraft, reported_at: datetime, now: datetime
) -> datetime | None:
    """Like `_change_time`, for events. Their order of arrival must not affect the result."""
    latest, last, at = entry.latest, entry.editions[-1].fingerprint, valid.draft.at
    if valid.fingerprint == last and at and at < latest.at:
        return latest.changed  # Of two reports of the same thing, the earlier gives the date.
    if reported_at < latest.changed:
        return None if entry.had_fingerprint(valid.fingerprint, reported_at) else reported_at
    if valid.fingerprint == last:
        if reported_at > latest.changed:
            intake.confirm(entry.id, reported_at)
        return None
    confirmed = max(intake.confirmed_at(entry.id) or latest.changed, latest.changed)
    if reported_at == confirmed:
        return reported_at if event_reports.wins_tie(valid, entry) else None
    if reported_at < confirmed:  # This edit had already been reverted when it arrived.
        intake.copy_latest(entry, last, changed=confirmed, recorded=now)
    return reported_at


def _change_time(entry: Entry, valid: ValidDraft, now: datetime) -> datetime | None:
    """Return the draft's time in the note's history, or None if the history already has it."""
    draft, latest = valid.draft, entry.latest
    as_latest = entry.editions[-1].fingerprint == valid.fingerprint
    if draft.changed and draft.changed < latest.changed:
        if entry.had_fingerprint(valid.fingerprint, draft.changed):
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
        e.changed == stated < latest.changed and e.fingerprint == valid.fingerprint
        for e in entry.editions
    ):
        return None  # Also an old write, from a source that orders its versions by `at` alone.
    # The same text with another date is a correction of the date.
    return max(now, latest.changed) if as_latest else stated
