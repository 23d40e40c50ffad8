"""Erases notes from the graph, and leaves tombstones that keep them from being stored again."""

from fourfold.model.vocabulary import DOMAIN_NAMES
from fourfold.stores.neo4j import jobs
from fourfold.stores.neo4j.clauses import seek
from fourfold.stores.neo4j.database import Run
from fourfold.stores.neo4j.names import uid, uids
from fourfold.stores.records import STAGES, Change, Job

_NOTES = f"""
    UNWIND $uids AS uid {seek("n", "uid")}
    OPTIONAL MATCH (n)<-[:VERSION_OF|FINDS|PART_OF|ABOUT|AGAINST]-(part)
    DETACH DELETE part, n"""

_WITHDRAWN_PASSAGES = """
    MATCH (p:Passage) USING INDEX p:Passage(uid)
    WHERE p.uid STARTS WITH $project AND p.position < 0 AND p.until <= p.since
    DETACH DELETE p"""

_UNUSED_WORDS = """
    MATCH (w:Word) USING INDEX w:Word(uid)
    WHERE w.uid STARTS WITH $project AND all(domain IN $domains WHERE w[domain] <= 0)
    DELETE w"""

_TOMBSTONES = """
    UNWIND $rows AS row
    MERGE (t:Tombstone {uid: row.uid}) ON CREATE SET t = row"""

FIND_TOMBSTONE = """
    MATCH (t:Tombstone) USING INDEX SEEK t:Tombstone(uid) WHERE t.uid IN $written
    RETURN min(t.id) AS buried"""


def erase(run: Run, project: str, change: Change) -> None:
    erased = change.erased
    run(_NOTES, uids=uids(project, erased))
    run(_WITHDRAWN_PASSAGES, project=uid(project))
    run(_UNUSED_WORDS, project=uid(project), domains=list(DOMAIN_NAMES))
    ended = [Job(id, stage) for id in erased for stage in STAGES if stage != "deliver"]
    run(jobs.FINISH, uids=jobs.job_uids(project, ended))
    tombstones = change.tombstones
    rows = [
        {"uid": uid(project, id), "id": id, "at": at.isoformat()} for id, at in tombstones.items()
    ]
    run(_TOMBSTONES, rows=rows)
