"""Finds the candidate notes that a batch of new notes is compared with."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from fourfold.graph.bounded_cache import BoundedCache
from fourfold.graph.view import View, kind_term
from fourfold.linking.likely_targets import (
    MUTUAL_CANDIDATES,
    LikelyTarget,
    likely_targets,
    mutual_targets,
)
from fourfold.linking.neighbourhood import (
    CANDIDATES,
    ROLES,
    SMALL_ROLE,
    Neighbourhood,
    paired_roles,
)
from fourfold.linking.profiles import Profile, profiles_of
from fourfold.model.kinds.spec import REMARK_ROLES
from fourfold.model.manuals import MANUAL_TAG
from fourfold.model.records import Note
from fourfold.model.scope import Scope
from fourfold.schema.keys import attribute_key

#: The most notes that are compared at once. It keeps the similarity matrices to a few tens of
#: megabytes.
_MOST_NOTES = 3_000
_CACHE_BYTES = 100_000_000

SearchMethod = Literal["words", "meaning"]
_SEARCH_METHODS: tuple[SearchMethod, ...] = ("words", "meaning")


class CandidateFinder:
    """Searches for candidates by words and by meaning, and caches the searches of one bulk run."""

    def __init__(self, *, settled: bool = False) -> None:
        """`settled` says that no notes other than the batch's are waiting to be judged."""
        self._settled = settled
        self._members: dict[str, list[str]] = {}
        self._found: BoundedCache[list[str]] = BoundedCache(
            lambda ids: 250 + 8 * len(ids), _CACHE_BYTES
        )

    def neighbourhoods(self, view: View, batch: Sequence[Note]) -> Iterable[Neighbourhood]:
        """Return the neighbourhoods of a batch: one in a small project, or one for each part of
        it."""
        counts = view.word_counts(
            kind_term(kind) for where in ROLES.values() for kind in where.kinds
        )
        sizes = {
            role: sum(counts.of(kind_term(kind), where.domain) for kind in where.kinds)
            for role, where in ROLES.items()
        }
        self._members = _members_besides_manuals(view, sizes)
        sizes |= {role: len(ids) for role, ids in self._members.items()}
        by_role: dict[str, list[Profile]] = defaultdict(list)
        for profile in profiles_of(view, [note.id for note in batch]).values():
            by_role[profile.role].append(profile)
        profiles = [profile for group in by_role.values() for profile in group]
        if sum(sizes.values()) <= _MOST_NOTES:
            return (
                self._build_neighbourhoods(view, [profiles], sizes, self._settled)
                if profiles
                else []
            )
        found = []
        for role, group in by_role.items():
            others = [sizes[other] for other in paired_roles(role, sizes)]
            step = len(group)
            while step > 1 and sum(min(n, 2 * CANDIDATES * step) for n in others) > _MOST_NOTES:
                step = (step + 1) // 2
            parts = [group[start : start + step] for start in range(0, len(group), step)]
            # Searches are much cheaper together, so run them all now. Each part then finds its own
            # in the cache.
            for other in paired_roles(role, sizes) if len(parts) > 1 else ():
                for method in _SEARCH_METHODS if not _is_read_whole(sizes[other], step) else ():
                    self._search(view, other, group, method, CANDIDATES)
            found += self._build_neighbourhoods(view, parts, sizes, True)
        return found

    def _build_neighbourhoods(
        self, view: View, parts: list[list[Profile]], sizes: dict[str, int], focused: bool
    ) -> list[Neighbourhood]:
        """Return each part's neighbourhood.

        If `focused`, only pairs that affect the part are judged.
        """
        built = [self._direct_candidates(view, part, sizes) for part in parts]
        if built[0].is_everything:
            return built
        roles = {profile.role for part in parts for profile in part}
        batch = {profile.note.id for part in parts for profile in part}
        targets_by_role: list[dict[str, list[Profile]]] = [{} for _ in built]
        for role in roles - (set() if focused else built[0].whole):
            both = [likely_targets(neighbourhood, role, focused) for neighbourhood in built]
            uncertain = [target for _, doubtful in both for target in doubtful]
            searches = self._search_back(view, role, uncertain, batch)
            for neighbourhood, own, (certain, doubtful) in zip(
                built, targets_by_role, both, strict=True
            ):
                own[role] = certain + mutual_targets(view, neighbourhood, role, doubtful, searches)
        for neighbourhood, own in zip(built, targets_by_role, strict=True):
            self._add_candidates(view, neighbourhood, own)
            if focused:
                neighbourhood.contested = {
                    (p.note.id, role) for role, group in own.items() for p in group
                }
        return built

    def _direct_candidates(
        self, view: View, batch: list[Profile], sizes: dict[str, int]
    ) -> Neighbourhood:
        neighbourhood = Neighbourhood({profile.note.id for profile in batch}, sizes, self._settled)
        neighbourhood.add(batch)
        if neighbourhood.is_everything:
            self._add_candidates(
                view, neighbourhood, {role: batch for role, size in sizes.items() if size}
            )
            neighbourhood.whole |= ROLES.keys()
            return neighbourhood
        searchers: dict[str, list[Profile]] = defaultdict(list)
        for profile in batch:
            for role in paired_roles(profile.role, sizes):
                searchers[role].append(profile)
        self._add_candidates(view, neighbourhood, searchers)
        return neighbourhood

    def _search_back(
        self, view: View, role: str, targets: list[LikelyTarget], batch: set[str]
    ) -> list[dict[str, list[str]]]:
        """Search from each likely target back into the batch's role, by words and then by meaning.

        A search by meaning costs as much as ten by words, so it is run only for the best targets.
        """
        by_words = self._search(
            view, role, [c.profile for c in targets], "words", MUTUAL_CANDIDATES
        )
        found = batch | {id for id, ids in by_words.items() if not batch.isdisjoint(ids)}
        promising = [c.profile for c in targets if c.is_best or c.profile.note.id in found]
        return [by_words, self._search(view, role, promising, "meaning", MUTUAL_CANDIDATES)]

    def _add_candidates(
        self, view: View, neighbourhood: Neighbourhood, searchers: dict[str, list[Profile]]
    ) -> None:
        """Add to the neighbourhood the candidates of some notes, which are listed by the role to
        search."""
        ids: list[str] = []
        for role, group in searchers.items():
            group = [
                profile
                for profile in group
                if not neighbourhood.has_candidates(profile.note.id, role)
            ]
            if not group:
                continue
            if _is_read_whole(neighbourhood.sizes[role], len(group)):
                size = neighbourhood.sizes[role]
                ids += self._members[role] if role in self._members else _all_ids(view, role, size)
                neighbourhood.whole.add(role)
                continue
            for method in _SEARCH_METHODS:
                for found in self._search(view, role, group, method, CANDIDATES).values():
                    ids += found
            neighbourhood.searched[role] |= {profile.note.id for profile in group}
        neighbourhood.add(profiles_of(view, ids).values())

    def _search(
        self, view: View, role: str, group: list[Profile], method: SearchMethod, k: int
    ) -> dict[str, list[str]]:
        keyed = {f"{p.note.id} {p.note.version} {role} {method} {k}": p for p in group}

        where = ROLES[role]
        if role in self._members:
            where = replace(where, ids=frozenset(self._members[role]))

        def fetch(keys: list[str]) -> dict[str, list[str]]:
            if method == "words":
                found = view.matching(where, [keyed[key].search_terms for key in keys], k)
                return dict(zip(keys, found, strict=True))
            vectors = {key: v for key in keys if (v := keyed[key].vector) is not None}
            found = view.nearest(where, np.array([*vectors.values()]), k) if vectors else []
            return dict(zip(vectors, found, strict=True))

        found = self._found.get(keyed, fetch)
        return {profile.note.id: found.get(key, []) for key, profile in keyed.items()}


def _members_besides_manuals(view: View, sizes: dict[str, int]) -> dict[str, list[str]]:
    """Return the other notes of each role that holds manuals, which would crowd them out."""
    key, found = attribute_key("tag", MANUAL_TAG), {}
    manuals = set(view.lookup([key], 2 * _MOST_NOTES).get(key, ()))
    for role in REMARK_ROLES if manuals else ():
        if 0 < sizes[role] <= 2 * _MOST_NOTES:
            ids = _all_ids(view, role, sizes[role])
            if not manuals.isdisjoint(ids):
                found[role] = [id for id in ids if id not in manuals]
    return found


def _is_read_whole(size: int, searchers: int) -> bool:
    return size <= min(_MOST_NOTES, max(SMALL_ROLE, CANDIDATES * searchers))


def _all_ids(view: View, role: str, size: int) -> list[str]:
    """Return the ids of all notes of a role. The list is cached until their number changes."""
    key, shared = f"{role} {size}", view.scope == Scope(view.scope.project)

    def fetch(_: object) -> dict[str, list[str]]:
        return {key: view.newest(ROLES[role], 2 * _MOST_NOTES)}

    ids = (view.cache.lists.get([key], fetch) if shared else fetch(None))[key]
    if shared and len(ids) != size:  # It was read during a commit.
        view.cache.lists.drop([key])
    return ids
