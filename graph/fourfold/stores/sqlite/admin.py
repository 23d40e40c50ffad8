"""The SQLite store's `AdminStore` methods: inspecting and repairing the file as a whole."""

import copy
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from fourfold.model.vocabulary import DomainName
from fourfold.stores import journal
from fourfold.stores.records import Change, IntegrityReport, Job
from fourfold.stores.sqlite.clauses import AMONG_IDS, NOW, json_list, tokens
from fourfold.stores.sqlite.database import Database
from fourfold.stores.sqlite.domain_index import DomainIndex

_NOTES = "(SELECT id FROM notes WHERE project = :project)"
_DANGLING = f"links WHERE project = :project AND (source NOT IN {_NOTES} OR target NOT IN {_NOTES})"
#: Rows of notes that are gone. They no longer say which project they were in, so they count for
#: all.
_LEFTOVERS = [
    f"{table} WHERE note NOT IN (SELECT pk FROM notes)"
    for table in ("entries", "versions", "keys", "passages")
]
_MOST_MESSAGES = 20


class SqliteAdmin:
    _database: Database
    _domain_indexes: dict[tuple[str, DomainName], DomainIndex]

    def projects(self) -> list[str]:
        each = (f"SELECT project FROM {t}" for t in ("shelves", "state", "tombstones", "jobs"))
        with self._database.reading() as db:
            return [name for (name,) in db.execute(" UNION ".join(each) + " ORDER BY 1")]

    @contextmanager
    def snapshot(self, project: str) -> Iterator[Self]:
        with self._database.snapshot() as database:
            store = copy.copy(self)
            store._database, store._domain_indexes = database, {}
            yield store

    def copy_to(self, file: Path) -> None:
        self._database.copy_to(file)

    def arrivals(self, project: str) -> list[str]:
        with self._database.reading() as db:
            rows = db.execute("SELECT id FROM notes WHERE project = ? ORDER BY pk", (project,))
            return [id for (id,) in rows]

    def queued(self, project: str) -> dict[Job, float]:
        with self._database.reading() as db:
            rows = db.execute(
                f"SELECT note, stage, max(0, until - {NOW}) FROM jobs"
                " WHERE project = ? ORDER BY pk",
                (project,),
            )
            return {Job(note, stage): seconds for note, stage, seconds in rows}

    def vocabulary(self, project: str) -> dict[tuple[DomainName, str], int]:
        with self._database.reading() as db:
            rows = db.execute(
                "SELECT domain, term, count FROM word_counts WHERE project = ? AND count != 0",
                (project,),
            )
            return {(domain, term): count for domain, term, count in rows}

    def find_wrong_keys(self, project: str, keys: Mapping[str, frozenset[str]]) -> list[str]:
        filed = defaultdict(set)
        with self._database.reading() as db:
            for id, key in db.execute(
                "SELECT n.id, k.key FROM notes n CROSS JOIN keys k ON k.note = n.pk"
                f" WHERE n.project = :project AND n.id IN {AMONG_IDS}",
                {"project": project, "ids": json_list(keys)},
            ):
                filed[id].add(key)
        return [id for id, own in keys.items() if own != filed[id]]

    def check_integrity(self, project: str) -> IntegrityReport:
        with self._database.reading() as db:
            messages = [row for (row,) in db.execute(f"PRAGMA integrity_check({_MOST_MESSAGES})")]
            # Errors in the word index do not count as damage, since that can be rebuilt.
            if damaged := [row for row in messages if row != "ok" and "FTS5" not in row]:
                return IntegrityReport(damaged=damaged)
            links = db.execute(
                f"SELECT source, type, target FROM {_DANGLING}", {"project": project}
            )
            return IntegrityReport(
                dangling=[" ".join(link) for link in links],
                misindexed=_find_misindexed(db, project)
                or [row for row in messages if row != "ok"],
                leftovers=sum(
                    db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0] for rows in _LEFTOVERS
                ),
            )

    def repair_integrity(self, project: str, findings: Collection[str]) -> None:
        parameters = {"project": project, "ids": json_list(findings)}
        with self._database.writing() as db:
            for rows in (
                _DANGLING,
                *_LEFTOVERS,
                f"findings WHERE project = :project AND id IN {AMONG_IDS}",
                f"finding_notes WHERE project = :project AND finding IN {AMONG_IDS}",
            ):
                db.execute(f"DELETE FROM {rows}", parameters)
            # Deleting an index row needs its exact words, which may be wrong, so rebuild it.
            db.execute("INSERT INTO words (words) VALUES ('delete-all')")
            db.executemany(
                "INSERT INTO words (rowid, terms) VALUES (?, ?)",
                (
                    (pk, " ".join(tokens(domain_pk, terms.split(" "))))
                    for pk, domain_pk, terms in db.execute("SELECT pk, shelf, terms FROM passages")
                ),
            )
            db.execute("UPDATE shelves SET cleared = cleared + 1")
            db.execute(
                "INSERT INTO journal SELECT ?1, coalesce(max(tick), 0) + 1, ?2 FROM journal"
                " WHERE project = ?1",
                (project, journal.journal_line(Change(clear_vectors=True))),
            )


def _find_misindexed(db: sqlite3.Connection, project: str) -> list[str]:
    """Find notes that the word index has wrong, by comparing sums of the hashes of their words."""
    wrong = []
    for (domain_pk,) in db.execute(
        "SELECT pk FROM shelves WHERE project = ?", (project,)
    ).fetchall():
        sums: dict[int, int] = defaultdict(int)
        for passage, token in db.execute(
            "SELECT doc, term FROM word_places WHERE term >= ? AND term < ?",
            (f"{domain_pk}x", f"{domain_pk}z"),
        ):
            sums[passage] += hash(token.lower())
        for passage, id, terms in db.execute(
            "SELECT p.pk, n.id, p.terms FROM passages p LEFT JOIN notes n ON n.pk = p.note"
            " WHERE p.shelf = ?",
            (domain_pk,),
        ):
            own = sum(hash(token.lower()) for token in tokens(domain_pk, terms.split(" ")))
            if sums.pop(passage, 0) != own and id:
                wrong.append(id)
        wrong += ["a passage that is gone"] * bool(sums)
    return list(dict.fromkeys(wrong))
