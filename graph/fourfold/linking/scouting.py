"""Finding the neighbourhoods of a batch of notes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fourfold.cache import Copies
from fourfold.linking.neighbourhood import CANDIDATES, ROLES, SMALL, Neighbourhood, partners
from fourfold.linking.profiles import Profile, profiles_of
from fourfold.linking.similarity import Group, compare
from fourfold.model.records import Note
from fourfold.model.scope import Scope
from fourfold.view import View, kind_term

#: How many of a note's candidates in one role are good enough to need their own rivals looked up.
_CONTENDERS = 4
_FAINT = 0.3
#: Notes compared at once. It bounds the similarity matrices to a few tens of megabytes.
_MOST_NOTES = 3_000
#: A pair is judged only if each note is near the top of the other's list. So where both roles are
#: larger than this, a contender whose first `_MUTUAL` candidates include none of the batch is let
#: go before its rivals are read. Files may stand far down a list until there are a thousand.
_CROWDED, _CROWDED_WITH_FILES, _MUTUAL = 300, 1_000, 30
#: There, it must also be this far ahead of the tenth candidate, or this alike: the best of
#: thousands matches well by luck.
_AHEAD, _STRONG = 0.15, 0.95
_REMEMBERED_BYTES = 100_000_000

Way = Literal["words", "meaning"]
_WAYS: tuple[Way, ...] = ("words", "meaning")


@dataclass(frozen=True, slots=True)
class _Contender:
    profile: Profile
    favourite: bool
    """It is the best of its role for some note of the batch."""
    outstanding: bool


class Scout:
    """Within one bulk run it does not repeat a recent search."""

    def __init__(self, *, settled: bool = False) -> None:
        """If `settled`, no notes but those of a batch are waiting to be judged."""
        self._settled = settled
        self._found: Copies[list[str]] = Copies(lambda ids: 250 + 8 * len(ids), _REMEMBERED_BYTES)

    def slices(self, view: View, batch: Sequence[Note]) -> Iterable[Neighbourhood]:
        counts = view.word_counts(
            kind_term(kind) for where in ROLES.values() for kind in where.kinds
        )
        sizes = {
            role: sum(counts.of(kind_term(kind), where.domain) for kind in where.kinds)
            for role, where in ROLES.items()
        }
        by_role: dict[str, list[Profile]] = defaultdict(list)
        for profile in profiles_of(view, [note.id for note in batch]).values():
            by_role[profile.role].append(profile)
        everyone = [profile for group in by_role.values() for profile in group]
        if sum(sizes.values()) <= _MOST_NOTES:
            return self._gather(view, [everyone], sizes, self._settled) if everyone else []
        found = []
        for role, group in by_role.items():
            others = [sizes[other] for other in partners(role, sizes)]
            step = len(group)
            while step > 1 and sum(min(n, 2 * CANDIDATES * step) for n in others) > _MOST_NOTES:
                step = (step + 1) // 2
            parts = [group[start : start + step] for start in range(0, len(group), step)]
            # Searches are much cheaper together, and each part then finds its own remembered.
            for other in partners(role, sizes) if len(parts) > 1 else ():
                for way in _WAYS if not _is_read_whole(sizes[other], step) else ():
                    self._search(view, other, group, way, CANDIDATES)
            found += self._gather(view, parts, sizes, True)
        return found

    def _gather(
        self, view: View, parts: list[list[Profile]], sizes: dict[str, int], focused: bool
    ) -> list[Neighbourhood]:
        hoods = [self._candidates(view, part, sizes) for part in parts]
        if hoods[0].is_everything:
            return hoods
        roles = {profile.role for part in parts for profile in part}
        rivals: list[dict[str, list[Profile]]] = [{} for _ in hoods]
        for role in roles - (set() if focused else hoods[0].whole):
            both = [_contending(hood, role, focused) for hood in hoods]
            rising = [contender for _, many in both for contender in many]
            searches = self._search_in_turn(
                view, role, rising, set().union(*(h.batch for h in hoods))
            )
            for hood, own, (few, many) in zip(hoods, rivals, both, strict=True):
                own[role] = few + _mutual(view, hood, role, many, searches)
        for hood, own in zip(hoods, rivals, strict=True):
            self._seek(view, hood, own)
            if focused:
                hood.contested = {(p.note.id, role) for role, group in own.items() for p in group}
        return hoods

    def _candidates(self, view: View, batch: list[Profile], sizes: dict[str, int]) -> Neighbourhood:
        hood = Neighbourhood({profile.note.id for profile in batch}, sizes, self._settled)
        hood.add(batch)
        if hood.is_everything:
            self._seek(view, hood, {role: batch for role, size in sizes.items() if size})
            hood.whole |= ROLES.keys()
            return hood
        seekers: dict[str, list[Profile]] = defaultdict(list)
        for profile in batch:
            for role in partners(profile.role, sizes):
                seekers[role].append(profile)
        self._seek(view, hood, seekers)
        return hood

    def _search_in_turn(
        self, view: View, role: str, contenders: list[_Contender], batch: set[str]
    ) -> list[dict[str, list[str]]]:
        """A search by meaning costs ten by words, so only favourites get that second chance."""
        by_words = self._search(view, role, [c.profile for c in contenders], "words", _MUTUAL)
        found = batch | {id for id, ids in by_words.items() if not batch.isdisjoint(ids)}
        hopeful = [c.profile for c in contenders if c.favourite or c.profile.note.id in found]
        return [by_words, self._search(view, role, hopeful, "meaning", _MUTUAL)]

    def _seek(self, view: View, hood: Neighbourhood, seekers: dict[str, list[Profile]]) -> None:
        ids: list[str] = []
        for role, group in seekers.items():
            group = [profile for profile in group if not hood.knows(profile.note.id, role)]
            if not group:
                continue
            if _is_read_whole(hood.sizes[role], len(group)):
                ids += _everyone(view, role, hood.sizes[role])
                hood.whole.add(role)
                continue
            for way in _WAYS:
                for found in self._search(view, role, group, way, CANDIDATES).values():
                    ids += found
            hood.searched[role] |= {profile.note.id for profile in group}
        hood.add(profiles_of(view, ids).values())

    def _search(
        self, view: View, role: str, group: list[Profile], way: Way, k: int
    ) -> dict[str, list[str]]:
        keyed = {f"{p.note.id} {p.note.version} {role} {way} {k}": p for p in group}

        def fetch(keys: list[str]) -> dict[str, list[str]]:
            if way == "words":
                found = view.matching(ROLES[role], [keyed[key].sought for key in keys], k)
                return dict(zip(keys, found, strict=True))
            vectors = {key: v for key in keys if (v := keyed[key].vector) is not None}
            found = view.nearest(ROLES[role], np.array([*vectors.values()]), k) if vectors else []
            return dict(zip(vectors, found, strict=True))

        found = self._found.get(keyed, fetch)
        return {profile.note.id: found.get(key, []) for key, profile in keyed.items()}


def _is_read_whole(size: int, seekers: int) -> bool:
    return size <= min(_MOST_NOTES, max(SMALL, CANDIDATES * seekers))


def _everyone(view: View, role: str, size: int) -> list[str]:
    """The shared notes of a role stay the same for as long as their number does."""
    found: list[str] = []

    def fetch(keys: list[str]) -> dict[str, list[str]]:
        found.extend(view.store.newest(view.scope, ROLES[role], 2 * _MOST_NOTES))
        return dict.fromkeys(keys, found) if len(found) == size else {}

    if view.scope != Scope(view.scope.project):
        fetch([])
        return found
    return view.cache.lists.get([key := f"{role} {size}"], fetch).get(key, found)


def _contending(
    hood: Neighbourhood, role: str, focused: bool
) -> tuple[list[Profile], list[_Contender]]:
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


def _mutual(
    view: View,
    hood: Neighbourhood,
    role: str,
    contenders: list[_Contender],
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


def _contenders(batch: list[Profile], groups: list[list[Profile]]) -> list[_Contender]:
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
            _Contender(group[index], index in favourites, index in outstanding)
            for index in sorted(set(top[high >= _FAINT].tolist()))
        ]
        start += len(group)
    return found
