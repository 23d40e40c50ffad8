"""A `Change`, applied inside one transaction: a statement for each part that it has."""

from collections.abc import Mapping

from fourfold.model.vocabulary import DomainName
from fourfold.stores import journal
from fourfold.stores.interface import Change, Job, StaleError
from fourfold.stores.neo4j import erasing, jobs, links, notes
from fourfold.stores.neo4j.clauses import seek
from fourfold.stores.neo4j.names import journal_uid, uid, uids
from fourfold.stores.neo4j.turns import Turn

_CHANGED = f"""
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
    }}"""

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
    CREATE (:Journal {uid: $uid, tick: $tick, line: $line})
    WITH 1 AS written
    MATCH (old:Journal) USING INDEX old:Journal(uid) WHERE $first < old.uid <= $oldest
    DELETE old"""


def apply(turn: Turn, change: Change) -> None:
    _check(turn, change)
    _write_notes(turn, change)
    _write_judgements(turn, change)
    if change.state:
        turn.run(_SET_STATE, rows=_state_rows(turn.project, change.state))
    if change.finished:
        jobs.finish(turn, change.finished)
    if change.queued:
        jobs.queue(turn, change.queued)
    if change.claimed:
        jobs.queue(turn, change.claimed, change.lease)
    if change.erased:
        erasing.erase(turn, change.erased)
    if line := journal.footprint(change):
        kept = 1 if change.erased else journal.KEPT  # Older lines name the erased words.
        turn.run(
            _JOURNAL,
            uid=journal_uid(turn.project, turn.number),
            tick=turn.number,
            line=line,
            first=uid(turn.project),
            oldest=journal_uid(turn.project, max(0, turn.number - kept)),
        )


def _check(turn: Turn, change: Change) -> None:
    if change.stamps or change.expected_state:
        [[changed]] = turn.run(
            _CHANGED,
            stamps=[
                {"uid": uid(turn.project, id), "id": id, "stamp": stamp}
                for id, stamp in change.stamps.items()
            ],
            state=_state_rows(turn.project, change.expected_state),
        )
        if changed:
            raise StaleError(f"{changed[0]} has changed")
    if change.held:
        jobs.renew(turn, change.held, change.lease)


def _write_notes(turn: Turn, change: Change) -> None:
    run, project = turn.run, turn.project
    if change.notes:
        erasing.refuse_purged(turn, (write.entry.id for write in change.notes))
        notes.write_notes(run, project, change.notes, turn.arrivals(len(change.notes)))
    if touched := change.touched - {write.entry.id for write in change.notes}:
        run(_TOUCH, uids=uids(project, touched))
    if change.word_counts:
        by_term: dict[str, dict[DomainName, int]] = {}
        for (domain, term), count in change.word_counts.items():
            by_term.setdefault(term, {})[domain] = count
        run(_COUNT_WORDS, rows=[[uid(project, term), counts] for term, counts in by_term.items()])
    if change.clear_vectors:
        jobs.queue(turn, [Job(id, "index") for id in notes.clear_vectors(run, project)])
    if change.vectors:
        notes.write_vectors(run, project, change.vectors)


def _write_judgements(turn: Turn, change: Change) -> None:
    if change.dropped_links:
        links.drop_links(turn.run, turn.project, change.dropped_links)
    if change.links:
        links.write_links(turn.run, turn.project, change.links)
    if change.findings:
        links.write_findings(turn.run, turn.project, change.findings)


def _state_rows(project: str, state: Mapping[str, str | None]) -> list[dict[str, str | None]]:
    return [{"uid": uid(project, key), "key": key, "value": value} for key, value in state.items()]
