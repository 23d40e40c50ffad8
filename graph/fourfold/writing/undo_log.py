"""The undo log, which records what each verdict changed so that it can be taken back whole.

The log never leaves its store: it may quote private notes, and a purge must be able to reach it.
"""

from collections.abc import Iterable
from datetime import datetime

from pydantic import TypeAdapter

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.identity import digest
from fourfold.model.records import Link, Record
from fourfold.model.replies import Records
from fourfold.model.times import Moment

PREFIX = "undo "
#: This many verdicts on one pair, finding or revision can be taken back, one at a time.
_MAX_ENTRIES = 10


class UndoEntry(Record):
    at: Moment
    before: Records
    after: Records
    """`before` and `after` hold only the records that differ.

    A record that is in just one of them was added or removed.
    """
    link: Link | None = None
    """The link that was ruled on. It is not in `after` if the verdict only removed others."""
    state: dict[str, str | None]
    """The earlier values of the state keys that the verdict wrote."""


_LOG = TypeAdapter(list[UndoEntry])


def pair_key(ends: Iterable[str]) -> str:
    return record_key(digest(sorted(ends)))


def record_key(id: str) -> str:
    return PREFIX + id


def log_verdict(work: UnitOfWork, key: str, now: datetime, link: Link | None) -> None:
    """Add all the pending changes of a unit of work to the log, as one verdict."""
    before, after = work.difference()
    if before != after:
        state = {name: work.stored_state(name) for name in work.state if name != key}
        entry = UndoEntry(at=now, before=before, after=after, link=link, state=state)
        _write(work, key, [*_read(work, key), entry][-_MAX_ENTRIES:])


def take_back(work: UnitOfWork, key: str, ruled: Records) -> UndoEntry | None:
    """Restore what the last verdict changed, except what has changed again since.

    Returns None if the log lacks the verdict that made `ruled`, as after an import or a sync.
    """
    entries = _read(work, key)
    if not entries or not _made_any_of(entries[-1], ruled):
        _write(work, key, [])
        return None
    entry = entries.pop()
    _write(work, key, entries)
    work.state |= entry.state
    _restore_links(work, entry)
    _restore_revisions(work, entry)
    _restore_findings(work, entry)
    return entry


def _made_any_of(entry: UndoEntry, ruled: Records) -> bool:
    made = [entry.link, *entry.after.revisions, *entry.after.findings]
    return any(record in made for record in (*ruled.links, *ruled.revisions, *ruled.findings))


def _restore_links(work: UnitOfWork, entry: UndoEntry) -> None:
    before, after = ({k.key: k for k in side.links} for side in (entry.before, entry.after))
    for key, link in (before | after).items():
        if all(map(work.note, link.ends)):
            stored = next((k for k in work.between(*key[:2]) if k.key == key), None)
            if stored == after.get(key):
                work.drop_link(link)
                if key in before:
                    work.put_link(before[key])


def _restore_revisions(work: UnitOfWork, entry: UndoEntry) -> None:
    before, after = ({r.id: r for r in side.revisions} for side in (entry.before, entry.after))
    for id, revision in (before | after).items():
        if work.note(revision.note):
            stored = next((r for r in work.revisions(revision.note) if r.id == id), None)
            if stored == after.get(id):
                work.drop_revision(revision)
                if id in before:
                    work.put_revision(before[id])


def _restore_findings(work: UnitOfWork, entry: UndoEntry) -> None:
    before, after = ({f.id: f for f in side.findings} for side in (entry.before, entry.after))
    for id, finding in after.items():
        if finding in work.findings([finding.note]):
            work.drop_finding(finding)
            if id in before:
                work.put_finding(before[id])


def _read(work: UnitOfWork, key: str) -> list[UndoEntry]:
    stored = work.state[key] if key in work.state else work.stored_state(key)
    return _LOG.validate_json(stored) if stored else []


def _write(work: UnitOfWork, key: str, entries: list[UndoEntry]) -> None:
    work.state[key] = _LOG.dump_json(entries).decode() if entries else None
