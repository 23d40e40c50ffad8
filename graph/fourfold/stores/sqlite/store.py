"""The `Store` on SQLite."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from pathlib import Path

from fourfold.model.entries import Entry, Passage
from fourfold.model.records import Version
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import DomainName
from fourfold.stores.damage import report_damage
from fourfold.stores.records import Change, Filter, Stamped, Vectors
from fourfold.stores.sqlite.admin import SqliteAdmin
from fourfold.stores.sqlite.clauses import (
    AMONG_IDS,
    IN_DOMAINS,
    NOTE_IN_SCOPE,
    PASSAGE_COVERED,
    filter_clause,
    from_micros,
    json_list,
    scope_parameters,
)
from fourfold.stores.sqlite.database import Database
from fourfold.stores.sqlite.domain_index import DomainIndex
from fourfold.stores.sqlite.jobs import JobQueue
from fourfold.stores.sqlite.links import LinkReads
from fourfold.stores.sqlite.writes import Writer

_LAST_CHARACTER = "\U0010ffff"
_TERMS_AT_ONCE = 32


@report_damage
class SqliteStore(LinkReads, JobQueue, SqliteAdmin):
    def __init__(self, path: str | Path) -> None:
        self._database = Database(Path(path))
        self._domain_indexes: dict[tuple[str, DomainName], DomainIndex] = {}

    def commit(self, project: str, change: Change) -> None:
        with self._database.writing(durable=not change.repeatable) as db:
            Writer(db, project).apply(change)

    def tombstones(self, project: str) -> dict[str, datetime]:
        with self._database.reading() as db:
            rows = db.execute("SELECT id, at FROM tombstones WHERE project = ?", (project,))
            return {id: from_micros(at) for id, at in rows}

    def scrub(self) -> list[str]:
        self._domain_indexes.clear()
        return self._database.scrub()

    def entries(self, project: str, ids: Collection[str]) -> dict[str, Stamped]:
        rows = self._database.rows(
            "SELECT e.body, n.id, n.stamp FROM notes n CROSS JOIN entries e ON e.note = n.pk"
            f" WHERE n.project = :project AND n.id IN {AMONG_IDS}",
            {"project": project, "ids": json_list(ids)},
        )
        entries = self._database.parsed(Entry.model_validate_json, rows)
        return {id: Stamped(e, stamp) for e, (_, id, stamp) in zip(entries, rows, strict=True)}

    def versions(
        self, project: str, wanted: Collection[tuple[str, int]]
    ) -> dict[tuple[str, int], Version]:
        with self._database.reading() as db:
            return {
                key: Version.model_validate_json(body)
                for key in wanted
                for (body,) in db.execute(
                    "SELECT v.body FROM notes n CROSS JOIN versions v ON v.note = n.pk"
                    " WHERE n.project = ? AND n.id = ? AND v.version = ?",
                    (project, *key),
                )
            }

    def passages(self, project: str, ids: Collection[str], scope: Scope | None) -> list[Passage]:
        rows = self._database.rows(
            "SELECT n.id, p.position, p.id, p.text, p.terms, p.since, p.until, p.vector"
            " FROM notes n CROSS JOIN passages p ON p.note = n.pk"
            f" WHERE n.project = :project AND n.id IN {AMONG_IDS}"
            f" AND {PASSAGE_COVERED if scope else 'TRUE'}",
            scope_parameters(scope or Scope(project)) | {"project": project, "ids": json_list(ids)},
        )
        return [
            Passage(
                note,
                id,
                position,
                text,
                terms,
                from_micros(since),
                None if until is None else from_micros(until),
                vector,
            )
            # SQLite would copy every text and vector to sort them.
            for note, position, id, text, terms, since, until, vector in sorted(rows)
        ]

    def ids(self, project: str, prefix: str = "", limit: int | None = None) -> list[str]:
        rows = self._database.rows(
            "SELECT id FROM notes WHERE project = ? AND id BETWEEN ? AND ? ORDER BY id LIMIT ?",
            (project, prefix, prefix + _LAST_CHARACTER, -1 if limit is None else limit),
        )
        return [id for (id,) in rows]

    def newest(self, scope: Scope, where: Filter, limit: int) -> list[str]:
        condition, parameters = filter_clause(scope, where)
        rows = self._database.rows(
            f"SELECT n.id FROM notes n WHERE {condition} ORDER BY n.at DESC, n.id LIMIT :limit",
            parameters | {"limit": limit},
        )
        return [id for (id,) in rows]

    def lookup(self, scope: Scope, keys: Collection[str], limit: int) -> dict[str, list[str]]:
        parameters = scope_parameters(scope) | {"limit": limit}
        found: dict[str, list[str]] = {}
        with self._database.reading() as db:
            for key in set(keys):
                for (id,) in db.execute(
                    "SELECT n.id FROM keys k CROSS JOIN notes n ON n.pk = k.note"
                    f" WHERE k.key = :key AND n.project = :project AND {NOTE_IN_SCOPE}"
                    " ORDER BY n.at DESC, n.pk DESC LIMIT :limit",
                    parameters | {"key": key},
                ):
                    found.setdefault(key, []).append(id)
        return found

    def nearest(self, scope: Scope, where: Filter, vectors: Vectors, k: int) -> list[list[str]]:
        index = self._domain_index(scope.project, where.domain)
        return (
            index.nearest(self._database, scope, where, vectors, k)
            if index
            else [[] for _ in vectors]
        )

    def matching(
        self, scope: Scope, where: Filter, queries: Sequence[Sequence[str]], k: int
    ) -> list[list[str]]:
        index = self._domain_index(scope.project, where.domain)
        return (
            index.matching(self._database, scope, where, queries, k)
            if index
            else [[] for _ in queries]
        )

    def journal(self, project: str, since: int | None) -> list[tuple[int, str]]:
        latest = "(SELECT max(tick) FROM journal WHERE project = :project)"
        return self._database.rows(
            "SELECT tick, line FROM journal WHERE project = :project"
            f" AND tick >= coalesce(:since, {latest}) ORDER BY tick",
            {"project": project, "since": since},
        )

    def word_counts(
        self, project: str, terms: Collection[str]
    ) -> dict[tuple[DomainName, str], int]:
        # Always as many parameters, so that the statement is prepared once.
        asked: list[str | None] = list(terms)
        padding = [None] * _TERMS_AT_ONCE
        with self._database.reading() as db:
            return {
                (domain, term): count
                for start in range(0, len(asked), _TERMS_AT_ONCE)
                for domain, term, count in db.execute(
                    "SELECT domain, term, count FROM word_counts WHERE project = ?"
                    f" AND term IN ({','.join('?' * _TERMS_AT_ONCE)}) AND count > 0",
                    (project, *(asked[start : start + _TERMS_AT_ONCE] + padding)[:_TERMS_AT_ONCE]),
                )
            }

    def state(self, project: str, prefix: str) -> dict[str, str]:
        return dict(
            self._database.rows(
                "SELECT key, value FROM state WHERE project = ? AND key BETWEEN ? AND ?",
                (project, prefix, prefix + _LAST_CHARACTER),
            )
        )

    def count_notes(self, scope: Scope) -> Mapping[tuple[DomainName, str], int]:
        with self._database.reading() as db:
            rows = db.execute(
                "SELECT s.domain, n.kind, count(*) FROM shelves s CROSS JOIN notes n"
                f" ON n.shelf = s.pk WHERE s.project = :project AND {NOTE_IN_SCOPE}"
                f" AND {IN_DOMAINS} GROUP BY 1, 2",
                scope_parameters(scope),
            )
            return {(domain, kind): count for domain, kind, count in rows}

    def close(self) -> None:
        self._database.close()

    def _domain_index(self, project: str, domain: DomainName) -> DomainIndex | None:
        if index := self._domain_indexes.get((project, domain)):
            return index
        rows = self._database.rows(
            "SELECT pk FROM shelves WHERE project = ? AND domain = ?", (project, domain)
        )
        return (
            self._domain_indexes.setdefault((project, domain), DomainIndex(rows[0][0]))
            if rows
            else None
        )
