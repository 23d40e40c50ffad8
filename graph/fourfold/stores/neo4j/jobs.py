"""The Neo4j store's `JobStore` methods, and the writing of jobs in a commit."""

from collections.abc import Collection, Iterable, Sequence

from fourfold.model.scope import Scope
from fourfold.model.vocabulary import DOMAIN_NAMES
from fourfold.stores.neo4j.clauses import NOW, in_domains, scope_parameters
from fourfold.stores.neo4j.database import Database, Run
from fourfold.stores.neo4j.locking import WriteLock
from fourfold.stores.neo4j.names import uid, uids
from fourfold.stores.records import Backlog, Job, Lease, Stage

_NAMED = "MATCH (j:Job) USING INDEX SEEK j:Job(uid) WHERE j.uid IN $uids"
_QUEUED = """MATCH (j:Job) USING INDEX SEEK j:Job(queue, arrival)
    WHERE j.queue = $queue AND j.arrival >= 0"""
_FREE = f"AND (j.until <= {NOW} OR j.holder = $holder) WITH j ORDER BY j.queue, j.arrival"
RENEW = f"""{_NAMED} AND j.holder = $holder SET j.until = {NOW} + $seconds
    RETURN count(j) AS renewed"""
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
            WriteLock(run, project)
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
            WriteLock(run, project)
            run(
                f"""{_NAMED} AND j.holder = $holder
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


def finish(lock: WriteLock, jobs: Sequence[Job]) -> None:
    lock.run(f"{_NAMED} DELETE j", uids=job_uids(lock.project, jobs))


def queue(lock: WriteLock, jobs: Sequence[Job], lease: Lease | None = None) -> None:
    arrivals = dict(zip(jobs, lock.arrivals(len(jobs)), strict=True))
    lock.run(
        f"""UNWIND $rows AS row MERGE (j:Job {{uid: row.uid}})
        SET j = row, j.holder = $holder, j.until = coalesce({NOW} + $seconds, 0.0)""",
        rows=[
            {
                "uid": uid(lock.project, _name(job)),
                "queue": uid(lock.project, job.stage),
                "stage": job.stage,
                "note": job.note,
                "arrival": arrival,
            }
            for job, arrival in arrivals.items()
        ],
        holder=lease and lease.holder,
        seconds=lease and lease.seconds,
    )


def _name(job: Job) -> str:
    return f"{job.stage} {job.note}"


def job_uids(project: str, jobs: Iterable[Job]) -> list[str]:
    return uids(project, map(_name, jobs))
