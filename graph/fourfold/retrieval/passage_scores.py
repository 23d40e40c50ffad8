"""Scores many notes' passages against a query at once. A long file has hundreds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fourfold.model.entries import Passage
from fourfold.stores.records import Vectors

Floats = NDArray[np.float64]

#: The share of words in a score; meaning has the rest. Chosen on the tuning questions.
WORDS = 0.45
#: BM25's saturation and length normalisation, and the length in terms that counts as usual.
_K1, _B, _USUAL_LENGTH = 0.9, 0.5, 40
#: What BM25 gives a short passage that holds every word once.
_FULL_MATCH = 1.3
#: The share of its word score that a passage of bare code gets in place of a cosine.
_BARE_CODE = 0.4


@dataclass(frozen=True, slots=True)
class PassageScores:
    """The scores of some notes' passages, which lie in one row, note after note."""

    passages: list[Passage]
    bounds: list[int]
    """Where each note's passages start, and then where the last ones end."""
    scores: Floats
    words: Floats
    cosines: Floats
    """0 where a passage or the query has no vector."""
    about: NDArray[np.bool_]
    """For each note and term: whether its title, keywords or revisions have the term."""
    held: Floats
    """For each note, the weighted share of the terms that it has anywhere."""
    whole_words: Floats
    """For each note, the BM25 of all its text."""


def score_passages(
    notes: Sequence[Sequence[Passage]], weights: Mapping[str, float], vector: Vectors | None
) -> PassageScores:
    """Score the passages of each note by the query's weighted terms and its vector."""
    bodies = [[p for p in own if p.position >= 0] for own in notes]
    passages, sizes = [p for own in bodies for p in own], [len(own) for own in bodies]
    owner = np.repeat(np.arange(len(notes)), sizes)
    described = [" ".join([p.terms for p in own if p.position < 0]) for own in notes]
    about, texts = _count(described, weights) > 0, [p.terms for p in passages]
    counts, shares = _count(texts, weights), np.array([*weights.values()])
    lengths = np.array([text.count(" ") + bool(text) for text in texts]) / _USUAL_LENGTH
    words = _bm25(np.maximum(counts, about[owner]), lengths, shares)
    cosines, embedded = _cosines(passages, vector)
    # Bare code has no vector, and must not match better for that.
    is_bare = np.array([p.position > 0 and vector is not None for p in passages])
    meaning = np.where(embedded, cosines, np.where(is_bare, _BARE_CODE * words, words))
    everywhere = about.astype(np.float64)
    np.add.at(everywhere, owner, counts)
    whole_lengths = np.sqrt(np.bincount(owner, lengths, len(notes)))
    return PassageScores(
        passages,
        [0, *np.cumsum(sizes).tolist()],
        WORDS * words + (1 - WORDS) * meaning,
        words,
        cosines,
        about,
        (everywhere > 0) @ shares,
        _bm25(everywhere, whole_lengths, shares),
    )


def _count(texts: Sequence[str], terms: Mapping[str, float]) -> Floats:
    """Count each term in each text, with one search of all the texts for each term."""
    joined, counts = f" {' '.join(texts)} ", np.zeros((len(texts), len(terms)))
    ends = np.cumsum([len(text) + 1 for text in texts])
    for column, term in enumerate(terms):
        if found := [*_places(f" {term} ", joined)]:
            counts[:, column] = np.bincount(ends.searchsorted(found, "right"), minlength=len(texts))
    return counts


def _places(part: str, text: str) -> Iterator[int]:
    """Yield where a part starts, also where two overlap."""
    place = -1
    while (place := text.find(part, place + 1)) >= 0:
        yield place


def _bm25(counts: Floats, lengths: Floats, shares: Floats) -> Floats:
    damping = _K1 * (1 - _B + _B * lengths)
    return (counts * (1 + _K1) / (counts + damping[:, None])) @ shares / _FULL_MATCH


def _cosines(
    passages: Sequence[Passage], vector: Vectors | None
) -> tuple[Floats, NDArray[np.bool_]]:
    """Return each passage's cosine, and whether it has one."""
    cosines, embedded = np.zeros(len(passages)), np.zeros(len(passages), np.bool_)
    if vector is not None:
        size = vector.nbytes
        usable = {n: p.vector for n, p in enumerate(passages) if p.vector and len(p.vector) == size}
        matrix = np.frombuffer(b"".join(usable.values()), "<f4").reshape(-1, len(vector))
        # Not `@`, whose sum for a row depends on how many others there are.
        cosines[[*usable]], embedded[[*usable]] = np.einsum("ij,j->i", matrix, vector), True
    return cosines, embedded
