"""Applies a `Change` in one statement, which locks, checks its conditions and writes."""

import secrets
from collections.abc import Mapping
from dataclasses import replace

from fourfold.model.vocabulary import DomainName
from fourfold.stores import journal
from fourfold.stores.neo4j import erasing, jobs, links, notes
from fourfold.stores.neo4j.clauses import seek
from fourfold.stores.neo4j.database import Database, Run
from fourfold.stores.neo4j.locking import LOCK, lock
from fourfold.stores.neo4j.names import TICK_DIGITS, uid, uids
from fourfold.stores.neo4j.statements import Batch
from fourfold.stores.records import Change, Job, PurgedError, StaleError

#: A project keeps the tokens of this many commits, so that one which is sent again after its reply
#: was lost is not applied twice. If more commits came between, its conditions still apply.
_TOKENS_KEPT = 64

_CHECK = f"""
    CALL () {{ {jobs.HELD} RETURN size($uids) - count(j) AS lost }}
    CALL () {{ {erasing.FIND_TOMBSTONE} }}
    WITH *, $token IN coalesce(project.commits, []) AS repeated, COLLECT {{
        UNWIND $stamps AS row
        OPTIONAL {seek("n", "row.uid")}
        WITH row, n WHERE coalesce(n.writes + n.touches, 0) <> row.stamp
        RETURN 'note ' + row.id
    }} + COLLECT {{
        UNWIND $state AS row
        OPTIONAL MATCH (s:State {{uid: row.uid}}) USING INDEX s:State(uid)
        WITH row, s WHERE NOT coalesce(s.value = row.value, s IS NULL AND row.value IS NULL)
        RETURN row.key
    }} AS changed"""

_KEEP_TOKEN = f"SET project.commits = ([$token] + coalesce(project.commits, []))[..{_TOKENS_KEPT}]"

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

_JOURNAL = f"""
    UNWIND $lines AS line
    WITH line, [tick IN [turn, CASE WHEN turn > $kept THEN turn - $kept ELSE 0 END] |
        $project + right('{"0" * TICK_DIGITS}' + toString(tick), {TICK_DIGITS})] AS uids
    CREATE (:Journal {{uid: uids[0], tick: turn, line: line}})
    WITH uids[1] AS oldest
    MATCH (old:Journal) USING INDEX old:Journal(uid) WHERE old.uid > $project AND old.uid <= oldest
    DELETE old"""


def commit(database: Database, project: str, change: Change) -> None:
    """Write a change. One that erases notes or clears vectors takes further statements."""
    if not (change.clear_vectors or change.erased):
        _apply(database.write, project, change)
        return

    def work(run: Run) -> None:
        queued = change.queued
        if change.clear_vectors:
            lock(run, project)
            ids = [*notes.clear_vectors(run, project), *(write.entry.id for write in change.notes)]
            queued = [*(Job(id, "index") for id in dict.fromkeys(ids)), *queued]
        _apply(run, project, replace(change, queued=queued))
        if change.erased:
            erasing.erase(run, project, change)

    database.writing(work)


def _apply(run: Run, project: str, change: Change) -> None:
    batch, token = Batch(), secrets.randbits(63)
    batch.add(LOCK, uid=uid(project), name=project)
    _add_check(batch, project, change, token)
    batch.add(_KEEP_TOKEN, token=token)
    _add_writes(batch, project, change)
    locking, check, *writes = batch.queries
    [[repeated, changed, lost, buried]] = run(
        f"""{locking} {check}
        CALL (*) {{
            WITH * WHERE NOT repeated AND changed = [] AND lost = 0 AND buried IS NULL
            {" ".join(f"CALL (project, turn) {{ {write} }}" for write in writes)}
        }}
        RETURN repeated, changed, lost, buried""",
        all=batch.parameters,
    )
    if repeated:
        return
    if changed:
        raise StaleError(f"{changed[0]} has changed")
    if lost:
        raise StaleError("a lease was lost")
    if buried is not None:
        raise PurgedError(buried)


def _add_check(batch: Batch, project: str, change: Change, token: int) -> None:
    batch.add(
        _CHECK,
        token=token,
        stamps=[
            {"uid": uid(project, id), "id": id, "stamp": stamp}
            for id, stamp in change.stamps.items()
        ],
        state=_state_rows(project, change.expected_state),
        uids=jobs.job_uids(project, change.held),
        holder=change.lease and change.lease.holder,
        written=uids(project, (write.entry.id for write in change.notes)),
    )


def _add_writes(batch: Batch, project: str, change: Change) -> None:
    notes.write_notes(batch, project, change.notes)
    by_term: dict[str, dict[DomainName, int]] = {}
    for (domain, term), count in change.word_counts.items():
        by_term.setdefault(term, {})[domain] = count
    batch.add(_COUNT_WORDS, rows=[[uid(project, term), counts] for term, counts in by_term.items()])
    notes.write_vectors(batch, project, change.vectors)
    batch.add(_TOUCH, uids=uids(project, change.touched - {w.entry.id for w in change.notes}))
    links.drop_links(batch, project, change.dropped_links)
    links.write_links(batch, project, change.links)
    links.drop_findings(batch, project, change.dropped_findings)
    links.write_findings(batch, project, change.findings)
    batch.add(_SET_STATE, rows=_state_rows(project, change.state))
    jobs.write_jobs(batch, project, change)
    line = journal.journal_line(change)
    kept = 1 if change.erased else journal.KEPT  # Older lines name the erased words.
    batch.add(_JOURNAL, lines=[line] if line else [], project=uid(project), kept=kept)


def _state_rows(project: str, state: Mapping[str, str | None]) -> list[dict[str, str | None]]:
    return [{"uid": uid(project, key), "key": key, "value": value} for key, value in state.items()]
