"""The Neo4j store's `JobStore` methods, and the writing of jobs in a commit."""

from collections.abc import Collection, Iterable

from fourfold.model.scope import Scope
from fourfold.model.vocabulary import DOMAIN_NAMES
from fourfold.stores.neo4j.clauses import NOW, in_domains, scope_parameters
from fourfold.stores.neo4j.database import Database, Run
from fourfold.stores.neo4j.locking import FIRST_ARRIVAL, lock
from fourfold.stores.neo4j.names import uid, uids
from fourfold.stores.neo4j.statements import Batch
from fourfold.stores.records import Backlog, Change, Job, Lease, Stage

_NAMED = "MATCH (j:Job) USING INDEX SEEK j:Job(uid) WHERE j.uid IN $uids"
_QUEUED = """MATCH (j:Job) USING INDEX SEEK j:Job(queue, arrival)
    WHERE j.queue = $queue AND j.arrival >= 0"""
_FREE = f"AND (j.until <= {NOW} OR j.holder = $holder) WITH j ORDER BY j.queue, j.arrival"
HELD = f"{_NAMED} AND j.holder = $holder"
FINISH = f"{_NAMED} DELETE j"
_IN_SCOPE = f"""WITH j, $project + j.note AS uid
    OPTIONAL MATCH (n:Note {{uid: uid}}) USING INDEX n:Note(uid)
    WITH j, n WHERE CASE j.stage WHEN 'deliver' THEN $every_domain ELSE {in_domains("n")} END"""


class JobQueue:
    _database: Database

    def take(
        self,
        project: str,
        stage: Stage,
        lease: Lease,
        limit: int,
        notes: Collection[str] | None = None,
    ) -> list[str]:
        free = f"{_QUEUED if notes is None else _NAMED} {_FREE} LIMIT $limit"
        parameters = {
            "queue": uid(project, stage),
            "uids": job_uids(project, (Job(note, stage) for note in notes or ())),
            "holder": lease.holder,
            "seconds": lease.seconds,
        }
        # An idle server asks often, and should neither wait for the lock nor write to the log.
        if not self._database.read(f"{free} RETURN j.note", **parameters, limit=1):
            return []

        def lease_them(run: Run) -> list[str]:
            lock(run, project)
            [[taken]] = run(
                f"""{free} SET j.holder = $holder, j.until = {NOW} + $seconds
                WITH j ORDER BY j.arrival RETURN collect(j.note)""",
                **parameters,
                limit=limit,
            )
            return list(taken)

        return self._database.writing(lease_them)

    def release(
        self,
        project: str,
        holder: str,
        jobs: Collection[Job],
        error: str | None = None,
        delay: float = 0,
    ) -> None:
        def give_up(run: Run) -> None:
            lock(run, project)
            run(
                f"""{HELD}
                SET j.holder = null, j.until = {NOW} + $delay, j.error = coalesce($error, j.error)
                """,
                uids=job_uids(project, jobs),
                holder=holder,
                error=error,
                delay=delay,
            )

        if jobs:
            self._database.writing(give_up)

    def backlog(self, project: str, scope: Scope | None = None) -> list[Backlog]:
        rows = self._database.read(
            f"""MATCH (j:Job) USING INDEX j:Job(uid) WHERE j.uid STARTS WITH $project
            {_IN_SCOPE if scope else ""}
            WITH j ORDER BY j.arrival
            RETURN j.stage AS stage, count(*), count(j.error), collect(j.error)[0]
            ORDER BY stage""",
            **scope_parameters(scope or Scope(project)),
            every_domain=not scope or set(scope.domains) == set(DOMAIN_NAMES),
            project=uid(project),
        )
        return [Backlog(*row) for row in rows]


def write_jobs(batch: Batch, project: str, change: Change) -> None:
    lease = {
        "holder": change.lease and change.lease.holder,
        "seconds": change.lease and change.lease.seconds,
    }
    batch.add(
        f"{HELD} SET j.until = {NOW} + $seconds", uids=job_uids(project, change.held), **lease
    )
    batch.add(FINISH, uids=job_uids(project, change.finished))
    rows = {
        job: {
            "uid": uid(project, _name(job)),
            "queue": uid(project, job.stage),
            "stage": job.stage,
            "note": job.note,
            "arrival": number,
            "holder": lease["holder"] if number >= len(change.queued) else None,
        }
        for number, job in enumerate([*change.queued, *change.claimed])
    }
    batch.add(
        f"""UNWIND $rows AS row MERGE (j:Job {{uid: row.uid}})
        SET j = row, j.arrival = {FIRST_ARRIVAL} + row.arrival,
            j.until = CASE WHEN row.holder IS NULL THEN 0.0 ELSE {NOW} + $seconds END""",
        rows=list(rows.values()),
        **lease,
    )


def _name(job: Job) -> str:
    return f"{job.stage} {job.note}"


def job_uids(project: str, jobs: Iterable[Job]) -> list[str]:
    return uids(project, map(_name, jobs))
