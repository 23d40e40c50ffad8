"""`KindSpec`: everything that the library needs to know about one kind of note."""

from collections.abc import Callable
from dataclasses import dataclass

from fourfold.model.vocabulary import DOMAIN_NAMES, DomainName, Status

#: The linking roles of the general kinds, such as facts and conventions. Each domain has one.
REMARK_ROLES = tuple(f"{domain} remark" for domain in DOMAIN_NAMES)


@dataclass(frozen=True, slots=True)
class KindSpec:
    """One kind of note. Only its name and domain are required."""

    name: str
    domain: DomainName | None
    """None for a kind that every domain accepts."""

    # What it is.
    is_event: bool = False
    """It happens at one time, so the same words at another time make a new note."""
    is_code: bool = False
    """It is source code or a change to it. Such notes are many, and full of identifiers."""
    is_reason: bool = False
    """It says why things are as they are. `check` follows links from code to such notes."""
    is_document: bool = False
    """It may be a file in a repository. A commit that changes the file is linked to it."""
    is_guidance: bool = False
    """It says how to work. A context pack includes it when it fits the task or its files."""
    is_rule: bool = False
    """`check` lists it when a change touches the files that it concerns."""
    is_timeless: bool = False
    """It can answer a question about any period, whatever its own date."""
    is_edited_in_place: bool = False
    """Its source may rewrite it, even though it is neither a file nor a ticket."""
    in_force_status: Status = "active"
    """The status of a note of this kind while it holds. `as_of` shows it for an earlier date."""
    fades: bool = False
    """Unless the settings say otherwise, a captured note of this kind fades when not used."""

    # Linking and revisions.
    role: str = ""
    """Notes compete for links with others of the same role. By default it is the kind's name."""
    pairs_with: tuple[str, ...] = ()
    """The roles that similarity may link it to. Only one side of a pair has to name the other.

    A role is a kind's name, except that reviews and test results are "check", and general kinds
    are "<domain> remark"."""
    compares_figures: bool = False
    """Figures in comparable units are evidence of a link between two such notes."""
    bundles_unrelated: bool = False
    """It groups unrelated notes, so two notes are not related just because both link to it."""
    revised_by: tuple[str, ...] = ()
    """The kinds of linked, later notes that may revise it. Its domain has a `Trigger` for each."""

    # Conflicts.
    can_be_limit: bool = False
    """It may state a limit or a prohibition that a requirement conflicts with."""
    can_lift_limit: bool = False
    """It may state a new capacity, which ends a conflict with an earlier limit."""

    # Retrieval. The built-in kinds' weights for traversals were chosen on the tuning questions.
    match_weight: float = 1
    """Multiplies its score when it matches a question."""
    arrival_weight: float = 0.7
    """The share of a neighbour's score that reaches it over a link."""
    repeat_weight: float = 1
    """Multiplies its score once for each note of this kind that is already in the answer."""
    review_weight: float = 0.4
    """How important a proposed link to it is in the review queue, from 0 to 1."""
    pack_rank: int = 110
    """If it is guidance, lower ranks come first in a pack. Findings have 50, other notes 60."""
    always_at_start: bool = False
    """If it is guidance, the pack at a session's start has it even when it is about some files."""
    on_timeline: bool = False
    """The web page's timeline shows it."""
    question_words: str = ""
    """A regular expression for the words of a question that asks for this kind."""
    event_words: str = ""
    """A regular expression for what a question calls it, as in "the last deploy"."""

    def role_in(self, domain: DomainName) -> str:
        """Return the linking role of a note of this kind in a domain."""
        return self.role or (self.name if self.domain else f"{domain} remark")


class KindTable(dict[str, KindSpec]):
    """The declared kinds by name."""

    def __missing__(self, name: str) -> KindSpec:
        """Give the defaults for an undeclared kind, such as one that a newer release stored."""
        return KindSpec(name, None)

    def names(self, has_trait: Callable[[KindSpec], object]) -> tuple[str, ...]:
        """Return the names of the kinds that have a trait, in the order of their declaration."""
        return tuple(name for name, kind in self.items() if has_trait(kind))
