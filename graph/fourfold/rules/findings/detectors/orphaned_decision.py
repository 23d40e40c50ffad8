"""Detects a decision whose requirements have all been dropped."""

from collections.abc import Iterator

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.records import Note
from fourfold.rules.findings.detector import Cause, Changes, Detector
from fourfold.schema.triggers import counts

#: A requirement whose link is this much less sure than another's resembles the decision, but is
#: not why it was taken.
_MERELY_ALIKE = 0.35


def _find_cause(space: UnitOfWork, decision: Note) -> Cause | None:
    asked = [
        (link.confidence, note)
        for link, note in space.neighbours(decision.id, "requirement")
        if (link.type, link.state) == ("decided_by", "accepted") and counts(note)
    ]
    surest = max((confidence for confidence, _ in asked), default=0)
    behind = [note for confidence, note in asked if confidence >= surest - _MERELY_ALIKE]
    # A superseded requirement lives on in its successor.
    if not behind or any(note.current or note.status == "superseded" for note in behind):
        return None
    dropped = [
        r.at for note in behind for r in space.revisions(note.id) if r.status and not r.undone
    ]
    names = ", ".join(note.name for note in behind)
    sentence = f"Every requirement behind {decision.name} has been dropped: {names}."
    return Cause(tuple(behind), sentence, max([*dropped, *(note.changed for note in behind)]))


def _affected_notes(space: UnitOfWork, changes: Changes) -> Iterator[str]:
    for note in changes.edited:
        if note.kind == "requirement":
            yield from (decision.id for _, decision in space.neighbours(note.id, "decision"))


ORPHANED_DECISION = Detector(
    "orphaned_decision",
    "Every requirement behind a decision has been dropped",
    kinds=("decision",),
    find_cause=_find_cause,
    affected_notes=_affected_notes,
    review_weight=3,
    type_in_id=False,
)
