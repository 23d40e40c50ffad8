"""The notes that a batch is compared with: its candidates, and those candidates' other suitors."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from fourfold.linking.profiles import Profile, role_of
from fourfold.schema.domains import DOMAINS
from fourfold.stores.interface import Filter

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
