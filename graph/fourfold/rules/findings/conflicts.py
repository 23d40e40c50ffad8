"""A requirement against what is known to be impossible or forbidden."""

from dataclasses import dataclass

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.kinds import KINDS
from fourfold.model.records import Note
from fourfold.rules.findings.detector import Cause
from fourfold.rules.findings.limits import Clash, clash, lifts
from fourfold.schema.link_reasons import prose
from fourfold.schema.triggers import counts
from fourfold.text.quantities import Quantity, quantities

LIMITING_KINDS = KINDS.names(lambda kind: kind.can_be_limit)
_LIFTING_KINDS = KINDS.names(lambda kind: kind.can_lift_limit)
_INFRASTRUCTURE_LIMITS = KINDS.names(
    lambda kind: kind.can_be_limit and kind.domain == "infrastructure"
)
#: A clash is itself a sign that two notes are about one thing, so a doubtful link will do: a
#: faint one when the figures have a telling unit, a fair one when they do not.
_ENOUGH = {True: 0.15, False: 0.3}
#: A link from a requirement to a decision, and on to its incident, is a little less sure.
_SECOND_HOP = 0.9


@dataclass(frozen=True, slots=True)
class ConflictCandidate:
    """A note that may limit a requirement."""

    note: Note
    confidence: float
    accepted: bool


def conflict_candidates(space: UnitOfWork, requirement: Note) -> list[ConflictCandidate]:
    """What the requirement is linked to, and the incidents and settings of those decisions."""
    found: list[ConflictCandidate] = []
    for link, note in space.neighbours(requirement.id, *LIMITING_KINDS):
        if link.type == "conflicts_with" and link.origin == "local":
            continue
        found.append(ConflictCandidate(note, link.confidence, link.state == "accepted"))
        if note.kind == "decision" and note.current:
            found += [
                ConflictCandidate(further, link.confidence * _SECOND_HOP, link.state == "accepted")
                for hop, further in space.neighbours(note.id, *_INFRASTRUCTURE_LIMITS)
                if hop.state == "accepted" and hop.type in ("affects", "requires")
            ]
    best: dict[str, ConflictCandidate] = {}
    for lead in sorted(found, key=lambda lead: (not lead.accepted, -lead.confidence, lead.note.id)):
        note = lead.note
        refused = any(link.state == "rejected" for link in space.between(requirement.id, note.id))
        if counts(note) and note.current and _in_production(note) and not refused:
            best.setdefault(note.id, lead)
    return [lead for lead in best.values() if not _outlived(space, lead.note)]


def conflict(space: UnitOfWork, requirement: Note) -> Cause | None:
    """What a judge above the local one has ruled, else what the figures and the wording show."""
    asked = quantities(prose(requirement))
    ruled = [
        (note, f"{requirement.name} conflicts with {note.name}: {link.reason}")
        for link, note in space.neighbours(requirement.id, *LIMITING_KINDS)
        if (link.type, link.state) == ("conflicts_with", "accepted")
        and link.origin != "local"
        and note.current
        and counts(note)
        and not _outlived(space, note)
        and not (link.origin == "llm" and any(_lifted(space, requirement, note, q) for q in asked))
    ]
    found = ruled + [
        (lead.note, _sentence(seen, lead.note))
        for lead in conflict_candidates(space, requirement)
        if (seen := _clash(space, requirement, lead))
    ]
    if not found:
        return None
    against = {note.id: note for note, _ in found}
    for note, _ in found:
        against |= {
            decision.id: decision for decision in _affected(space, note) if decision.current
        }
    return Cause(tuple(against.values()), found[0][1])


def _sentence(seen: Clash, note: Note) -> str:
    is_title = seen.limit.strip("…")[:40] in note.title
    speaker = f"the {note.kind} of {note.at:%Y-%m-%d}" if is_title else note.name
    return f"The requirement asks “{seen.demand}”, but {speaker} says “{seen.limit}”"


def _clash(space: UnitOfWork, requirement: Note, lead: ConflictCandidate) -> Clash | None:
    note = lead.note
    seen = clash(prose(requirement), prose(note), incident=note.kind == "incident")
    if seen is None or not (lead.accepted or lead.confidence >= _ENOUGH[seen.firm]):
        return None
    return None if seen.asked and _lifted(space, requirement, note, seen.asked) else seen


def _lifted(space: UnitOfWork, requirement: Note, limit: Note, asked: Quantity) -> bool:
    """Whether something later than the limit states a capacity that meets the demand."""
    return any(
        link.state == "accepted" and counts(other) and other.current and lifts(prose(other), asked)
        for end in (requirement, limit)
        for link, other in space.neighbours(end.id, *_LIFTING_KINDS)
        if other.at > limit.at and other.status != "proposed" and _in_production(other)
    )


def _in_production(note: Note) -> bool:
    return {"minor", "non-production"}.isdisjoint(note.tags)


def _affected(space: UnitOfWork, incident: Note) -> list[Note]:
    if incident.kind != "incident":
        return []
    return [
        decision
        for link, decision in space.neighbours(incident.id, "decision")
        if (link.type, link.state) == ("affects", "accepted") and counts(decision)
    ]


def _outlived(space: UnitOfWork, note: Note) -> bool:
    """An incident in a design that has since been replaced limits nothing now."""
    affected = _affected(space, note)
    return bool(affected) and all(decision.status == "superseded" for decision in affected)
