"""The permissions of a restricted caller, such as the holder of a token."""

from dataclasses import dataclass

from fourfold.model.vocabulary import DOMAIN_NAMES, DomainName


@dataclass(frozen=True, slots=True)
class Access:
    read_only: bool = False
    domains: tuple[DomainName, ...] = DOMAIN_NAMES
    subjects: tuple[str, ...] = ()
    """Ids of subjects. If any are given, only notes about one of them are seen."""
