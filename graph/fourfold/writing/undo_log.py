"""The undo log, which records what each verdict changed so that it can be taken back whole.

The log never leaves its store: it may quote private notes, and a purge must be able to reach it.
"""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from datetime import datetime

from pydantic import TypeAdapter

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.records import Link, Record
from fourfold.model.replies import Records
from fourfold.model.times import Moment
from fourfold.writing.verdict_history import Ruled

PREFIX = "undo "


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


@dataclass(frozen=True, slots=True)
class Part:
    """One thing that a verdict is about."""

    ruled: Ruled
    link: Link | None
    state: Set[str]
    """The state keys that ruling on it wrote."""


def log_verdict(work: UnitOfWork, parts: Sequence[Part], now: datetime) -> list[Ruled]:
    """Log the pending changes of a unit of work. Returns the parts that changed anything.

    Each change is logged with the part that it is nearest to, so that one part of a group can be
    taken back alone.
    """
    if not parts:
        return []
    unclaimed = work.state.keys() - {name for part in parts for name in part.state}
    befores, afters = (_divide(records, parts) for records in work.difference())
    logged: list[Ruled] = []
    for part, before, after in zip(parts, befores, afters, strict=True):
        if before != after:
            names = {*part.state, *([] if logged else unclaimed)}
            state = {name: work.stored_state(name) for name in names if not name.startswith(PREFIX)}
            entry = UndoEntry(at=now, before=before, after=after, link=part.link, state=state)
            _write(work, part.ruled.thing, [*_read(work, part.ruled.thing), entry])
            logged.append(part.ruled)
    return logged


def _divide(records: Records, parts: Sequence[Part]) -> list[Records]:
    """Give each record to the part that is about it, or else has the most of its notes.

    A finding's evidence is left out of that: it may differ before and after.
    """

    def nearest(id: str, *notes: str) -> Part:
        return max(
            parts, key=lambda p: (p.ruled.record == id != "", len({*notes} & {*p.ruled.notes}))
        )

    links = [(nearest("", *k.ends), k) for k in records.links]
    revisions = [(nearest(r.id, r.note, *r.evidence), r) for r in records.revisions]
    findings = [(nearest(f.id, f.note), f) for f in records.findings]
    return [
        Records(
            links=tuple(k for owner, k in links if owner is part),
            revisions=tuple(r for owner, r in revisions if owner is part),
            findings=tuple(f for owner, f in findings if owner is part),
        )
        for part in parts
    ]


def take_back(work: UnitOfWork, thing: str, ruled: Records) -> UndoEntry | None:
    """Restore what the last verdict changed, except what has changed again since.

    Returns None if the log lacks the verdict that made `ruled`, as after an import or a sync.
    """
    entries = _read(work, thing)
    if not entries or not _made_any_of(entries[-1], ruled):
        _write(work, thing, [])
        return None
    entry = entries.pop()
    _write(work, thing, entries)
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


def _read(work: UnitOfWork, thing: str) -> list[UndoEntry]:
    key = PREFIX + thing
    stored = work.state[key] if key in work.state else work.stored_state(key)
    return _LOG.validate_json(stored) if stored else []


def _write(work: UnitOfWork, thing: str, entries: list[UndoEntry]) -> None:
    work.state[PREFIX + thing] = _LOG.dump_json(entries).decode() if entries else None
