"""The notes that a batch is compared with: its candidates, and those candidates' other suitors."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations

from fourfold.linking.profiles import Profile
from fourfold.model.kinds import KINDS
from fourfold.model.kinds.spec import REMARK_ROLES
from fourfold.schema.domains import DOMAINS
from fourfold.stores.interface import Filter


def _role_filters() -> dict[str, Filter]:
    """Return, for each role, the filter that selects its notes."""
    roles: dict[str, Filter] = {}
    for domain in DOMAINS.values():
        for kind in domain.kinds:
            role = KINDS[kind].role_in(domain.name)
            known = roles.get(role, Filter(domain.name))
            if known.domain != domain.name:
                raise ValueError(f"{kind} cannot have the role {role}, which is in {known.domain}")
            roles[role] = Filter(domain.name, (*known.kinds, kind))
    return roles


def _role_pairs() -> frozenset[frozenset[str]]:
    """Return the pairs of roles that similarity may link."""
    pairs = set(map(frozenset, combinations(REMARK_ROLES, 2)))
    for role, where in ROLES.items():
        for kind in where.kinds:
            if unknown := set(KINDS[kind].pairs_with) - ROLES.keys():
                raise ValueError(f"{kind} pairs with {min(unknown)}: use {', '.join(ROLES)}")
            pairs |= {frozenset((role, other)) for other in KINDS[kind].pairs_with}
    return frozenset(pairs)


ROLES = _role_filters()
PAIRS = _role_pairs()

#: Candidates for each note in each role, by vector and again by words.
CANDIDATES = 10
#: A role this small is read whole: that is quicker than searching it, and exact.
SMALL = 24


@dataclass(slots=True)
class Neighbourhood:
    batch: set[str]
    sizes: dict[str, int]
    """How many notes of each role the project has."""
    settled: bool
    """No notes but those of the batch are waiting to be judged."""
    members: dict[str, dict[str, Profile]] = field(default_factory=lambda: defaultdict(dict))
    whole: set[str] = field(default_factory=set)
    searched: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By role, the notes that have looked for their candidates in it."""
    contested: set[tuple[str, str]] | None = None
    """Unless None, the other notes' links stand for their pairs. Only a note that the batch
    contends for can then lose a link, to a note of the contender's role."""

    @property
    def is_everything(self) -> bool:
        """In a small project every pair is judged afresh, so the order of arrival is forgotten."""
        return max(self.sizes.values()) <= SMALL

    def knows(self, id: str, role: str) -> bool:
        """Whether the note's best candidates in a role are all here."""
        return role in self.whole or id in self.searched[role]

    def is_open(self, a: Profile, b: Profile) -> bool:
        """Whether a link between two older notes can be judged again, and might change."""
        sides = (a.note.id, b.role), (b.note.id, a.role)
        known = all(self.knows(*side) for side in sides)
        return known and (self.contested is None or not self.contested.isdisjoint(sides))

    def add(self, profiles: Iterable[Profile]) -> None:
        for profile in profiles:
            self.members[profile.role][profile.note.id] = profile


def partners(role: str, sizes: dict[str, int]) -> list[str]:
    return [other for other, size in sizes.items() if size and frozenset((role, other)) in PAIRS]
