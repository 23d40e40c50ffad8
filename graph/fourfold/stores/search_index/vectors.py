"""The vectors of one kind of note, in memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fourfold.stores.records import Vectors

#: Positions of passages in a `SearchIndex`, or of vectors in a `VectorBlock`.
Positions = NDArray[np.int64]

#: Up to this many vectors are kept as floats, and scanned exactly in under a millisecond.
EXACT = 4_096
#: More vectors are kept as bytes. Their signs are compared first, and only a shortlist of this
#: many, or of this share, is scored. `benchmarks/recall.py` measures what that misses.
_SHORTLIST, _SHORTLIST_SHARE = 2_048, 0.1
#: With this many queries at once, reading every vector is quicker than a shortlist for each.
_QUERIES_FOR_A_SCAN = 12
#: Vectors turned into floats at once. They stay in the processor's cache.
_CHUNK = 256


class VectorBlock:
    def __init__(self, width: int) -> None:
        self.width, self.size = width, 0
        self._positions: Positions = np.zeros(0, np.int64)
        self._matrix: NDArray[np.float32 | np.int8] = np.zeros((0, width), np.float32)
        self._scales: Vectors = np.zeros(0, np.float32)
        self._signs: NDArray[np.uint64] = np.zeros((-(-width // 64), 0), np.uint64)
        self._centre: Vectors | None = None
        """The mean vector, from which signs are taken. None while the vectors are kept as floats.
        """

    def put(self, slots: Positions, positions: Positions, vectors: Vectors) -> Positions:
        """Write each vector to its slot, or to a new one where that is -1. Returns the slots."""
        slots, new = slots.copy(), slots < 0
        slots[new] = np.arange(self.size, self.size + new.sum())
        self._reserve(self.size + int(new.sum()))
        self._positions[slots] = positions
        self._write(slots, vectors)
        if self._centre is None and self.size > EXACT:
            whole = self._matrix[: self.size].astype(np.float32)
            self._centre = whole.mean(axis=0)
            self._matrix = np.zeros(self._matrix.shape, np.int8)
            self._write(np.arange(self.size), whole)
        return slots

    @property
    def positions(self) -> Positions:
        return self._positions[: self.size]

    def scans(self, queries: int) -> bool:
        """Whether comparing so many queries with every vector is quicker than `closest`."""
        return self._centre is None or queries >= _QUERIES_FOR_A_SCAN

    def scores(self, queries: Vectors, slots: Positions) -> Vectors:
        """Score the vectors in these slots, with one row for each query."""
        if self._centre is None and 2 * len(slots) > self.size:
            whole: Vectors = queries @ self._matrix[: self.size].T
            return whole if len(slots) == self.size else whole[:, slots]
        scores = np.empty((len(queries), len(slots)), np.float32)
        for start in range(0, len(slots), _CHUNK):
            part = self._matrix.take(slots[start : start + _CHUNK], axis=0)
            scores[:, start : start + _CHUNK] = queries @ part.astype(np.float32, copy=False).T
        scores *= self._scales[slots]
        return scores

    def closest(self, query: Vectors, count: int) -> tuple[Positions, Vectors]:
        """Return the positions and scores of at least `count` of the closest, in no order."""
        if self._centre is None:
            return self.positions, self._matrix[: self.size] @ query
        count = max(8 * count, _SHORTLIST, int(_SHORTLIST_SHARE * self.size))
        differing = np.zeros(self.size, np.uint16)
        for theirs, ours in zip(self._signs, self._pack_signs(query[None])[:, 0], strict=True):
            differing += np.bitwise_count(theirs[: self.size] ^ ours)
        # A sample is enough to find the distance within which `count` lie.
        sample = np.sort(differing[::16])
        most = sample[count // 16] if count // 16 < len(sample) else self.width
        slots = np.flatnonzero(differing <= most)
        return self._positions[slots], self.scores(query[None], slots)[0]

    def _write(self, slots: Positions, vectors: Vectors) -> None:
        if self._centre is None:
            self._matrix[slots], self._scales[slots] = vectors, 1
            return
        scales = np.maximum(np.abs(vectors).max(axis=1), 1e-9) / 127
        self._matrix[slots], self._scales[slots] = np.rint(vectors / scales[:, None]), scales
        self._signs[:, slots] = self._pack_signs(vectors)

    def _pack_signs(self, vectors: Vectors) -> NDArray[np.uint64]:
        """Pack the vectors' signs into bits: a row for every 64 dimensions, a column for each
        vector.
        """
        assert self._centre is not None
        bits = np.zeros((len(vectors), 64 * len(self._signs)), np.bool_)
        bits[:, : self.width] = vectors > self._centre
        return np.packbits(bits, axis=1).view(np.uint64).T

    def _reserve(self, size: int) -> None:
        if size > len(self._positions):
            room = size + size // 2
            self._positions, self._matrix, self._scales = (
                grow_array(array, room) for array in (self._positions, self._matrix, self._scales)
            )
            self._signs = np.ascontiguousarray(grow_array(self._signs.T, room).T)
        self.size = size


def grow_array(array: NDArray[Any], room: int) -> NDArray[Any]:
    """Copy an array into a longer one. The new rows take no memory until they are written."""
    larger = np.zeros((room, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
