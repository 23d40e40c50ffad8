"""Works out what the model may decide about two notes, before the call and again after it."""

from dataclasses import dataclass

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.kinds import KINDS
from fourfold.model.records import Link, Note
from fourfold.model.visibility import is_comment
from fourfold.model.vocabulary import AUTHORITY, LinkType
from fourfold.rules.revisions import revision_id
from fourfold.schema.domains.declaration import MUTED_TAGS
from fourfold.schema.link_building import default_link_ends
from fourfold.schema.link_types import LINKS
from fourfold.schema.triggers import is_valid_evidence, trigger_for

Ends = tuple[Note, Note]


@dataclass(frozen=True, slots=True)
class PairQuestion:
    first: Note
    second: Note
    types: dict[LinkType, Ends]
    """Each possible type, with its source and target. Empty if the model may not change the link.
    """
    conflict: Ends | None
    """The requirement and its possible limit."""
    revision: Ends | None
    """The note that the trigger table lets change, and its evidence."""

    @property
    def ids(self) -> frozenset[str]:
        return frozenset((self.first.id, self.second.id))


def may_be_sent(note: Note) -> bool:
    """Say whether a note may go to the model.

    Private and opted-out notes never do. Trivial, retired and archived ones are not worth a call,
    and neither is each comment of a ticket.
    """
    return may_be_read(note) and not is_comment(note)


def may_be_read(note: Note) -> bool:
    """Say whether the model may see a note, if only as a part of a discussion."""
    wanted = note.listed and MUTED_TAGS.isdisjoint(note.tags)
    return wanted and not note.private and note.attributes.get("llm") is not False


def question_about(work: UnitOfWork, first: Note, second: Note) -> PairQuestion | None:
    """Return what the model may decide about two notes, or None if there is nothing."""
    if first.id == second.id or not (may_be_sent(first) and may_be_sent(second)):
        return None
    known = work.between(first.id, second.id)
    firm = [link for link in known if AUTHORITY[link.origin] > AUTHORITY["llm"]]
    if any(link.state == "rejected" for link in firm):
        return None
    either_way = (first, second), (second, first)
    types = {} if firm else _types(first, second, known)
    opposed = any(link.type == "conflicts_with" for link in firm)
    conflict = next((e for e in either_way if not opposed and _may_conflict(work, *e)), None)
    revision = next((e for e in either_way if _may_revise(work, *e)), None)
    if types or conflict or revision:
        return PairQuestion(first, second, types, conflict, revision)
    return None


def _types(a: Note, b: Note, known: list[Link]) -> dict[LinkType, Ends]:
    later, earlier = sorted((a, b), key=lambda note: (note.at, note.id), reverse=True)
    source, target, usual = default_link_ends(a, b)
    types: dict[LinkType, Ends] = {usual: (source, target)}
    for one, other in ((a, b), (b, a)):
        if LINKS["caused_by"].joins(one.kind, other.kind) and other.at <= one.at:
            types["caused_by"] = one, other
        if LINKS["supports"].joins(one.kind, other.kind):
            types["supports"] = one, other
    if LINKS["supersedes"].joins(later.kind, earlier.kind) and earlier.at < later.at:
        types["supersedes"] = later, earlier
    types.setdefault("relates_to", (later, earlier))
    return types | {
        link.type: (a, b) if link.source == a.id else (b, a)
        for link in known
        if link.type != "conflicts_with"
    }


def _may_conflict(work: UnitOfWork, requirement: Note, limit: Note) -> bool:
    if requirement.kind != "requirement" or not KINDS[limit.kind].can_be_limit:
        return False
    if "minor" in limit.tags or not all(
        n.current and is_valid_evidence(n) for n in (requirement, limit)
    ):
        return False
    return not any(
        finding.note == requirement.id and limit.id in finding.against and finding.origin != "local"
        for finding in work.findings([requirement.id])
    )


def _may_revise(work: UnitOfWork, note: Note, evidence: Note) -> bool:
    simultaneous = note.at == evidence.at and note.kind == evidence.kind
    if simultaneous or not trigger_for(note, evidence):
        return False
    if evidence.kind == "incident" and note.domain == "code":
        return False  # Only a stated cause puts a caveat on code.
    # A line that says why a note was retired is not for rewording.
    id = revision_id(note.id, evidence.id)
    return not any(r.id == id and (r.undone or r.status) for r in work.revisions(note.id))
