"""The candidates that a batch may win, and whose other suitors must therefore be known."""

from dataclasses import dataclass

import numpy as np

from fourfold.graph.view import View
from fourfold.linking.neighbourhood import CANDIDATES, Neighbourhood, partners
from fourfold.linking.profiles import Profile, profiles_of
from fourfold.linking.similarity import Group, compare

#: How many of a note's candidates in one role are good enough to need their own rivals looked up.
_CONTENDERS = 4
_FAINT = 0.3
#: A pair is judged only if each note is near the top of the other's list. So where both roles are
#: larger than this, a contender whose first `MUTUAL` candidates include none of the batch is let
#: go before its rivals are read. Files may stand far down a list until there are a thousand.
_CROWDED, _CROWDED_WITH_FILES, MUTUAL = 300, 1_000, 30
#: There, it must also be this far ahead of the tenth candidate, or this alike: the best of
#: thousands matches well by luck.
_AHEAD, _STRONG = 0.15, 0.95


@dataclass(frozen=True, slots=True)
class LikelyTarget:
    profile: Profile
    favourite: bool
    """It is the best of its role for some note of the batch."""
    outstanding: bool


def likely_targets(
    hood: Neighbourhood, role: str, focused: bool
) -> tuple[list[Profile], list[LikelyTarget]]:
    """For the batch's notes of a role: those whose rivals are needed, and those whose may be."""
    own = [profile for id, profile in hood.members[role].items() if id in hood.batch]
    groups = [list(hood.members[other].values()) for other in partners(role, hood.sizes)]
    crowded = hood.sizes[role] > (_CROWDED_WITH_FILES if role == "module" else _CROWDED)
    crowded &= focused and role not in hood.whole
    few, many = [], []
    for contender in _contenders(own, groups):
        if not (crowded and hood.sizes[contender.profile.role] > _CROWDED):
            few.append(contender.profile)
        elif contender.outstanding:
            many.append(contender)
    return few, many


def mutual(
    view: View,
    hood: Neighbourhood,
    role: str,
    contenders: list[LikelyTarget],
    searches: list[dict[str, list[str]]],
) -> list[Profile]:
    """Those that have found a note of the batch in turn, with their rivals put into the hood."""
    kept, rivals = [], []
    for contender in contenders:
        id = contender.profile.note.id
        lists = [found.get(id, []) for found in searches]
        if id in hood.batch or not all(map(hood.batch.isdisjoint, lists)):
            kept.append(contender.profile)
            hood.searched[role].add(id)
            rivals += [rival for ids in lists for rival in ids[:CANDIDATES]]
    if rivals:
        hood.add(profiles_of(view, rivals).values())
    return kept


def _contenders(batch: list[Profile], groups: list[list[Profile]]) -> list[LikelyTarget]:
    """The best few of each group of candidates, for each note."""
    if not (everyone := [profile for group in groups for profile in group]):
        return []
    blend, start, found = compare(Group(batch), Group(everyone)).blend, 0, []
    notes = np.arange(len(batch))[:, None]
    for group in filter(None, groups):
        scores = blend[:, start : start + len(group)]
        ranked = np.argsort(-scores, axis=1, kind="stable")[:, :CANDIDATES]
        top = ranked[:, :_CONTENDERS]
        high, enough = scores[notes, top], scores[notes, ranked[:, -1:]] + _AHEAD
        favourites = set(top[:, 0].tolist())
        outstanding = set(top[high >= np.minimum(enough, _STRONG)].tolist())
        found += [
            LikelyTarget(group[index], index in favourites, index in outstanding)
            for index in sorted(set(top[high >= _FAINT].tolist()))
        ]
        start += len(group)
    return found
