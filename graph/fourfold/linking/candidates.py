"""Finding the neighbourhoods of a batch of notes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from fourfold.graph.bounded_cache import BoundedCache
from fourfold.graph.view import View, kind_term
from fourfold.linking.likely_targets import MUTUAL, LikelyTarget, likely_targets, mutual
from fourfold.linking.neighbourhood import CANDIDATES, ROLES, SMALL, Neighbourhood, partners
from fourfold.linking.profiles import Profile, profiles_of
from fourfold.model.records import Note
from fourfold.model.scope import Scope

#: Notes compared at once. It bounds the similarity matrices to a few tens of megabytes.
_MOST_NOTES = 3_000
_REMEMBERED_BYTES = 100_000_000

Way = Literal["words", "meaning"]
_WAYS: tuple[Way, ...] = ("words", "meaning")


class CandidateFinder:
    """Within one bulk run it does not repeat a recent search."""

    def __init__(self, *, settled: bool = False) -> None:
        """If `settled`, no notes but those of a batch are waiting to be judged."""
        self._settled = settled
        self._found: BoundedCache[list[str]] = BoundedCache(
            lambda ids: 250 + 8 * len(ids), _REMEMBERED_BYTES
        )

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
        """One for each part. If `focused`, only pairs that bear on the part will be judged."""
        hoods = [self._candidates(view, part, sizes) for part in parts]
        if hoods[0].is_everything:
            return hoods
        roles = {profile.role for part in parts for profile in part}
        batch = {profile.note.id for part in parts for profile in part}
        rivals: list[dict[str, list[Profile]]] = [{} for _ in hoods]
        for role in roles - (set() if focused else hoods[0].whole):
            both = [likely_targets(hood, role, focused) for hood in hoods]
            rising = [contender for _, many in both for contender in many]
            searches = self._search_in_turn(view, role, rising, batch)
            for hood, own, (few, many) in zip(hoods, rivals, both, strict=True):
                own[role] = few + mutual(view, hood, role, many, searches)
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
        self, view: View, role: str, contenders: list[LikelyTarget], batch: set[str]
    ) -> list[dict[str, list[str]]]:
        """A search by meaning costs ten by words, so only favourites get that second chance."""
        by_words = self._search(view, role, [c.profile for c in contenders], "words", MUTUAL)
        found = batch | {id for id, ids in by_words.items() if not batch.isdisjoint(ids)}
        hopeful = [c.profile for c in contenders if c.favourite or c.profile.note.id in found]
        return [by_words, self._search(view, role, hopeful, "meaning", MUTUAL)]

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
    key, shared = f"{role} {size}", view.scope == Scope(view.scope.project)

    def fetch(_: object) -> dict[str, list[str]]:
        return {key: view.newest(ROLES[role], 2 * _MOST_NOTES)}

    ids = (view.cache.lists.get([key], fetch) if shared else fetch(None))[key]
    if shared and len(ids) != size:  # It was read during a commit.
        view.cache.lists.drop([key])
    return ids
