"""Finds the likely link targets of a batch. Their competing matches must be fetched too."""

from dataclasses import dataclass

import numpy as np

from fourfold.graph.view import View
from fourfold.linking.neighbourhood import CANDIDATES, Neighbourhood, paired_roles
from fourfold.linking.profiles import Profile, profiles_of
from fourfold.linking.similarity import Group, compare

#: For how many of a note's best candidates in one role the competing matches are fetched.
_TARGETS = 4
_MIN_SIMILARITY = 0.3
#: A pair is judged only if each note is near the top of the other's list. So where both roles are
#: larger than this, a target is dropped early if its first `MUTUAL_CANDIDATES` include none of the
#: batch. Files may be far down a list until there are a thousand.
_CROWDED, _CROWDED_WITH_FILES, MUTUAL_CANDIDATES = 300, 1_000, 30
#: In such roles a target must also be this far ahead of the tenth candidate, or this similar: the
#: best of thousands matches well by luck.
_AHEAD, _STRONG = 0.15, 0.95


@dataclass(frozen=True, slots=True)
class LikelyTarget:
    profile: Profile
    is_best: bool
    """True if it is the best candidate in its role for some note of the batch."""
    outstanding: bool


def likely_targets(
    neighbourhood: Neighbourhood, role: str, focused: bool
) -> tuple[list[Profile], list[LikelyTarget]]:
    """Return the targets of the batch's notes in one role, in two lists.

    The competing matches of the first are always needed. Those of the second are needed only if
    `mutual_targets` keeps them.
    """
    own = [
        profile for id, profile in neighbourhood.members[role].items() if id in neighbourhood.batch
    ]
    groups = [
        list(neighbourhood.members[other].values())
        for other in paired_roles(role, neighbourhood.sizes)
    ]
    crowded = neighbourhood.sizes[role] > (_CROWDED_WITH_FILES if role == "module" else _CROWDED)
    crowded &= focused and role not in neighbourhood.whole
    certain, uncertain = [], []
    for target in _best_candidates(own, groups):
        if not (crowded and neighbourhood.sizes[target.profile.role] > _CROWDED):
            certain.append(target.profile)
        elif target.outstanding:
            uncertain.append(target)
    return certain, uncertain


def mutual_targets(
    view: View,
    neighbourhood: Neighbourhood,
    role: str,
    targets: list[LikelyTarget],
    searches: list[dict[str, list[str]]],
) -> list[Profile]:
    """Return the targets whose own search finds a note of the batch, and add their other
    matches."""
    kept, competitors = [], []
    for target in targets:
        id = target.profile.note.id
        lists = [found.get(id, []) for found in searches]
        if id in neighbourhood.batch or not all(map(neighbourhood.batch.isdisjoint, lists)):
            kept.append(target.profile)
            neighbourhood.searched[role].add(id)
            competitors += [competitor for ids in lists for competitor in ids[:CANDIDATES]]
    if competitors:
        neighbourhood.add(profiles_of(view, competitors).values())
    return kept


def _best_candidates(batch: list[Profile], groups: list[list[Profile]]) -> list[LikelyTarget]:
    """Return the best few of each group of candidates, for each note of the batch."""
    if not (candidates := [profile for group in groups for profile in group]):
        return []
    blend, start, found = compare(Group(batch), Group(candidates)).blend, 0, []
    notes = np.arange(len(batch))[:, None]
    for group in filter(None, groups):
        scores = blend[:, start : start + len(group)]
        ranked = np.argsort(-scores, axis=1, kind="stable")[:, :CANDIDATES]
        top = ranked[:, :_TARGETS]
        high, enough = scores[notes, top], scores[notes, ranked[:, -1:]] + _AHEAD
        best = set(top[:, 0].tolist())
        outstanding = set(top[high >= np.minimum(enough, _STRONG)].tolist())
        found += [
            LikelyTarget(group[index], index in best, index in outstanding)
            for index in sorted(set(top[high >= _MIN_SIMILARITY].tolist()))
        ]
        start += len(group)
    return found
