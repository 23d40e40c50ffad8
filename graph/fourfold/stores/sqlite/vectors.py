"""Exact nearest neighbours over a matrix that follows the file.

The blobs in the file are the only truth. Each process loads a domain's matrix on first use, and
then only the passages written since it last looked.
"""

import sqlite3
import threading

import numpy as np
from numpy.typing import NDArray

from fourfold.model.scope import Scope
from fourfold.stores.interface import Filter, Vectors
from fourfold.stores.sqlite.clauses import filtered, micros

_OPEN = np.iinfo(np.int64).max
_ROW = np.dtype([("note", "i8"), ("since", "i8"), ("until", "i8"), ("kind", "i4"), ("owner", "i4")])
#: Queries scored at once: bounds the score matrix to a few tens of megabytes.
_QUERY_BLOCK = 64


class Shelf:
    """The vectors of one domain of one project."""

    def __init__(self, pk: int) -> None:
        self._pk = pk
        self._lock = threading.Lock()
        self._forget(0)

    def nearest(
        self, db: sqlite3.Connection, scope: Scope, where: Filter, vectors: Vectors, k: int
    ) -> list[list[str]]:
        with self._lock:
            self._refresh(db)
            size = len(self._places)
            if not size or self._matrix.shape[1] != vectors.shape[1]:
                return [[] for _ in vectors]
            rows = np.flatnonzero(self._eligible(db, scope, where))
            notes = self._rows["note"][rows]
            few = len(rows) < size // 4
            matrix = self._matrix[rows] if few else self._matrix[:size]
            found = []
            for start in range(0, len(vectors), _QUERY_BLOCK):
                scores = vectors[start : start + _QUERY_BLOCK] @ matrix.T
                found += [self._best(row if few else row[rows], notes, k) for row in scores]
            return found

    def _forget(self, cleared: int) -> None:
        self._cleared, self._tick = cleared, 0
        self._places: dict[int, int] = {}
        self._ids: dict[int, str] = {}
        self._codes: dict[str | None, int] = {None: 0}
        self._rows = np.zeros(0, _ROW)
        self._matrix = np.zeros((0, 0), np.float32)

    def _refresh(self, db: sqlite3.Connection) -> None:
        tick, cleared = db.execute(
            "SELECT tick, cleared FROM shelves WHERE pk = ?", (self._pk,)
        ).fetchone()
        if cleared != self._cleared:
            self._forget(cleared)
        if tick <= self._tick:
            return
        for pk, note, id, since, until, kind, owner, blob in db.execute(
            "SELECT p.pk, n.pk, n.id, p.since, p.until, n.kind, n.owner, p.vector"
            " FROM passages p CROSS JOIN notes n ON n.pk = p.note"
            " WHERE p.shelf = ? AND p.tick > ? AND p.vector IS NOT NULL",
            (self._pk, self._tick),
        ):
            vector = np.frombuffer(blob, "<f4")
            place = self._places.setdefault(pk, len(self._places))
            if place == len(self._rows):
                self._grow(len(vector))
            codes = (self._codes.setdefault(name, len(self._codes)) for name in (kind, owner))
            self._rows[place] = (note, since, _OPEN if until is None else until, *codes)
            self._matrix[place] = vector
            self._ids[note] = id
        self._tick = tick

    def _grow(self, width: int) -> None:
        size = len(self._rows)
        more = max(256, size // 2)
        self._rows = np.concatenate([self._rows, np.zeros(more, _ROW)])
        matrix = np.zeros((size + more, width), np.float32)
        if size:
            matrix[:size] = self._matrix
        self._matrix = matrix

    def _eligible(self, db: sqlite3.Connection, scope: Scope, where: Filter) -> NDArray[np.bool_]:
        rows, as_of = self._rows[: len(self._places)], micros(scope.as_of)
        mask: NDArray[np.bool_] = (rows["owner"] == 0) | (
            rows["owner"] == self._codes.get(scope.viewer, 0)
        )
        if as_of is None:
            mask &= rows["until"] == _OPEN
        else:
            mask &= (rows["since"] <= as_of) & (as_of < rows["until"])
        if where.kinds:
            mask &= np.isin(rows["kind"], [self._codes.get(kind, -1) for kind in where.kinds])
        if scope.as_of or where.after or where.before or where.ids is not None:
            condition, parameters = filtered(scope, where)
            wanted = db.execute(f"SELECT n.pk FROM notes n WHERE {condition}", parameters)
            mask &= np.isin(rows["note"], [pk for (pk,) in wanted])
        return mask

    def _best(self, scores: Vectors, notes: NDArray[np.int64], k: int) -> list[str]:
        """One long note may hold many of the closest passages, so widen until there are k."""
        width = 4 * k + 1
        while True:
            whole = width >= len(scores)
            top = np.arange(len(scores)) if whole else np.argpartition(-scores, width)[:width]
            ranked = dict.fromkeys(notes[top[np.argsort(-scores[top], kind="stable")]].tolist())
            if whole or len(ranked) >= k:
                return [self._ids[note] for note in list(ranked)[:k]]
            width *= 4
