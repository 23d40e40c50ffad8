"""Ranks each pair of two roles among the other candidates of its two notes."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fourfold.linking.neighbourhood import CANDIDATES
from fourfold.linking.profiles import Profile
from fourfold.linking.similarity import Group, Similarity, compare
from fourfold.stores.records import Vectors

#: The similarity of two unrelated notes of one project, which pads a short list of candidates.
_BACKGROUND = 0.2
#: Beyond its first few candidates, a note's list is followed only while they stay this close.
_CLOSE_TO_BEST = 0.75
#: Files of one folder tend to serve one purpose, so a file shares in its folder's similarity.
_FOLDER_SHARE = 0.75
#: Up to this many pairs, comparing them all is quicker than choosing which.
_FEW_PAIRS = 20_000


class RankFeatures:
    """Ranks scores within each row. `all_scores` has a row's scores with all of its candidates."""

    def __init__(self, score: Vectors, all_scores: Vectors) -> None:
        self._score = score
        top = np.sort(all_scores, axis=1)[:, : -CANDIDATES - 1 : -1]
        self._top = np.zeros((len(score), CANDIDATES), score.dtype)
        self._top[:, : top.shape[1]] = top
        self._rest = np.maximum(self._top[:, 1:], _BACKGROUND).sum(axis=1) / (CANDIDATES - 1)

    def near(self, share: float) -> NDArray[np.bool_]:
        return np.asarray(self._score >= np.minimum(self._top[:, -1:], share * self._top[:, :1]))

    def leading(self) -> NDArray[np.bool_]:
        best, fifth = self._top[:, :1], self._top[:, 4:5]
        close = (self._score >= np.minimum(fifth, _CLOSE_TO_BEST * best)) & (
            self._score > _BACKGROUND
        )
        return np.asarray(close | (self._score >= self._top[:, 2:3]))

    def of(self, row: int, column: int) -> tuple[float, float, float]:
        """Return a pair's share of the best score, its log rank, and its lead over the others'
        mean."""
        score, top = float(self._score[row, column]), self._top[row].tolist()
        rank = 1 + sum([other > score for other in top])
        return score / max(top[0], _BACKGROUND), math.log(rank), score - float(self._rest[row])


@dataclass(frozen=True, slots=True)
class RankTable:
    rows: Sequence[Profile]
    columns: Sequence[Profile]
    alike: Similarity
    score: Vectors
    sides: tuple[RankFeatures, RankFeatures]


def rank_table(
    ours: Group, theirs: Group, wanted: tuple[Collection[str], Collection[str]]
) -> RankTable:
    """Score and rank at least the `wanted` notes of two groups. The others only compete."""
    few = ours.size * theirs.size <= _FEW_PAIRS
    rows, columns = (
        [n for n, profile in enumerate(group.profiles) if few or profile.note.id in ids] or [0]
        for group, ids in zip((ours, theirs), wanted, strict=True)
    )
    if few or ours is theirs or len(rows) / ours.size + len(columns) / theirs.size > 0.5:
        alike = compare(ours, theirs)
        score = _scores(alike, theirs)
        if ours is theirs:
            np.fill_diagonal(score, 0)
        sides = RankFeatures(score, score), RankFeatures(score.T, score.T)
        return RankTable(ours.profiles, theirs.profiles, alike, score, sides)
    some = Group([ours.profiles[n] for n in rows])
    alike = compare(some, theirs)
    across = _scores(alike, theirs)
    down = _column_scores(ours, theirs, columns)
    # One product gives each pair its score, so that rounding does not rank it below itself.
    down[rows] = score = across[:, columns]
    alike = Similarity(
        *(m[:, columns] for m in (alike.meaning, alike.words, alike.label, alike.blend))
    )
    sides = RankFeatures(score, across), RankFeatures(score.T, down.T)
    return RankTable(some.profiles, [theirs.profiles[n] for n in columns], alike, score, sides)


def _scores(alike: Similarity, theirs: Group) -> Vectors:
    files = theirs.profiles[0].role == "module"
    return _with_folders(alike.blend, theirs.profiles) if files else alike.blend


def _column_scores(ours: Group, theirs: Group, columns: list[int]) -> Vectors:
    if theirs.profiles[0].role == "module":
        return _scores(compare(ours, theirs), theirs)[:, columns]
    return compare(ours, Group([theirs.profiles[n] for n in columns])).blend


def _with_folders(score: Vectors, modules: Sequence[Profile]) -> Vectors:
    """Blend each file's score with the best mean score of the folders above it.

    A component may be a whole tree of folders.
    """
    folders: dict[tuple[str | None, str], list[int]] = defaultdict(list)
    for index, module in enumerate(modules):
        parts = module.folder.split("/") if module.folder else []
        for depth in range(1, len(parts) + 1):
            folders[module.note.repo, "/".join(parts[:depth])].append(index)
    shared = np.full_like(score, np.nan)
    for indexes in {tuple(indexes) for indexes in folders.values() if len(indexes) > 1}:
        columns = list(indexes)
        shared[:, columns] = np.fmax(
            shared[:, columns], score[:, columns].mean(axis=1, keepdims=True)
        )
    return np.asarray(score + _FOLDER_SHARE * np.nan_to_num(shared - score), np.float32)
