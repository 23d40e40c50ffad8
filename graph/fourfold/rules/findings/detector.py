"""`Detector`: everything that the library needs to know about one type of finding."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.records import Link, Note
from fourfold.model.vocabulary import FindingType


@dataclass(frozen=True, slots=True)
class Cause:
    """Why a note deserves a finding."""

    against: tuple[Note, ...]
    """The evidence, strongest first. There must be at least one note."""
    sentence: str
    """What users read."""
    since: datetime | None = None
    """When the problem began, if that is later than all of the notes."""


@dataclass(frozen=True, slots=True)
class Changes:
    """What one write has changed."""

    judged: Sequence[Note]
    """The notes that were just added or edited, or that somebody gave a verdict on."""
    edited: Sequence[Note]
    """Those, and the notes that gained or lost a revision."""
    relinked: Sequence[Note]
    """Other notes that gained or lost a link. Of a link between code and another note, only the
    code end is listed."""
    links: Sequence[Link]
    """The links that were added, changed or removed."""


@dataclass(frozen=True, slots=True)
class Detector:
    """One type of finding. The library raises it while a cause exists, and resolves it after."""

    type: FindingType
    """Users see this as the finding's label, with spaces for underscores."""
    description: str
    """One line that says what any finding of this type means."""
    kinds: tuple[str, ...]
    """The kinds of note that it is raised on."""
    find_cause: Callable[[UnitOfWork, Note], Cause | None]
    """Returns the cause for one current note of those kinds, or None if all is well. It reads
    with `UnitOfWork.note`, `neighbours`, `links_at` and `revisions`, and writes nothing."""
    affected_notes: Callable[[UnitOfWork, Changes], Iterable[str]] = lambda work, changes: ()
    """Returns the ids of other notes to check again after a write. The edited and relinked notes
    are always checked, and so is any note with a finding against one of them."""

    review_weight: float = 2
    """Its importance in the review queue. No proposed link has more than 1.5."""
    is_urgent: bool = False
    """If True, it is shown when a session starts, and with an answer that begins at its
    evidence."""
    links_to_evidence: bool = False
    """The note gets a `conflicts_with` link to its evidence, so that a traversal reaches that."""
    against_successors: bool = False
    """Its evidence is the decision that replaces the one that the note follows. `check` then takes
    a diff that cites the new decision as the fix, and does not fail it."""
    type_in_id: bool = True
    """The type is hashed into a finding's id, so that one note can have several findings. It is
    False only for the types whose stored ids were made without it."""
