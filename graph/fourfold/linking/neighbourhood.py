"""The notes that a batch is compared with: its candidates, and those candidates' other suitors."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from fourfold.domains import DOMAINS
from fourfold.linking.profiles import Profile, for_a_bulk_run, profiles_of, role_of
from fourfold.linking.similarity import compare
from fourfold.model.records import Note
from fourfold.stores.interface import Filter
from fourfold.view import View, kind_term

ROLES: dict[str, Filter] = {
    role: Filter(domain.name, tuple(k for k in domain.kinds if role_of(domain.name, k) == role))
    for domain in DOMAINS.values()
    for role in dict.fromkeys(role_of(domain.name, kind) for kind in domain.kinds)
}
_REMARKS = [role for role in ROLES if role.endswith(" remark")]
_PAIRED = {
    "requirement": "feedback decision commit module check config deploy incident",
    "feedback": "decision commit incident",
    "decision": "decision commit module check config deploy incident",
    "commit": "check config deploy incident",
    "module": "config",
    "incident": "check config",
    "config": "config deploy",
}
#: The roles that similarity may link. Commits meet each other, and modules, through their paths.
PAIRS = frozenset(
    [frozenset((role, other)) for role, others in _PAIRED.items() for other in others.split()]
    + [
        frozenset((remark, other))
        for remark in _REMARKS
        for other in ("requirement", "decision", "module", "config", "incident", *_REMARKS)
        if other != remark
    ]
    + [frozenset(("commit", remark)) for remark in _REMARKS if remark != "architecture remark"]
)

#: Candidates for each note in each role, by vector and again by words.
CANDIDATES = 10
#: A role this small is read whole: that is quicker than searching it, and exact.
_SMALL = 24
#: How many of a note's candidates in one role are good enough to need their own rivals looked up.
_CONTENDERS = 4
_FAINT = 0.3
#: Notes compared at once. It bounds the similarity matrices to a few tens of megabytes.
_MOST_NOTES = 3_000


@dataclass(slots=True)
class Neighbourhood:
    batch: set[str]
    sizes: dict[str, int]
    """How many notes of each role the project has."""
    members: dict[str, dict[str, Profile]] = field(default_factory=lambda: defaultdict(dict))
    whole: set[str] = field(default_factory=set)
    searched: set[tuple[str, str]] = field(default_factory=set)
    contested: set[tuple[str, str]] | None = None
    """Where all other notes have been judged already, their links stand for their pairs. Only a
    note that the batch contends for can then lose a link, to a note of the contender's role."""

    @property
    def is_everything(self) -> bool:
        """In a small project every pair is judged afresh, so the order of arrival is forgotten."""
        return max(self.sizes.values()) <= _SMALL

    def knows(self, id: str, role: str) -> bool:
        """Whether the note's best candidates in a role are all here."""
        return role in self.whole or (id, role) in self.searched

    def is_open(self, a: Profile, b: Profile) -> bool:
        """Whether a link between two older notes can be judged again, and might change."""
        sides = (a.note.id, b.role), (b.note.id, a.role)
        known = all(self.knows(*side) for side in sides)
        return known and (self.contested is None or not self.contested.isdisjoint(sides))

    def add(self, profiles: Iterable[Profile]) -> None:
        for profile in profiles:
            self.members[profile.role][profile.note.id] = profile


class Scout:
    """Gathers neighbourhoods. Within one bulk run it does not repeat a search."""

    def __init__(self, *, settled: bool = False) -> None:
        """If `settled`, no notes but those of a batch are waiting to be judged."""
        self._settled = settled
        self.profiles = partial(profiles_of, own=None if settled else for_a_bulk_run())
        self._found: dict[tuple[str, int, str], list[str]] = {}

    def slices(self, view: View, batch: Sequence[Note]) -> list[Neighbourhood]:
        counts = view.word_counts(
            kind_term(kind) for where in ROLES.values() for kind in where.kinds
        )
        sizes = {
            role: sum(counts.of(kind_term(kind), where.domain) for kind in where.kinds)
            for role, where in ROLES.items()
        }
        by_role: dict[str, list[Profile]] = defaultdict(list)
        for profile in self.profiles(view, [note.id for note in batch]).values():
            by_role[profile.role].append(profile)
        everyone = [profile for group in by_role.values() for profile in group]
        if sum(sizes.values()) <= _MOST_NOTES:
            return [self._gather(view, everyone, sizes)] if everyone else []
        found = []
        for role, group in by_role.items():
            others = [sizes[other] for other in partners(role, sizes)]
            step = len(group)
            while step > 1 and sum(min(n, 2 * CANDIDATES * step) for n in others) > _MOST_NOTES:
                step = (step + 1) // 2
            found += [
                self._gather(view, group[i : i + step], sizes) for i in range(0, len(group), step)
            ]
        return found

    def _gather(self, view: View, batch: list[Profile], sizes: dict[str, int]) -> Neighbourhood:
        hood = Neighbourhood({profile.note.id for profile in batch}, sizes)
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
        rivals: dict[str, list[Profile]] = defaultdict(list)
        for role in {profile.role for profile in batch} - (set() if self._settled else hood.whole):
            own = [profile for profile in batch if profile.role == role]
            groups = [list(hood.members[other].values()) for other in partners(role, sizes)]
            rivals[role] += _contenders(own, groups)
        self._seek(view, hood, rivals)
        if self._settled:
            hood.contested = {(p.note.id, role) for role, group in rivals.items() for p in group}
        return hood

    def _seek(self, view: View, hood: Neighbourhood, seekers: dict[str, list[Profile]]) -> None:
        ids: list[str] = []
        for role, group in seekers.items():
            group = [profile for profile in group if not hood.knows(profile.note.id, role)]
            if not group:
                continue
            if hood.sizes[role] <= min(_MOST_NOTES, max(_SMALL, CANDIDATES * len(group))):
                ids += view.store.newest(view.scope, ROLES[role], 2 * _MOST_NOTES)
                hood.whole.add(role)
            else:
                ids += self._search(view, role, group)
                hood.searched |= {(profile.note.id, role) for profile in group}
        hood.add(self.profiles(view, ids).values())

    def _search(self, view: View, role: str, group: list[Profile]) -> list[str]:
        keyed = {(profile.note.id, profile.note.version, role): profile for profile in group}
        if new := {key: profile for key, profile in keyed.items() if key not in self._found}:
            where, store = ROLES[role], view.store
            by_words = store.matching(
                view.scope, where, [p.sought for p in new.values()], CANDIDATES
            )
            self._found |= dict(zip(new, by_words, strict=True))
            if vectors := {key: p.vector for key, p in new.items() if p.vector is not None}:
                nearest = store.nearest(
                    view.scope, where, np.stack(list(vectors.values())), CANDIDATES
                )
                for key, found in zip(vectors, nearest, strict=True):
                    self._found[key] += found
        return [id for key in keyed for id in self._found[key]]


def partners(role: str, sizes: dict[str, int]) -> list[str]:
    return [other for other, size in sizes.items() if size and frozenset((role, other)) in PAIRS]


def _contenders(batch: list[Profile], groups: list[list[Profile]]) -> list[Profile]:
    """The best few of each group of candidates, for each note."""
    if not (everyone := [profile for group in groups for profile in group]):
        return []
    blend, found, start = compare(batch, everyone).blend, [], 0
    for group in groups:
        scores = blend[:, start : start + len(group)]
        top = np.argsort(-scores, axis=1, kind="stable")[:, :_CONTENDERS]
        good = scores[np.arange(len(batch))[:, None], top] >= _FAINT
        found += [group[index] for index in sorted(set(top[good].tolist()))]
        start += len(group)
    return found
