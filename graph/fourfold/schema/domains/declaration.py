"""What a domain declares. One shared implementation reads these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from fourfold.model.kinds import KINDS
from fourfold.model.records import Version
from fourfold.model.vocabulary import ASIDE_KINDS, DomainName

#: The kinds that every domain accepts, such as facts and conventions.
GENERAL_KINDS = KINDS.names(lambda kind: kind.domain is None and kind.name not in ASIDE_KINDS)

#: Tags for notes that say nothing about why: they rank low, and only a reference links them.
MUTED_TAGS = frozenset({"trivial", "bot", "bare-merge"})


@dataclass(frozen=True, slots=True)
class Attribute:
    meaning: str
    holds: Literal["texts", "any"] = "any"


@dataclass(frozen=True, slots=True)
class Construction:
    """What a domain reads out of a new version, with no model."""

    tags: tuple[str, ...]
    context: str


@dataclass(frozen=True, slots=True)
class Trigger:
    """The one way in which notes of some kinds may revise notes of others."""

    name: str
    evidence: str
    """The kind of the later note. The kinds that it revises name it in their `revised_by`."""
    label: str
    """Opens the line that the note's context gains."""
    caveat: bool = False
    unless_tagged: frozenset[str] = MUTED_TAGS


@dataclass(frozen=True, slots=True)
class Ranking:
    """What a domain's search favours. Each figure is a share of a note's relevance."""

    recency: float = 0
    half_life_days: float = 1
    paths: float = 0
    """For a note whose paths the query names."""
    rationale: float = 0
    """For a passage that gives reasons."""
    hops: float = 0
    """What a note inherits from a better one that it is linked to, up to two links away."""
    same_episode: float = 0
    """For being close in time to the best match, or of its service."""


@dataclass(frozen=True)
class Domain:
    name: DomainName
    holds: str
    default_kind: str
    attributes: Mapping[str, Attribute]
    construct: Callable[[str, Version], Construction]
    """Takes the kind and the version."""
    triggers: tuple[Trigger, ...]
    ranking: Ranking

    @cached_property
    def own_kinds(self) -> tuple[str, ...]:
        return KINDS.names(lambda kind: kind.domain == self.name)

    @cached_property
    def kinds(self) -> tuple[str, ...]:
        return self.own_kinds + GENERAL_KINDS
