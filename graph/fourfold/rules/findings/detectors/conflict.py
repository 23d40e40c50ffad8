"""Detects a requirement that asks for what is known to be impossible or forbidden."""

from collections.abc import Iterator

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.kinds import KINDS
from fourfold.rules.findings.conflicts import find_conflict
from fourfold.rules.findings.detector import Changes, Detector


def _affected_notes(work: UnitOfWork, changes: Changes) -> Iterator[str]:
    """Yield the requirements near a changed limit, and the decisions that lie between the two."""
    # A decision's own words are its limit, so a change to its links alone affects nothing.
    relinked = (note for note in changes.relinked if note.kind != "decision")
    for limit in (*changes.edited, *relinked):
        if KINDS[limit.kind].can_be_limit:
            yield from (note.id for _, note in work.neighbours(limit.id, "requirement"))
            if limit.domain == "infrastructure":
                for _, decision in work.neighbours(limit.id, "decision"):
                    yield decision.id
                    yield from (note.id for _, note in work.neighbours(decision.id, "requirement"))


CONFLICT = Detector(
    "conflict",
    "A requirement asks for what an incident, a limit or a decision rules out",
    kinds=("requirement",),
    find_cause=find_conflict,
    affected_notes=_affected_notes,
    review_weight=4,
    is_urgent=True,
    links_to_evidence=True,
    type_in_id=False,
)
