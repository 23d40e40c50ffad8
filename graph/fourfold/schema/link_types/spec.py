"""`LinkSpec`: everything that the library needs to know about one type of link."""

from dataclasses import dataclass

from fourfold.model.vocabulary import Layer, LinkType


@dataclass(frozen=True, slots=True)
class LinkSpec:
    """One type of link. Only its name, layer and two labels are required."""

    name: LinkType
    layer: Layer
    label: str
    """How the link reads from its source: "implements"."""
    inverse_label: str
    """How the link reads from its target: "implemented by"."""

    sources: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    """With `sources`, the kinds that the judges may join with it. A person may join any two."""
    is_default: bool = True
    """A link between those kinds gets this type unless something gives it another."""
    by_rule_only: bool = False
    """The local judge makes it by a rule, never from similarity, so no threshold applies to it."""

    traversal_weight: float = 1
    """Multiplies the score that a traversal passes over the link."""
    sibling_weight: float = 1
    """Multiplies it again when both ends are files, and notes of the same kind."""
    review_weight: float = 1
    """Multiplies the importance of a proposed link in the review queue."""
    leads_to_reasons: bool = True
    """`check` follows it from changed code to decisions and requirements."""

    def joins(self, source_kind: str, target_kind: str) -> bool:
        """Return whether the type is declared for a link from one kind to another."""
        return source_kind in self.sources and target_kind in self.targets
