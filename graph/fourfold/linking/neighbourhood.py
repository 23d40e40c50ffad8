"""The notes that a batch is compared with: its candidates, and their competing matches."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations

from fourfold.linking.profiles import Profile
from fourfold.model.kinds import KINDS
from fourfold.model.kinds.spec import REMARK_ROLES
from fourfold.schema.domains import DOMAINS
from fourfold.stores.records import Filter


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

#: The number of candidates for each note in each role, by vector and again by words.
CANDIDATES = 10
#: A role this small is read whole: that is quicker than searching it, and exact.
SMALL_ROLE = 24


@dataclass(slots=True)
class Neighbourhood:
    """The profiles that one batch is judged among, and which searches have been run for them."""

    batch: set[str]
    sizes: dict[str, int]
    """How many notes of each role the project has."""
    settled: bool
    """True if no notes other than the batch's are waiting to be judged."""
    members: dict[str, dict[str, Profile]] = field(default_factory=lambda: defaultdict(dict))
    whole: set[str] = field(default_factory=set)
    """The roles whose notes are all here."""
    searched: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By role, the notes that have looked for their candidates in it."""
    contested: set[tuple[str, str]] | None = None
    """If set, older notes keep their links without being judged again. The exceptions are listed
    here: each is a likely target of the batch, and the role in which it may lose a link."""

    @property
    def is_everything(self) -> bool:
        """Whether the project is so small that every pair is judged again, whatever its arrival."""
        return max(self.sizes.values()) <= SMALL_ROLE

    def has_candidates(self, id: str, role: str) -> bool:
        """Whether the note's best candidates in a role are all here."""
        return role in self.whole or id in self.searched[role]

    def may_change(self, a: Profile, b: Profile) -> bool:
        """Whether a link between two older notes can be judged again, and might change."""
        sides = (a.note.id, b.role), (b.note.id, a.role)
        known = all(self.has_candidates(*side) for side in sides)
        return known and (self.contested is None or not self.contested.isdisjoint(sides))

    def add(self, profiles: Iterable[Profile]) -> None:
        for profile in profiles:
            self.members[profile.role][profile.note.id] = profile


def paired_roles(role: str, sizes: dict[str, int]) -> list[str]:
    """Return the roles, among those that have notes, that similarity may link to this one."""
    return [other for other, size in sizes.items() if size and frozenset((role, other)) in PAIRS]
