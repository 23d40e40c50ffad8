"""How alike every note of one list is to every note of another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fourfold.linking.profiles import Profile
from fourfold.stores.interface import Vectors


@dataclass(frozen=True, slots=True)
class Similarity:
    meaning: Vectors
    words: Vectors
    label: Vectors
    """One note's title and paths against the other's whole text, the better way round."""
    blend: Vectors


def compare(rows: Sequence[Profile], columns: Sequence[Profile]) -> Similarity:
    words = _dot([p.words for p in rows], [p.words for p in columns])
    label = np.maximum(
        _dot([p.label for p in rows], [p.words for p in columns]),
        _dot([p.words for p in rows], [p.label for p in columns]),
    )
    meaning = _meaning(rows, columns, words)
    return Similarity(meaning, words, label, np.maximum(meaning, 0) + 0.75 * words + 0.25 * label)


def _meaning(rows: Sequence[Profile], columns: Sequence[Profile], words: Vectors) -> Vectors:
    """Where a note has no vector yet, the cosine that such an overlap of words usually has."""
    meaning: Vectors = np.minimum(0.12 + 1.5 * words, 0.8).astype(np.float32)
    ours, theirs = (
        {i: p.vector for i, p in enumerate(side) if p.vector is not None}
        for side in (rows, columns)
    )
    if ours and theirs and len({len(v) for v in (*ours.values(), *theirs.values())}) == 1:
        cosines = np.stack(list(ours.values())) @ np.stack(list(theirs.values())).T
        meaning[np.ix_(list(ours), list(theirs))] = cosines
    return meaning


def _dot(rows: Sequence[Mapping[str, float]], columns: Sequence[Mapping[str, float]]) -> Vectors:
    shared = set[str]().union(*rows) & set[str]().union(*columns)
    places = {term: place for place, term in enumerate(sorted(shared))}

    def dense(side: Sequence[Mapping[str, float]]) -> Vectors:
        matrix = np.zeros((len(side), len(places)), np.float32)
        for row, weights in zip(matrix, side, strict=True):
            if held := weights.keys() & shared:
                row[[places[term] for term in held]] = [weights[term] for term in held]
        return matrix

    return dense(rows) @ dense(columns).T
