"""Computes the similarity of every note of one group to every note of another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fourfold.linking.profiles import Profile
from fourfold.stores.records import Vectors

#: A dense product does this many multiplications in the time that a join takes for one match.
_DENSE_ADVANTAGE = 500
#: A join sums this many products at a time, which keeps it to some tens of megabytes.
_MOST_CELLS = 1_000_000


@dataclass(frozen=True, slots=True)
class Similarity:
    meaning: Vectors
    words: Vectors
    label: Vectors
    """One note's title and paths against the other's whole text, in whichever direction is
    higher."""
    blend: Vectors


class Group:
    """Profiles as matrices. The term matrix is sparse: rows for whole texts, then for labels."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self.profiles, self.size = profiles, len(profiles)
        terms = np.frombuffer(b"".join([p.terms for p in profiles]), np.int64)
        weights = np.frombuffer(b"".join([p.weights for p in profiles]), np.float32)
        lengths = [n for p in profiles for n in (len(p.words), len(p.weights) // 4 - len(p.words))]
        rows = np.repeat(np.arange(2 * self.size).reshape(2, -1).T.ravel(), lengths)
        order = terms.argsort()
        self.terms, self.weights, self.rows = terms[order], weights[order], rows[order]
        vectors = {n: p.vector for n, p in enumerate(profiles) if p.vector is not None}
        self.embedded = list(vectors) if len(set(map(len, vectors.values()))) == 1 else []
        self.vectors = np.array(list(vectors.values()) if self.embedded else [], np.float32)


def compare(rows: Group, columns: Group) -> Similarity:
    fewer_first = len(rows.terms) <= len(columns.terms)
    dots = _dot_products(rows, columns) if fewer_first else _dot_products(columns, rows).T
    height, width = rows.size, columns.size
    words = dots[:height, :width]
    label = np.maximum(dots[height:, :width], dots[:height, width:])
    meaning = _cosines(rows, columns, words)
    return Similarity(meaning, words, label, np.maximum(meaning, 0) + 0.75 * words + 0.25 * label)


def _dot_products(ours: Group, theirs: Group) -> Vectors:
    starts = theirs.terms.searchsorted(ours.terms)
    counts = theirs.terms.searchsorted(ours.terms, "right") - starts
    shape = (2 * ours.size, 2 * theirs.size)
    dots, step = np.zeros(shape, np.float32), max(1, _MOST_CELLS // shape[1])
    if counts.sum() > dots.size:
        # A few common terms make most of the matches. They are multiplied, and the rest joined.
        terms, numbers = np.unique(ours.terms, return_inverse=True)
        common = np.bincount(numbers, counts) > dots.size / _DENSE_ADVANTAGE
        if len(shared := terms[common]):
            np.matmul(_dense_matrix(ours, shared), _dense_matrix(theirs, shared).T, out=dots)
            counts[common[numbers]] = 0
    for first in range(0, shape[0], step):
        own = slice(None) if step >= shape[0] else ours.rows // step == first // step
        part, times = dots[first : first + step], counts[own]
        met = np.arange(times.sum()) + np.repeat(starts[own] + times - times.cumsum(), times)
        cells = np.repeat((ours.rows[own] - first) * shape[1], times) + theirs.rows[met]
        products = np.repeat(ours.weights[own], times) * theirs.weights[met]
        part += np.bincount(cells, products, part.size).reshape(part.shape)
    return dots


def _dense_matrix(group: Group, shared: NDArray[np.int64]) -> Vectors:
    matrix = np.zeros((2 * group.size, len(shared)), np.float32)
    columns = np.minimum(shared.searchsorted(group.terms), len(shared) - 1)
    held = shared[columns] == group.terms
    matrix[group.rows[held], columns[held]] = group.weights[held]
    return matrix


def _cosines(rows: Group, columns: Group, words: Vectors) -> Vectors:
    """Return the cosines. Where a note has no vector yet, estimate one from the word overlap."""
    comparable = rows.embedded and rows.vectors.shape[1:] == columns.vectors.shape[1:]
    if comparable and (len(rows.embedded), len(columns.embedded)) == words.shape:
        return rows.vectors @ columns.vectors.T
    meaning: Vectors = np.minimum(0.12 + 1.5 * words, 0.8).astype(np.float32)
    if comparable:
        meaning[np.ix_(rows.embedded, columns.embedded)] = rows.vectors @ columns.vectors.T
    return meaning
