"""`Domain`: what each of the four domains declares for the shared code to read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from fourfold.model.kinds import KINDS
from fourfold.model.records import Version
from fourfold.model.vocabulary import ASIDE_KINDS, DomainName

#: The kinds that every domain accepts, such as facts and conventions.
GENERAL_KINDS = KINDS.names(lambda kind: kind.domain is None and kind.name not in ASIDE_KINDS)

#: The tag of a deploy that was read from git, and has no words of its own.
BARE_DEPLOY = "bare-deploy"
#: Tags of notes that explain nothing. They rank low, and only an explicit reference links them.
MUTED_TAGS = frozenset({"trivial", "bot", "bare-merge", BARE_DEPLOY})


@dataclass(frozen=True, slots=True)
class Attribute:
    meaning: str
    holds: Literal["texts", "any"] = "any"


@dataclass(frozen=True, slots=True)
class Construction:
    """The tags and context that a domain derives from a new version by rules, without a model."""

    tags: tuple[str, ...]
    context: str


@dataclass(frozen=True, slots=True)
class Trigger:
    """Allows a later, linked note of one kind to revise notes of this domain."""

    name: str
    evidence: str
    """The kind of the later note. The kinds that it revises name it in their `revised_by`."""
    label: str
    """The first words of the line that is added to the note's context."""
    caveat: bool = False
    unless_tagged: frozenset[str] = MUTED_TAGS


@dataclass(frozen=True, slots=True)
class Ranking:
    """What a domain's search favours. Each figure is a share of a note's relevance."""

    recency: float = 0
    half_life_days: float = 1
    paths: float = 0
    """The bonus for a note whose paths the query names."""
    rationale: float = 0
    """The bonus for a passage that gives reasons."""
    hops: float = 0
    """The share that a note inherits from a better match, up to two links away."""
    same_episode: float = 0
    """The bonus for being close in time to the best match, or about the same service."""


@dataclass(frozen=True)
class Domain:
    """One domain: its attributes, how it annotates and revises notes, and how it ranks them."""

    name: DomainName
    holds: str
    """What it stores, in the words of its tools' descriptions."""
    default_kind: str
    attributes: Mapping[str, Attribute]
    construct: Callable[[str, Version], Construction]
    """Derives tags and context from a note's kind and version."""
    triggers: tuple[Trigger, ...]
    ranking: Ranking

    @cached_property
    def own_kinds(self) -> tuple[str, ...]:
        return KINDS.names(lambda kind: kind.domain == self.name)

    @cached_property
    def kinds(self) -> tuple[str, ...]:
        return self.own_kinds + GENERAL_KINDS
