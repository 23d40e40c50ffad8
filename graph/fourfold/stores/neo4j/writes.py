"""Applies a `Change` inside one Neo4j transaction."""

from collections.abc import Mapping

from fourfold.model.vocabulary import DomainName
from fourfold.stores import journal
from fourfold.stores.neo4j import erasing, jobs, links, notes
from fourfold.stores.neo4j.clauses import seek
from fourfold.stores.neo4j.locking import WriteLock
from fourfold.stores.neo4j.names import journal_uid, uid, uids
from fourfold.stores.records import Change, Job, PurgedError, StaleError

_CHECK = f"""
    CALL () {{ {jobs.RENEW} }}
    CALL () {{ {erasing.FIND_TOMBSTONE} }}
    RETURN COLLECT {{
        UNWIND $stamps AS row
        OPTIONAL {seek("n", "row.uid")}
        WITH row, n WHERE coalesce(n.writes + n.touches, 0) <> row.stamp
        RETURN 'note ' + row.id
    }} + COLLECT {{
        UNWIND $state AS row
        OPTIONAL MATCH (s:State {{uid: row.uid}}) USING INDEX s:State(uid)
        WITH row, s WHERE NOT coalesce(s.value = row.value, s IS NULL AND row.value IS NULL)
        RETURN row.key
    }}, renewed, buried"""

_TOUCH = f"UNWIND $uids AS uid {seek('n', 'uid')} SET n.touches = n.touches + 1"

_COUNT_WORDS = """
    UNWIND $rows AS row
    MERGE (w:Word {uid: row[0]})
    SET w.requirements = coalesce(w.requirements, 0) + coalesce(row[1].requirements, 0),
        w.code = coalesce(w.code, 0) + coalesce(row[1].code, 0),
        w.architecture = coalesce(w.architecture, 0) + coalesce(row[1].architecture, 0),
        w.infrastructure = coalesce(w.infrastructure, 0) + coalesce(row[1].infrastructure, 0)"""

_SET_STATE = """
    UNWIND $rows AS row
    MERGE (s:State {uid: row.uid}) SET s = row
    WITH s, row WHERE row.value IS NULL DELETE s"""

_JOURNAL = """
    UNWIND $lines AS line
    CREATE (:Journal {uid: $uid, tick: $tick, line: line})
    WITH 1 AS written
    MATCH (old:Journal) USING INDEX old:Journal(uid) WHERE $first < old.uid <= $oldest
    DELETE old"""


def apply(lock: WriteLock, change: Change) -> None:
    _check_conditions(lock, change)
    if change.clear_vectors:
        stored = notes.clear_vectors(lock.run, lock.project)
        ids = dict.fromkeys([*stored, *(write.entry.id for write in change.notes)])
        jobs.queue(lock, [Job(id, "index") for id in ids])
    if change.notes or change.word_counts or change.vectors:
        with lock.batch():
            _write_notes(lock, change)
            notes.write_vectors(lock.run, lock.project, change.vectors)
    touched = change.touched - {write.entry.id for write in change.notes}
    if touched or change.dropped_links or change.links:
        with lock.batch():
            lock.run(_TOUCH, uids=uids(lock.project, touched))
            links.drop_links(lock.run, lock.project, change.dropped_links)
            links.write_links(lock.run, lock.project, change.links)
    if change.dropped_findings:
        links.drop_findings(lock.run, lock.project, change.dropped_findings)
    if change.findings:
        links.write_findings(lock.run, lock.project, change.findings)
    if change.state:
        lock.run(_SET_STATE, rows=_state_rows(lock.project, change.state))
    with lock.batch():
        jobs.finish(lock, change.finished)
        jobs.queue(lock, change.queued)
        jobs.queue(lock, change.claimed, change.lease)
        _write_journal(lock, change)
    if change.erased:
        erasing.erase(lock, change)


def _check_conditions(lock: WriteLock, change: Change) -> None:
    if not (change.stamps or change.expected_state or change.held or change.notes):
        return
    held, lease = jobs.job_uids(lock.project, change.held), change.lease
    [[changed, renewed, buried]] = lock.run(
        _CHECK,
        stamps=[
            {"uid": uid(lock.project, id), "id": id, "stamp": stamp}
            for id, stamp in change.stamps.items()
        ],
        state=_state_rows(lock.project, change.expected_state),
        uids=held,
        holder=lease and lease.holder,
        seconds=lease and lease.seconds,
        written=uids(lock.project, (write.entry.id for write in change.notes)),
    )
    if changed:
        raise StaleError(f"{changed[0]} has changed")
    if renewed != len(held):
        raise StaleError("a lease was lost")
    if buried is not None:
        raise PurgedError(buried)


def _write_notes(lock: WriteLock, change: Change) -> None:
    project = lock.project
    notes.write_notes(lock.run, project, change.notes, lock.arrivals(len(change.notes)))
    by_term: dict[str, dict[DomainName, int]] = {}
    for (domain, term), count in change.word_counts.items():
        by_term.setdefault(term, {})[domain] = count
    lock.run(_COUNT_WORDS, rows=[[uid(project, term), counts] for term, counts in by_term.items()])


def _write_journal(lock: WriteLock, change: Change) -> None:
    line = journal.journal_line(change)
    kept = 1 if change.erased else journal.KEPT  # Older lines name the erased words.
    lock.run(
        _JOURNAL,
        lines=[line] if line else [],
        uid=journal_uid(lock.project, lock.number),
        tick=lock.number,
        first=uid(lock.project),
        oldest=journal_uid(lock.project, max(0, lock.number - kept)),
    )


def _state_rows(project: str, state: Mapping[str, str | None]) -> list[dict[str, str | None]]:
    return [{"uid": uid(project, key), "key": key, "value": value} for key, value in state.items()]
