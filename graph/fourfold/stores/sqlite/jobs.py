"""The SQLite store's `JobStore` methods."""

from collections.abc import Collection

from fourfold.model.scope import Scope
from fourfold.stores.records import Backlog, Job, Lease, Stage
from fourfold.stores.sqlite.clauses import (
    AMONG_IDS,
    IN_DOMAINS,
    NOTE_IN_SCOPE,
    NOW,
    json_list,
    scope_parameters,
)
from fourfold.stores.sqlite.database import Database

_JOB_IN_SCOPE = (
    "CASE stage WHEN 'deliver' THEN :domains IS NULL ELSE EXISTS (SELECT 1 FROM notes n"
    f" WHERE n.project = :project AND n.id = note AND {NOTE_IN_SCOPE} AND {IN_DOMAINS}) END"
)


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
        among = "" if notes is None else f"AND note IN {AMONG_IDS}"
        # `+pk` keeps the planner from walking the whole queue in order for a few named notes.
        order = "pk" if notes is None else "+pk"
        available = (
            "SELECT pk FROM jobs WHERE project = :project AND stage = :stage"
            f" AND (until <= {NOW} OR holder = :holder) {among} ORDER BY {order} LIMIT :limit"
        )
        parameters = {
            "project": project,
            "stage": stage,
            "holder": lease.holder,
            "seconds": lease.seconds,
            "limit": limit,
            "ids": json_list(notes or ()),
        }
        with self._database.reading() as db:
            if not db.execute(available, parameters).fetchall():
                return []
        with self._database.writing() as db:
            taken = db.execute(
                f"UPDATE jobs SET holder = :holder, until = {NOW} + :seconds"
                f" WHERE pk IN ({available}) RETURNING pk, note",
                parameters,
            ).fetchall()
        return [note for _, note in sorted(taken)]

    def release(
        self,
        project: str,
        holder: str,
        jobs: Collection[Job],
        error: str | None = None,
        delay: float = 0,
    ) -> None:
        with self._database.writing() as db:
            db.executemany(
                f"UPDATE jobs SET holder = NULL, until = {NOW} + ?, error = coalesce(?, error)"
                " WHERE project = ? AND stage = ? AND note = ? AND holder = ?",
                [(delay, error, project, job.stage, job.note, holder) for job in jobs],
            )

    def backlog(self, project: str, scope: Scope | None = None) -> list[Backlog]:
        counted = f"project = :project AND {_JOB_IN_SCOPE if scope else 'TRUE'}"
        with self._database.reading() as db:
            rows = db.execute(
                "SELECT stage, count(*), count(error), (SELECT error FROM jobs f"
                f" WHERE f.stage = j.stage AND error IS NOT NULL AND {counted} ORDER BY pk LIMIT 1)"
                f" FROM jobs j WHERE {counted} GROUP BY stage ORDER BY stage",
                scope_parameters(scope or Scope(project)) | {"project": project},
            )
            return [Backlog(*row) for row in rows]
