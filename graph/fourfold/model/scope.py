"""The scope of a read: which project, viewer, date and domains it may see."""

from dataclasses import dataclass
from datetime import datetime

from fourfold.model.vocabulary import DOMAIN_NAMES, DomainName


@dataclass(frozen=True, slots=True)
class Scope:
    project: str
    viewer: str | None = None
    """The reader, who sees their own private notes as well as all shared ones."""
    as_of: datetime | None = None
    """If set, only what had taken effect by then is seen."""
    domains: tuple[DomainName, ...] = DOMAIN_NAMES
    subjects: tuple[str, ...] = ()
    """If any are given, only notes about one of these are seen. The view applies this, not the
    store."""
    recall: bool = False
    """If True, only notes that a search may return are seen: see `Note.recalled`."""

    @property
    def partial(self) -> bool:
        """Whether some shared notes are hidden, and with them any text that quotes them."""
        every = self.domains == DOMAIN_NAMES or len(set(self.domains)) == len(DOMAIN_NAMES)
        return bool(self.subjects) or not every

    def admits(self, owner: str | None) -> bool:
        """Return whether the viewer may see a note with this owner."""
        return owner is None or owner == self.viewer

    def covers(self, since: datetime, until: datetime | None = None) -> bool:
        """Return whether something that held between two times is in effect in this scope."""
        if self.as_of is None:
            return until is None
        return since <= self.as_of and (until is None or self.as_of < until)
