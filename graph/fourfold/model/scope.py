"""What one read may see."""

from dataclasses import dataclass
from datetime import datetime

from fourfold.model.vocabulary import DOMAIN_NAMES, DomainName


@dataclass(frozen=True, slots=True)
class Scope:
    project: str
    viewer: str | None = None
    """Sees their own private notes, besides everything that is shared."""
    as_of: datetime | None = None
    """Only what had taken effect by then. None is the latest of everything."""
    domains: tuple[DomainName, ...] = DOMAIN_NAMES
    subjects: tuple[str, ...] = ()
    """If any are given, only notes about one of these. Stores do not know them; the view does."""
    recall: bool = False
    """Only what may come up unasked: see `Note.recalled`."""

    @property
    def partial(self) -> bool:
        """Some shared notes are hidden, and so is whatever quotes them."""
        every = self.domains == DOMAIN_NAMES or len(set(self.domains)) == len(DOMAIN_NAMES)
        return bool(self.subjects) or not every

    def admits(self, owner: str | None) -> bool:
        return owner is None or owner == self.viewer

    def covers(self, since: datetime, until: datetime | None = None) -> bool:
        if self.as_of is None:
            return until is None
        return since <= self.as_of and (until is None or self.as_of < until)
