"""How alike every note of one list is to every note of another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fourfold.linking.profiles import Profile
from fourfold.stores.interface import Vectors

_Packed = tuple[NDArray[np.int64], Vectors, NDArray[np.int64]]
"""The term, weight and row of each entry of a sparse matrix."""
#: Up to this many, multiplying by zeros is quicker than finding the terms that both sides have.
_FEW_TERMS = 600


@dataclass(frozen=True, slots=True)
class Similarity:
    meaning: Vectors
    words: Vectors
    label: Vectors
    """One note's title and paths against the other's whole text, the better way round."""
    blend: Vectors


def compare(rows: Sequence[Profile], columns: Sequence[Profile]) -> Similarity:
    ours, theirs = _packed(rows), _packed(columns)
    shared = np.sort(min(ours[0], theirs[0], key=len))
    shared = shared[np.diff(shared, prepend=-1) != 0]
    if len(shared) > _FEW_TERMS:
        shared = np.intersect1d(ours[0], theirs[0])
    # Each side has its notes' words, and below them their labels.
    dots = _dense(ours, shared, len(rows)) @ _dense(theirs, shared, len(columns)).T
    height, width = len(rows), len(columns)
    words, ours_named, theirs_named = (
        dots[:height, :width],
        dots[height:, :width],
        dots[:height, width:],
    )
    label = np.maximum(ours_named, theirs_named)
    meaning = _meaning(rows, columns, words)
    return Similarity(meaning, words, label, np.maximum(meaning, 0) + 0.75 * words + 0.25 * label)


def _meaning(rows: Sequence[Profile], columns: Sequence[Profile], words: Vectors) -> Vectors:
    """Where a note has no vector yet, the cosine that such an overlap of words usually has."""
    vectors = [p.vector for p in (*rows, *columns) if p.vector is not None]
    if len(vectors) == len(rows) + len(columns) and len(set(map(len, vectors))) == 1:
        matrix = np.concatenate(vectors).reshape(len(vectors), -1)
        return np.asarray(matrix[: len(rows)] @ matrix[len(rows) :].T)
    meaning: Vectors = np.minimum(0.12 + 1.5 * words, 0.8).astype(np.float32)
    ours, theirs = (
        {i: p.vector for i, p in enumerate(side) if p.vector is not None}
        for side in (rows, columns)
    )
    if ours and theirs and len({len(v) for v in (*ours.values(), *theirs.values())}) == 1:
        cosines = np.array(list(ours.values())) @ np.array(list(theirs.values())).T
        meaning[np.ix_(list(ours), list(theirs))] = cosines
    return meaning


def _packed(side: Sequence[Profile]) -> _Packed:
    terms, weights = (np.concatenate(part) for part in zip(*[p.packed for p in side], strict=True))
    lengths = [n for p in side for n in (len(p.words), len(p.packed[0]) - len(p.words))]
    rows = np.arange(2 * len(side)).reshape(2, -1).T.ravel()
    return terms, weights, np.repeat(rows, lengths)


def _dense(side: _Packed, shared: NDArray[np.int64], notes: int) -> Vectors:
    terms, weights, rows = side
    matrix = np.zeros((2 * notes, len(shared)), np.float32)
    if len(shared):
        columns = np.minimum(np.searchsorted(shared, terms), len(shared) - 1)
        held = shared[columns] == terms
        matrix[rows[held], columns[held]] = weights[held]
    return matrix
