"""An in-memory search index of one domain of one project, kept up to date with the file.

Each process loads a domain on first use, and after that only the passages written since it last
looked. In a large domain, the passages that contain a term are read from the file's word index when
the term is first searched for.
"""

import sqlite3
import threading
from collections.abc import Sequence

import numpy as np

from fourfold.model.scope import Scope
from fourfold.stores.heap import trim_heap
from fourfold.stores.records import Filter, Vectors
from fourfold.stores.search_index.index import OPEN, SearchIndex, SearchRequest
from fourfold.stores.search_index.postings import Postings
from fourfold.stores.sqlite.clauses import filter_clause, micros, tokens
from fourfold.stores.sqlite.database import Database

_TICKS = "SELECT tick, cleared FROM shelves WHERE pk = ?"
_ROWS_AT_ONCE = 2_048
#: The most entries to keep for all terms together, at four bytes each.
_MOST_POSTINGS = 4_000_000
#: With more new passages than this, it is quicker to read terms on demand than to index them all.
_FOLLOWED = 5_000


class DomainIndex:
    def __init__(self, pk: int) -> None:
        self._pk = pk
        self._lock = threading.Lock()
        self._reset(0)

    def nearest(
        self, database: Database, scope: Scope, where: Filter, vectors: Vectors, k: int
    ) -> list[list[str]]:
        with self._lock:
            self._prepare(database, ())
            return self._index.nearest(vectors, _search_request(database, scope, where, k))

    def matching(
        self,
        database: Database,
        scope: Scope,
        where: Filter,
        queries: Sequence[Sequence[str]],
        k: int,
    ) -> list[list[str]]:
        with self._lock:
            if self._index.postings.size > _MOST_POSTINGS:
                self._index.postings = Postings(complete=False)
            lasting = self._prepare(database, [term for terms in queries for term in terms])
            try:
                return self._index.matching(queries, _search_request(database, scope, where, k))
            finally:
                if not lasting:
                    self._index.postings = Postings(complete=False)

    def _prepare(self, database: Database, terms: Sequence[str]) -> bool:
        """Refresh the index and load these terms.

        Returns:
            False if the terms came from a snapshot older than the index, and so must not be kept.
        """
        unchanged = database.rows(_TICKS, (self._pk,)) == [(self._tick, self._cleared)]
        if unchanged and not self._index.postings.unknown(terms):
            return True
        with database.reading() as db:
            current = self._refresh(db)
            unknown = self._index.postings.unknown(terms) if len(self._index) else ()
            for term in unknown:
                self._load_term(db, term)
        return current or not unknown

    def _reset(self, cleared: int) -> None:
        self._cleared, self._tick = cleared, 0
        self._index = SearchIndex(Postings(complete=True))

    def _refresh(self, db: sqlite3.Connection) -> bool:
        """Load what has changed. Return False if the index is newer than this transaction."""
        tick, cleared = db.execute(_TICKS, (self._pk,)).fetchone()
        if cleared > self._cleared:
            self._reset(cleared)
        if tick < self._tick or cleared < self._cleared:
            return False
        if tick > self._tick:
            try:
                self._load(db)
            except BaseException:
                self._reset(cleared)
                raise
            self._tick = tick
        return True

    def _load(self, db: sqlite3.Connection) -> None:
        changed = "SELECT pk FROM passages WHERE shelf = :shelf AND tick > :tick"
        parameters = {"shelf": self._pk, "tick": self._tick, "open": OPEN}
        if many := db.execute(f"{changed} LIMIT 1 OFFSET {_FOLLOWED}", parameters).fetchone():
            self._index.postings = Postings(complete=False)
        rows = db.execute(
            "SELECT p.pk, n.pk, p.since, coalesce(p.until, :open), n.id, n.kind, n.owner, p.terms,"
            " p.vector FROM passages p CROSS JOIN notes n ON n.pk = p.note"
            f" WHERE p.pk IN ({changed}) ORDER BY p.pk",
            parameters,
        )
        while page := rows.fetchmany(_ROWS_AT_ONCE):
            # A passage's pk is above all earlier ones, so the new ones come last, and in order.
            positions = self._index.column("key").searchsorted([row[0] for row in page])
            self._index.put(positions[positions < len(self._index)], page)
        if many:
            trim_heap()

    def _load_term(self, db: sqlite3.Connection, term: str) -> None:
        (listed,) = db.execute(
            "SELECT group_concat(doc) FROM word_places WHERE term = lower(?)",
            tokens(self._pk, [term]),
        ).fetchone()
        pks, times = np.unique(np.fromstring(listed or "", np.int64, sep=","), return_counts=True)
        known = self._index.column("key")
        positions = np.minimum(known.searchsorted(pks), len(known) - 1)
        here = known[positions] == pks
        self._index.postings.load_term(term, positions[here], times[here])


def _search_request(database: Database, scope: Scope, where: Filter, k: int) -> SearchRequest:
    notes = None
    if scope.as_of or where.after or where.before or where.ids is not None:
        condition, parameters = filter_clause(scope, where)
        rows = database.rows(f"SELECT n.pk FROM notes n WHERE {condition}", parameters)
        notes = [pk for (pk,) in rows]
    return SearchRequest(k, where.kinds, scope.viewer, micros(scope.as_of), notes)
