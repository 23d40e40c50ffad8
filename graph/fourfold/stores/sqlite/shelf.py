"""Candidates by vector and by words, from a copy of one domain's passages that follows the file.

The file is the only truth. Each process loads a shelf on first use, and then only the passages
written since it last looked. A term's passages are read from the word index when it is first asked.
"""

import math
import sqlite3
import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fourfold.model.scope import Scope
from fourfold.stores.interface import Filter, Vectors
from fourfold.stores.sqlite.clauses import filtered, micros, tokens
from fourfold.stores.sqlite.vectors import Block, Places, grown

_OPEN = np.iinfo(np.int64).max
_COLUMNS = {"pk": "i8", "note": "i8", "since": "i8", "until": "i8", "length": "f4"}
_COLUMNS |= {"kind": "i4", "owner": "i4", "slot": "i8", "wording": "i8"}
_ROWS_AT_ONCE = 2_048
#: Lucene's constants for BM25, so that both stores nominate alike.
_K1, _B = 1.2, 0.75
#: Of all the terms that are kept, at twelve bytes each.
_MOST_POSTINGS = 1_500_000
#: With more new passages than this, reading terms again is quicker than updating them.
_FOLLOWED = 500

Passing = Callable[[Places], NDArray[np.bool_]]


class Shelf:
    def __init__(self, pk: int) -> None:
        self._pk = pk
        self._lock = threading.Lock()
        self._forget(0)

    def nearest(
        self, db: sqlite3.Connection, scope: Scope, where: Filter, vectors: Vectors, k: int
    ) -> list[list[str]]:
        with self._lock:
            self._refresh(db)
            passing, narrow = self._passing(db, scope, where)
            blocks = {
                self._codes[kind]: block
                for kind, block in self._blocks.items()
                if block.width == vectors.shape[1] and (not where.kinds or kind in where.kinds)
            }
            if not blocks:
                return [[] for _ in vectors]
            if not narrow:
                return [
                    self._closest(list(blocks.values()), query, passing, k) for query in vectors
                ]
            rows = np.flatnonzero(self._rows["slot"][: len(self._ids)] >= 0)
            rows = rows[passing(rows)]
            groups = [(b, rows[self._rows["kind"][rows] == kind]) for kind, b in blocks.items()]
            places = np.concatenate([own for _, own in groups])
            scores = (
                np.concatenate([b.scores(query, self._rows["slot"][own]) for b, own in groups])
                for query in vectors
            )
            return [self._best(places, row, passing, k) for row in scores]

    def matching(
        self,
        db: sqlite3.Connection,
        scope: Scope,
        where: Filter,
        queries: Sequence[Sequence[str]],
        k: int,
    ) -> list[list[str]]:
        with self._lock:
            self._refresh(db)
            passing, _ = self._passing(db, scope, where)
            return [self._best(*self._scored(db, terms), passing, k) for terms in queries]

    def _forget(self, cleared: int) -> None:
        self._cleared, self._tick, self._length = cleared, 0, 0.0
        self._ids: list[str] = []
        self._rows: dict[str, NDArray[Any]] = {n: np.zeros(0, t) for n, t in _COLUMNS.items()}
        self._codes: dict[str | None, int] = {None: 0}
        self._blocks: dict[str, Block] = {}
        self._postings: dict[str, tuple[Places, Vectors]] = {}
        self._posted = 0

    def _refresh(self, db: sqlite3.Connection) -> None:
        tick, cleared = db.execute(
            "SELECT tick, cleared FROM shelves WHERE pk = ?", (self._pk,)
        ).fetchone()
        if cleared > self._cleared:
            self._forget(cleared)
        self._behind = tick < self._tick or cleared < self._cleared
        """Another thread has seen a later commit than this transaction does."""
        if tick <= self._tick or self._behind:
            return
        changed = "SELECT pk FROM passages WHERE shelf = :shelf AND tick > :tick"
        rows = db.execute(
            "SELECT p.pk, n.pk, p.since, coalesce(p.until, :open), n.id, n.kind, n.owner, p.terms,"
            " p.vector FROM passages p CROSS JOIN notes n ON n.pk = p.note"
            f" WHERE p.pk IN ({changed}) ORDER BY p.pk",
            {"shelf": self._pk, "tick": self._tick, "open": _OPEN},
        )
        try:
            while page := rows.fetchmany(_ROWS_AT_ONCE):
                self._take(page)
        except BaseException:
            self._forget(cleared)
            raise
        self._tick = tick
        self._length = float(self._rows["length"][: len(self._ids)].mean()) if self._ids else 0

    def _take(self, page: list[Any]) -> None:
        pks, notes, since, until, ids, kinds, owners, terms, blobs = zip(*page, strict=True)
        size = len(self._ids)
        # A passage's pk is above all earlier ones, so the new ones come last, and in order.
        places = np.searchsorted(self._rows["pk"][:size], pks)
        known = int((places < size).sum())
        places[known:] += np.arange(len(page) - known)
        self._ids += ids[known:]
        if len(self._ids) > len(self._rows["pk"]):
            self._rows = {n: grown(column, 2 * len(self._ids)) for n, column in self._rows.items()}
        rows, codes = self._rows, self._codes
        rows["slot"][size : len(self._ids)] = -1
        rows["pk"][places], rows["note"][places] = pks, notes
        rows["since"][places], rows["until"][places] = since, until
        wordings = [*map(hash, terms)]
        if len(page) > _FOLLOWED or (rows["wording"][places[:known]] != wordings[:known]).any():
            self._postings, self._posted = {}, 0
        rows["wording"][places] = wordings
        rows["length"][places] = [text.count(" ") + 1 for text in terms]
        for name, values in (("kind", kinds), ("owner", owners)):
            rows[name][places] = [codes.setdefault(value, len(codes)) for value in values]
        for kind in set(kinds):
            if own := [n for n, blob in enumerate(blobs) if blob and kinds[n] == kind]:
                vectors = np.frombuffer(b"".join([blobs[n] for n in own]), "<f4").reshape(
                    len(own), -1
                )
                block = self._blocks.get(kind) or self._blocks.setdefault(
                    kind, Block(vectors.shape[1])
                )
                rows["slot"][places[own]] = block.put(
                    rows["slot"][places[own]], places[own], vectors
                )
        self._post(places[known:], terms[known:])

    def _post(self, places: Places, terms: Sequence[str]) -> None:
        """Add new passages to the terms that are kept."""
        for place, text in zip(places.tolist(), terms, strict=True) if self._postings else ():
            stems = text.split(" ")
            for term in set(stems) & self._postings.keys():
                held, times = self._postings[term]
                more = np.append(times, np.float32(stems.count(term)))
                self._postings[term] = np.append(held, place), more

    def _holding(self, db: sqlite3.Connection, term: str) -> tuple[Places, Vectors]:
        """The passages that hold a term, and how often."""
        if found := self._postings.get(term):
            return found
        (listed,) = db.execute(
            "SELECT group_concat(doc) FROM word_places WHERE term = lower(?)",
            tokens(self._pk, [term]),
        ).fetchone()
        pks, times = np.unique(np.fromstring(listed or "", np.int64, sep=","), return_counts=True)
        known = self._rows["pk"][: len(self._ids)]
        places = np.minimum(np.searchsorted(known, pks), len(known) - 1)
        here = known[places] == pks
        found = places[here], times[here].astype(np.float32)
        if self._posted > _MOST_POSTINGS:
            self._postings, self._posted = {}, 0
        if not self._behind:
            self._postings[term] = found
            self._posted += len(pks) + 30
        return found

    def _scored(self, db: sqlite3.Connection, terms: Sequence[str]) -> tuple[Places, Vectors]:
        found = [self._holding(db, term) for term in dict.fromkeys(terms) if term and self._ids]
        if not (found := [pair for pair in found if len(pair[0])]):
            return np.zeros(0, np.int64), np.zeros(0, np.float32)
        places, times = (np.concatenate(part) for part in zip(*found, strict=True))
        counts = [len(held) for held, _ in found]
        rarity = np.repeat([math.log((len(self._ids) + 1) / (n + 0.5)) for n in counts], counts)
        damping = _K1 * (1 - _B) + _K1 * _B / self._length * self._rows["length"][places]
        sums = np.bincount(places, rarity * times / (times + damping))
        # A passage comes once for each of its terms, which is quicker than making them distinct.
        return places, sums[places].astype(np.float32)

    def _passing(self, db: sqlite3.Connection, scope: Scope, where: Filter) -> tuple[Passing, bool]:
        """Which of some passages may be found, and whether that may be very few of them all."""
        rows, as_of, wanted = self._rows, micros(scope.as_of), None
        viewer = self._codes.get(scope.viewer, 0)
        kinds = np.zeros(len(self._codes) + 1, np.bool_)
        kinds[[self._codes.get(kind, -1) for kind in where.kinds] or slice(None)] = True
        if scope.as_of or where.after or where.before or where.ids is not None:
            condition, parameters = filtered(scope, where)
            wanted = [
                pk
                for (pk,) in db.execute(f"SELECT n.pk FROM notes n WHERE {condition}", parameters)
            ]

        def passing(places: Places) -> NDArray[np.bool_]:
            owners, until = rows["owner"][places], rows["until"][places]
            mask: NDArray[np.bool_] = kinds[rows["kind"][places]] & (
                (owners == 0) | (owners == viewer)
            )
            mask &= (
                until == _OPEN
                if as_of is None
                else (rows["since"][places] <= as_of) & (as_of < until)
            )
            return mask if wanted is None else mask & np.isin(rows["note"][places], wanted)

        return passing, wanted is not None

    def _closest(self, blocks: list[Block], query: Vectors, passing: Passing, k: int) -> list[str]:
        count = 4 * k
        while True:
            places, scores = zip(*(block.closest(query, count) for block in blocks), strict=True)
            found = self._best(np.concatenate(places), np.concatenate(scores), passing, k)
            if len(found) >= k or sum(map(len, places)) == sum(block.size for block in blocks):
                return found
            count *= 16

    def _best(self, places: Places, scores: Vectors, passing: Passing, k: int) -> list[str]:
        """One long note may hold many of the best passages, so widen until there are k."""
        mask = passing(places)
        places, scores, width = places[mask], scores[mask], 6 * k + 1
        while True:
            whole = width >= len(scores)
            top = np.arange(len(scores)) if whole else np.argpartition(-scores, width)[:width]
            ranked = places[top][np.lexsort((places[top], -scores[top]))].tolist()
            ids = dict.fromkeys([self._ids[place] for place in ranked])
            if whole or len(ids) >= k:
                return list(ids)[:k]
            width *= 4
