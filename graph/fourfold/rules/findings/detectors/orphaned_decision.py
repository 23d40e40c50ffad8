"""Detects a decision whose requirements have all been dropped."""

from collections.abc import Iterator

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.records import Note
from fourfold.rules.findings.detector import Cause, Changes, Detector
from fourfold.schema.triggers import is_valid_evidence

#: A requirement whose link is this much less confident than the best one only resembles the
#: decision, and is not why it was taken.
_MERELY_ALIKE = 0.35
#: A warning does not rest on a link that is hardly likelier than not.
_LEAST_CONFIDENCE = 0.65


def _find_cause(work: UnitOfWork, decision: Note) -> Cause | None:
    linked = [
        (link.confidence, note)
        for link, note in work.neighbours(decision.id, "requirement")
        if (link.type, link.state) == ("decided_by", "accepted") and is_valid_evidence(note)
    ]
    surest = max((confidence for confidence, _ in linked), default=0)
    requirements = [note for confidence, note in linked if confidence >= surest - _MERELY_ALIKE]
    # A superseded requirement does not count as dropped, since its successor replaces it.
    if surest < _LEAST_CONFIDENCE or any(
        note.current or note.status == "superseded" for note in requirements
    ):
        return None
    dropped = [
        r.at for note in requirements for r in work.revisions(note.id) if r.status and not r.undone
    ]
    names = ", ".join(note.name for note in requirements)
    sentence = f"Every requirement behind {decision.name} has been dropped: {names}."
    return Cause(
        tuple(requirements), sentence, max([*dropped, *(note.changed for note in requirements)])
    )


def _affected_notes(work: UnitOfWork, changes: Changes) -> Iterator[str]:
    for note in changes.edited:
        if note.kind == "requirement":
            yield from (decision.id for _, decision in work.neighbours(note.id, "decision"))


ORPHANED_DECISION = Detector(
    "orphaned_decision",
    "Every requirement behind a decision has been dropped",
    kinds=("decision",),
    find_cause=_find_cause,
    affected_notes=_affected_notes,
    review_weight=3,
    type_in_id=False,
)
