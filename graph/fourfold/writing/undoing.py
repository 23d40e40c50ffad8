"""What each verdict changed, kept so that it can be taken back whole.

The log stays in its store: it may quote private notes, and a purge must be able to reach it.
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
#: Verdicts on one pair, finding or revision that can be taken back one by one.
_DEPTH = 10


class UndoEntry(Record):
    at: Moment
    before: Records
    after: Records
    """Each holds only what differs. What one has and the other lacks was added or removed."""
    link: Link | None = None
    """The one that was ruled on. It is not in `after` if the verdict only removed others."""
    state: dict[str, str | None]
    """The named values that the verdict wrote, as they were."""


_LOG = TypeAdapter(list[UndoEntry])


def pair_key(ends: Iterable[str]) -> str:
    return record_key(digest(sorted(ends)))


def record_key(id: str) -> str:
    return PREFIX + id


def log(space: UnitOfWork, key: str, now: datetime, link: Link | None) -> None:
    """Add all that the workspace would change to the log, as one verdict."""
    before, after = space.difference()
    if before != after:
        state = {name: space.stored_state(name) for name in space.state if name != key}
        entry = UndoEntry(at=now, before=before, after=after, link=link, state=state)
        _write(space, key, [*_read(space, key), entry][-_DEPTH:])


def take_back(space: UnitOfWork, key: str, ruled: Records) -> UndoEntry | None:
    """Restore what the last verdict changed, except what has changed again since.

    None if the log does not hold the verdict that made `ruled`, as after an import or a sync.
    """
    entries = _read(space, key)
    if not entries or not _made(entries[-1], ruled):
        _write(space, key, [])
        return None
    entry = entries.pop()
    _write(space, key, entries)
    space.state |= entry.state
    _restore_links(space, entry)
    _restore_revisions(space, entry)
    _restore_findings(space, entry)
    return entry


def _made(entry: UndoEntry, ruled: Records) -> bool:
    made = [entry.link, *entry.after.revisions, *entry.after.findings]
    return any(record in made for record in (*ruled.links, *ruled.revisions, *ruled.findings))


def _restore_links(space: UnitOfWork, entry: UndoEntry) -> None:
    before, after = ({k.key: k for k in side.links} for side in (entry.before, entry.after))
    for key, link in (before | after).items():
        if all(map(space.note, link.ends)):
            stored = next((k for k in space.between(*key[:2]) if k.key == key), None)
            if stored == after.get(key):
                space.drop_link(link)
                if key in before:
                    space.put_link(before[key])


def _restore_revisions(space: UnitOfWork, entry: UndoEntry) -> None:
    before, after = ({r.id: r for r in side.revisions} for side in (entry.before, entry.after))
    for id, revision in (before | after).items():
        if space.note(revision.note):
            stored = next((r for r in space.revisions(revision.note) if r.id == id), None)
            if stored == after.get(id):
                space.drop_revision(revision)
                if id in before:
                    space.put_revision(before[id])


def _restore_findings(space: UnitOfWork, entry: UndoEntry) -> None:
    before, after = ({f.id: f for f in side.findings} for side in (entry.before, entry.after))
    for id, finding in after.items():
        if finding in space.findings([finding.note]):
            space.drop_finding(finding)
            if id in before:
                space.put_finding(before[id])


def _read(space: UnitOfWork, key: str) -> list[UndoEntry]:
    stored = space.state[key] if key in space.state else space.stored_state(key)
    return _LOG.validate_json(stored) if stored else []


def _write(space: UnitOfWork, key: str, entries: list[UndoEntry]) -> None:
    space.state[key] = _LOG.dump_json(entries).decode() if entries else None
