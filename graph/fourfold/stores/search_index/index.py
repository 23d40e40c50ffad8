"""Searches passages in memory, by vector and by words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fourfold.stores.records import BM25_B, BM25_K1, Vectors
from fourfold.stores.search_index.postings import Postings
from fourfold.stores.search_index.vectors import Positions, VectorBlock, grow_array

#: The `until` of a passage that still holds.
OPEN = np.iinfo(np.int64).max
_COLUMNS = {"key": "i8", "note": "i8", "since": "i8", "until": "i8", "length": "f4"}
_COLUMNS |= {"kind": "i4", "owner": "i4", "slot": "i8", "wording": "i8"}
#: Scores that are worked out at once. It bounds the memory of a batch to some tens of megabytes.
_MOST_SCORES, _MOST_ENTRIES = 4_000_000, 200_000

Row = tuple[int, int, int, int, str, str, str | None, str, bytes | None]
"""A number for the passage and one for its note; since and until; the note's id, kind and owner;
the passage's terms and vector."""
#: Takes the positions of passages, and says for each whether the search may return it.
PassageFilter = Callable[[Positions], NDArray[np.bool_]]


@dataclass(frozen=True, slots=True)
class SearchRequest:
    k: int
    kinds: tuple[str, ...]
    viewer: str | None
    as_of: int | None = None
    notes: Sequence[int] | None = None
    """Only these notes, by their numbers. None allows any."""


class SearchIndex:
    """Holds passages in columns, where each keeps its position for good. It is not thread-safe."""

    def __init__(self, postings: Postings) -> None:
        self.postings = postings
        self._ids: list[str] = []
        self._rows: dict[str, NDArray[Any]] = {n: np.zeros(0, t) for n, t in _COLUMNS.items()}
        self._codes: dict[str | None, int] = {None: 0}
        self._blocks: dict[str, VectorBlock] = {}
        self._terms = 0.0

    def __len__(self) -> int:
        return len(self._ids)

    def column(self, name: str) -> NDArray[Any]:
        return self._rows[name][: len(self._ids)]

    def put(self, known: Positions, page: Sequence[Row]) -> None:
        """Store rows. The first ones replace the passages at the `known` positions. The rest are
        new.
        """
        keys, notes, since, until, ids, kinds, owners, terms, blobs = zip(*page, strict=True)
        size, old = len(self._ids), len(known)
        shared = dict(zip(ids, ids, strict=True))  # One string for all the passages of a note.
        self._ids += map(shared.__getitem__, ids[old:])
        positions = np.concatenate([known, np.arange(size, len(self._ids))])
        if len(self._ids) > len(self._rows["key"]):
            self._rows = {
                n: grow_array(column, 2 * len(self._ids)) for n, column in self._rows.items()
            }
        rows, codes = self._rows, self._codes
        rows["slot"][size : len(self._ids)] = -1
        rows["key"][positions], rows["note"][positions] = keys, notes
        rows["since"][positions], rows["until"][positions] = since, until
        wordings = [*map(hash, terms)]
        if old and (rows["wording"][known] != wordings[:old]).any():
            self.postings = Postings(complete=False)
        rows["wording"][positions] = wordings
        lengths = [text.count(" ") + 1 for text in terms]
        self._terms += sum(lengths) - float(rows["length"][known].sum())
        rows["length"][positions] = lengths
        for name, values in (("kind", kinds), ("owner", owners)):
            rows[name][positions] = [codes.setdefault(value, len(codes)) for value in values]
        for kind in set(kinds):
            if own := [n for n, blob in enumerate(blobs) if blob and kinds[n] == kind]:
                flat = np.frombuffer(b"".join([blobs[n] for n in own]), "<f4")
                vectors, at = flat.reshape(len(own), -1), positions[own]
                if kind not in self._blocks:
                    self._blocks[kind] = VectorBlock(vectors.shape[1])
                rows["slot"][at] = self._blocks[kind].put(rows["slot"][at], at, vectors)
        self.postings.add(range(size, len(self._ids)), terms[old:])

    def nearest(self, vectors: Vectors, request: SearchRequest) -> list[list[str]]:
        is_allowed, k = self._make_filter(request), request.k
        blocks = [
            block
            for kind, block in self._blocks.items()
            if block.width == vectors.shape[1] and (not request.kinds or kind in request.kinds)
        ]
        if not blocks:
            return [[] for _ in vectors]
        if request.notes is None and not all(b.scans(len(vectors)) for b in blocks):
            return [self._closest(blocks, query, is_allowed, k) for query in vectors]
        groups = [(block, np.flatnonzero(is_allowed(block.positions))) for block in blocks]
        positions = np.concatenate([block.positions[slots] for block, slots in groups])
        step, found = max(1, _MOST_SCORES // max(1, len(positions))), []
        for start in range(0, len(vectors), step):
            parts = [block.scores(vectors[start : start + step], slots) for block, slots in groups]
            scores = np.concatenate(parts, axis=1) if len(parts) > 1 else parts[0]
            found += [self._best(positions, row, k) for row in scores]
        return found

    def matching(self, queries: Sequence[Sequence[str]], request: SearchRequest) -> list[list[str]]:
        is_allowed = self._make_filter(request)
        return [
            ids for some in self._groups(queries) for ids in self._bm25(some, is_allowed, request.k)
        ]

    def _groups(self, queries: Sequence[Sequence[str]]) -> Iterator[Sequence[Sequence[str]]]:
        start = entries = 0
        for end, terms in enumerate(queries[:-1], 1):
            if (entries := entries + self.postings.count(terms)) > _MOST_ENTRIES:
                yield queries[start:end]
                start, entries = end, 0
        yield queries[start:]

    def _bm25(
        self, queries: Sequence[Sequence[str]], is_allowed: PassageFilter, k: int
    ) -> list[list[str]]:
        numbers, counts, positions, times = self.postings.read(queries)
        size, kept = len(self._ids), np.flatnonzero(is_allowed(positions))
        if not len(kept):
            return [[] for _ in queries]
        term = np.repeat(np.arange(len(counts)), counts)[kept]
        positions, times = positions[kept], times[kept]
        damping = (
            BM25_K1 * (1 - BM25_B)
            + BM25_K1 * BM25_B * size / self._terms * self._rows["length"][positions]
        )
        parts = np.log((size + 1) / (counts + 0.5))[term] * times / (times + damping)
        # Each term's places are in order already, and a stable sort only merges them.
        cells = numbers[term] * size + positions
        order = cells.argsort(kind="stable")
        cells = cells[order]
        firsts = np.flatnonzero(np.concatenate([[True], cells[1:] != cells[:-1]]))
        scores = np.add.reduceat(parts[order], firsts).astype(np.float32)
        bounds = cells[firsts].searchsorted(np.arange(len(queries) + 1) * size).tolist()
        positions = positions[order[firsts]]
        return [self._best(positions[a:b], scores[a:b], k) for a, b in pairwise(bounds)]

    def _make_filter(self, request: SearchRequest) -> PassageFilter:
        """Build the function that filters passages by a request's kinds, viewer, time and notes."""
        rows, as_of, viewer = self._rows, request.as_of, self._codes.get(request.viewer, 0)
        kinds = np.zeros(len(self._codes) + 1, np.bool_)
        for kind in request.kinds or self._codes:
            kinds[self._codes.get(kind, -1)] = True

        def is_allowed(positions: Positions) -> NDArray[np.bool_]:
            owners, until = rows["owner"][positions], rows["until"][positions]
            mask: NDArray[np.bool_] = kinds[rows["kind"][positions]]
            mask &= (owners == 0) | (owners == viewer) if viewer else owners == 0
            if as_of is None:
                mask &= until == OPEN
            else:
                mask &= (rows["since"][positions] <= as_of) & (as_of < until)
            if request.notes is not None:
                mask &= np.isin(rows["note"][positions], request.notes)
            return mask

        return is_allowed

    def _closest(
        self, blocks: list[VectorBlock], query: Vectors, is_allowed: PassageFilter, k: int
    ) -> list[str]:
        count = 4 * k
        while True:
            parts = zip(*(block.closest(query, count) for block in blocks), strict=True)
            positions, scores = map(np.concatenate, parts)
            mask = is_allowed(positions)
            found = self._best(positions[mask], scores[mask], k)
            if len(found) >= k or len(positions) == sum(block.size for block in blocks):
                return found
            count *= 16

    def _best(self, positions: Positions, scores: Vectors, k: int) -> list[str]:
        """Return the k best notes. One note may have many of the best passages, so look until k."""
        width, every = 2 * k + 1, self._ids
        while True:
            near, high = positions, scores
            if not (whole := width >= len(scores)):
                top = scores >= np.partition(scores, -width)[-width]
                near, high = positions[top], scores[top]
            ranked = near[np.lexsort((near, -high))].tolist()
            ids = dict.fromkeys([every[position] for position in ranked])
            if whole or len(ids) >= k:
                return list(ids)[:k]
            width *= 4
