"""A `Change`, applied inside one transaction."""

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
        self._check(change)
        for write in change.notes:
            self._note(write)
        self._each(
            "UPDATE notes SET stamp = stamp + 1 WHERE project = ? AND id = ?",
            [(id,) for id in change.touched | {write.entry.id for write in change.notes}],
        )
        self._each(
            "INSERT INTO word_counts VALUES (?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET count = count + excluded.count",
            [(term, domain, count) for (domain, term), count in change.word_counts.items()],
        )
        if change.clear_vectors:
            self._clear_vectors()
        for (note, passage), vector in change.vectors.items():
            self._vector(note, passage, vector)
        self._links(change)
        dropped = [(id,) for id in change.dropped_findings]
        self._each("DELETE FROM finding_notes WHERE project = ? AND finding = ?", dropped)
        self._each("DELETE FROM findings WHERE project = ? AND id = ?", dropped)
        for finding in change.findings:
            self._finding(finding)
        self._each("DELETE FROM state WHERE project = ? AND key = ?", [(k,) for k in change.state])
        self._each(
            "INSERT INTO state VALUES (?, ?, ?)",
            [(key, value) for key, value in change.state.items() if value is not None],
        )
        self._each(
            "DELETE FROM jobs WHERE project = ? AND stage = ? AND note = ?",
            [(job.stage, job.note) for job in change.finished],
        )
        self._queue(change.queued, None)
        self._queue(change.claimed, change.lease)
        if change.erased:
            erase(self._db, self._project, change)
        if line := journal.journal_line(change):
            tick = self._one(
                "INSERT INTO journal SELECT ?1, coalesce(max(tick), 0) + 1, ?2 FROM journal"
                " WHERE project = ?1 RETURNING tick",
                line,
            )
            kept = 1 if change.erased else journal.KEPT  # Older lines name the erased words.
            self._each("DELETE FROM journal WHERE project = ? AND tick <= ? - ?", [(tick, kept)])

    def _each(self, sql: str, rows: Sequence[tuple[object, ...]]) -> int:
        if not rows:
            return 0
        return self._db.executemany(sql, [(self._project, *row) for row in rows]).rowcount

    def _one(self, sql: str, *values: object) -> object:
        row = self._db.execute(sql, (self._project, *values)).fetchone()
        return row[0] if row else None

    def _check(self, change: Change) -> None:
        for id, stamp in change.stamps.items():
            if (
                self._one("SELECT stamp FROM notes WHERE project = ? AND id = ?", id) or 0
            ) != stamp:
                raise StaleError(f"note {id} has changed")
        for key, value in change.expected_state.items():
            if self._one("SELECT value FROM state WHERE project = ? AND key = ?", key) != value:
                raise StaleError(f"{key} has changed")
        if change.held:
            lease = change.lease or Lease("", 0)
            renewed = self._each(
                f"UPDATE jobs SET until = {NOW} + ?2"
                " WHERE project = ?1 AND stage = ?3 AND note = ?4 AND holder = ?5",
                [(lease.seconds, job.stage, job.note, lease.holder) for job in change.held],
            )
            if renewed != len(change.held):
                raise StaleError("a lease was lost")

    def _shelf(self, domain: str) -> int:
        find = "SELECT pk FROM shelves WHERE project = ? AND domain = ?"
        make = "INSERT INTO shelves (project, domain) VALUES (?, ?) RETURNING pk"
        shelf = self._one(find, domain) or self._one(make, domain)
        assert isinstance(shelf, int)
        return shelf

    def _tick(self, shelf: int) -> int:
        """Marks this transaction's passages, so that each process reloads only those."""
        if shelf not in self._ticks:
            (self._ticks[shelf],) = self._db.execute(
                "UPDATE shelves SET tick = tick + 1 WHERE pk = ? RETURNING tick", (shelf,)
            ).fetchone()
        return self._ticks[shelf]

    def _note(self, write: NoteWrite) -> None:
        entry, db = write.entry, self._db
        if self._one("SELECT 1 FROM tombstones WHERE project = ? AND id = ?", entry.id):
            raise PurgedError(entry.id)
        shelf = self._shelf(entry.domain)
        times = micros(entry.since), micros(entry.latest.at)
        (pk,) = db.execute(
            "INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0)"
            " ON CONFLICT DO UPDATE SET since = excluded.since, at = excluded.at RETURNING pk",
            (self._project, entry.id, shelf, entry.kind, entry.owner, *times),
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
            self._passage(pk, shelf, passage)

    def _passage(self, note: int, shelf: int, passage: Passage) -> None:
        db = self._db
        old = db.execute(
            "SELECT terms FROM passages WHERE note = ? AND id = ?", (note, passage.id)
        ).fetchone()
        place = self._tick(shelf), passage.position, micros(passage.since), micros(passage.until)
        (pk,) = db.execute(
            "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)"
            " ON CONFLICT DO UPDATE SET (tick, position, since, until, text, terms) ="
            " (excluded.tick, excluded.position, excluded.since, excluded.until,"
            " excluded.text, excluded.terms) RETURNING pk",
            (note, passage.id, shelf, *place, passage.text, passage.terms),
        ).fetchone()
        if old == (passage.terms,):
            return
        if old:
            unindex(db, pk, shelf, old[0])
        db.execute(
            "INSERT INTO words (rowid, terms) VALUES (?, ?)",
            (pk, " ".join(tokens(shelf, passage.terms.split(" ")))),
        )

    def _vector(self, note: str, passage: str, vector: bytes) -> None:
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

    def _links(self, change: Change) -> None:
        self._each(
            "DELETE FROM links"
            " WHERE project = ? AND source = ? AND target = ? AND type = ? AND authority <= ?",
            [(*link.key, AUTHORITY[link.origin]) for link in change.dropped_links],
        )
        self._each(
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

    def _finding(self, finding: Finding) -> None:
        written = self._each(
            "INSERT INTO findings VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
            " (authority, body) = (excluded.authority, excluded.body)"
            " WHERE excluded.authority >= authority",
            [(finding.id, AUTHORITY[finding.origin], finding.model_dump_json())],
        )
        if written:
            self._each(
                "DELETE FROM finding_notes WHERE project = ? AND finding = ?", [(finding.id,)]
            )
            self._each(
                "INSERT INTO finding_notes VALUES (?, ?, ?)",
                [(note, finding.id) for note in {finding.note, *finding.against}],
            )

    def _queue(self, jobs: Sequence[Job], lease: Lease | None) -> None:
        holder, seconds = (lease.holder, lease.seconds) if lease else (None, None)
        self._each(
            "REPLACE INTO jobs (project, stage, note, holder, until)"
            f" VALUES (?, ?, ?, ?, coalesce({NOW} + ?, 0))",
            [(job.stage, job.note, holder, seconds) for job in jobs],
        )
