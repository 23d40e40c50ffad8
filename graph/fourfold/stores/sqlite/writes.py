"""Applies a `Change` inside one SQLite transaction."""

import sqlite3
from collections.abc import Sequence

from fourfold.model.entries import Passage
from fourfold.model.records import Finding
from fourfold.model.vocabulary import AUTHORITY
from fourfold.stores import journal
from fourfold.stores.records import Change, Job, Lease, NoteWrite, PurgedError, StaleError
from fourfold.stores.sqlite.clauses import NOW, micros, tokens
from fourfold.stores.sqlite.erasing import erase, unindex


class Writer:
    def __init__(self, db: sqlite3.Connection, project: str) -> None:
        self._db, self._project = db, project
        self._ticks: dict[int, int] = {}

    def apply(self, change: Change) -> None:
        self._check_conditions(change)
        for write in change.notes:
            self._write_note(write)
        self._execute_many(
            "UPDATE notes SET stamp = stamp + 1 WHERE project = ? AND id = ?",
            [(id,) for id in change.touched | {write.entry.id for write in change.notes}],
        )
        self._execute_many(
            "INSERT INTO word_counts VALUES (?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET count = count + excluded.count",
            [(term, domain, count) for (domain, term), count in change.word_counts.items()],
        )
        if change.clear_vectors:
            self._clear_vectors()
        for (note, passage), vector in change.vectors.items():
            self._write_vector(note, passage, vector)
        self._write_links(change)
        dropped = [(id,) for id in change.dropped_findings]
        self._execute_many("DELETE FROM finding_notes WHERE project = ? AND finding = ?", dropped)
        self._execute_many("DELETE FROM findings WHERE project = ? AND id = ?", dropped)
        for finding in change.findings:
            self._write_finding(finding)
        self._execute_many(
            "DELETE FROM state WHERE project = ? AND key = ?", [(k,) for k in change.state]
        )
        self._execute_many(
            "INSERT INTO state VALUES (?, ?, ?)",
            [(key, value) for key, value in change.state.items() if value is not None],
        )
        self._execute_many(
            "DELETE FROM jobs WHERE project = ? AND stage = ? AND note = ?",
            [(job.stage, job.note) for job in change.finished],
        )
        self._queue_jobs(change.queued, None)
        self._queue_jobs(change.claimed, change.lease)
        if change.erased:
            erase(self._db, self._project, change)
        if line := journal.journal_line(change):
            tick = self._fetch_value(
                "INSERT INTO journal SELECT ?1, coalesce(max(tick), 0) + 1, ?2 FROM journal"
                " WHERE project = ?1 RETURNING tick",
                line,
            )
            kept = 1 if change.erased else journal.KEPT  # Older lines name the erased words.
            self._execute_many(
                "DELETE FROM journal WHERE project = ? AND tick <= ? - ?", [(tick, kept)]
            )

    def _execute_many(self, sql: str, rows: Sequence[tuple[object, ...]]) -> int:
        if not rows:
            return 0
        return self._db.executemany(sql, [(self._project, *row) for row in rows]).rowcount

    def _fetch_value(self, sql: str, *values: object) -> object:
        row = self._db.execute(sql, (self._project, *values)).fetchone()
        return row[0] if row else None

    def _check_conditions(self, change: Change) -> None:
        for id, stamp in change.stamps.items():
            if (
                self._fetch_value("SELECT stamp FROM notes WHERE project = ? AND id = ?", id) or 0
            ) != stamp:
                raise StaleError(f"note {id} has changed")
        for key, value in change.expected_state.items():
            if (
                self._fetch_value("SELECT value FROM state WHERE project = ? AND key = ?", key)
                != value
            ):
                raise StaleError(f"{key} has changed")
        if change.held:
            lease = change.lease or Lease("", 0)
            renewed = self._execute_many(
                f"UPDATE jobs SET until = {NOW} + ?2"
                " WHERE project = ?1 AND stage = ?3 AND note = ?4 AND holder = ?5",
                [(lease.seconds, job.stage, job.note, lease.holder) for job in change.held],
            )
            if renewed != len(change.held):
                raise StaleError("a lease was lost")

    def _domain_pk(self, domain: str) -> int:
        find = "SELECT pk FROM shelves WHERE project = ? AND domain = ?"
        make = "INSERT INTO shelves (project, domain) VALUES (?, ?) RETURNING pk"
        domain_pk = self._fetch_value(find, domain) or self._fetch_value(make, domain)
        assert isinstance(domain_pk, int)
        return domain_pk

    def _tick(self, domain_pk: int) -> int:
        """Return the number that marks this transaction's passages, so that readers reload only
        those.
        """
        if domain_pk not in self._ticks:
            (self._ticks[domain_pk],) = self._db.execute(
                "UPDATE shelves SET tick = tick + 1 WHERE pk = ? RETURNING tick", (domain_pk,)
            ).fetchone()
        return self._ticks[domain_pk]

    def _write_note(self, write: NoteWrite) -> None:
        entry, db = write.entry, self._db
        if self._fetch_value("SELECT 1 FROM tombstones WHERE project = ? AND id = ?", entry.id):
            raise PurgedError(entry.id)
        domain_pk = self._domain_pk(entry.domain)
        times = micros(entry.since), micros(entry.latest.at)
        (pk,) = db.execute(
            "INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0)"
            " ON CONFLICT DO UPDATE SET since = excluded.since, at = excluded.at RETURNING pk",
            (self._project, entry.id, domain_pk, entry.kind, entry.owner, *times),
        ).fetchone()
        db.execute("REPLACE INTO entries VALUES (?, ?)", (pk, entry.model_dump_json()))
        db.executemany(
            "REPLACE INTO versions VALUES (?, ?, ?)",
            [(pk, version.version, version.model_dump_json()) for version in write.versions],
        )
        had = {key for (key,) in db.execute("SELECT key FROM keys WHERE note = ?", (pk,))}
        db.executemany(
            "DELETE FROM keys WHERE key = ? AND note = ?", [(key, pk) for key in had - write.keys]
        )
        db.executemany("INSERT INTO keys VALUES (?, ?)", [(key, pk) for key in write.keys - had])
        for passage in write.passages:
            self._write_passage(pk, domain_pk, passage)

    def _write_passage(self, note: int, domain_pk: int, passage: Passage) -> None:
        db = self._db
        old = db.execute(
            "SELECT terms FROM passages WHERE note = ? AND id = ?", (note, passage.id)
        ).fetchone()
        columns = (
            self._tick(domain_pk),
            passage.position,
            micros(passage.since),
            micros(passage.until),
        )
        (pk,) = db.execute(
            "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)"
            " ON CONFLICT DO UPDATE SET (tick, position, since, until, text, terms) ="
            " (excluded.tick, excluded.position, excluded.since, excluded.until,"
            " excluded.text, excluded.terms) RETURNING pk",
            (note, passage.id, domain_pk, *columns, passage.text, passage.terms),
        ).fetchone()
        if old == (passage.terms,):
            return
        if old:
            unindex(db, pk, domain_pk, old[0])
        db.execute(
            "INSERT INTO words (rowid, terms) VALUES (?, ?)",
            (pk, " ".join(tokens(domain_pk, passage.terms.split(" ")))),
        )

    def _write_vector(self, note: str, passage: str, vector: bytes) -> None:
        row = self._db.execute(
            "SELECT pk, shelf FROM notes WHERE project = ? AND id = ?", (self._project, note)
        ).fetchone()
        if row:
            self._db.execute(
                "UPDATE passages SET vector = ?, tick = ? WHERE note = ? AND id = ?",
                (vector, self._tick(row[1]), row[0], passage),
            )

    def _clear_vectors(self) -> None:
        for sql in (
            "UPDATE shelves SET cleared = cleared + 1 WHERE project = ?",
            "UPDATE passages SET vector = NULL"
            " WHERE shelf IN (SELECT pk FROM shelves WHERE project = ?)",
            "REPLACE INTO jobs (project, stage, note)"
            " SELECT project, 'index', id FROM notes WHERE project = ? ORDER BY pk",
        ):
            self._db.execute(sql, (self._project,))

    def _write_links(self, change: Change) -> None:
        self._execute_many(
            "DELETE FROM links"
            " WHERE project = ? AND source = ? AND target = ? AND type = ? AND authority <= ?",
            [(*link.key, AUTHORITY[link.origin]) for link in change.dropped_links],
        )
        self._execute_many(
            "INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET (state, confidence, since, authority, body) ="
            " (excluded.state, excluded.confidence, excluded.since, excluded.authority,"
            " excluded.body) WHERE excluded.authority >= authority",
            [
                (
                    *link.key,
                    link.state,
                    link.confidence,
                    micros(link.since),
                    AUTHORITY[link.origin],
                    link.model_dump_json(),
                )
                for link in change.links
            ],
        )

    def _write_finding(self, finding: Finding) -> None:
        written = self._execute_many(
            "INSERT INTO findings VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
            " (authority, body) = (excluded.authority, excluded.body)"
            " WHERE excluded.authority >= authority",
            [(finding.id, AUTHORITY[finding.origin], finding.model_dump_json())],
        )
        if written:
            self._execute_many(
                "DELETE FROM finding_notes WHERE project = ? AND finding = ?", [(finding.id,)]
            )
            self._execute_many(
                "INSERT INTO finding_notes VALUES (?, ?, ?)",
                [(note, finding.id) for note in {finding.note, *finding.against}],
            )

    def _queue_jobs(self, jobs: Sequence[Job], lease: Lease | None) -> None:
        holder, seconds = (lease.holder, lease.seconds) if lease else (None, None)
        self._execute_many(
            "REPLACE INTO jobs (project, stage, note, holder, until)"
            f" VALUES (?, ?, ?, ?, coalesce({NOW} + ?, 0))",
            [(job.stage, job.note, holder, seconds) for job in jobs],
        )
