"""Detects a commit that implements a decision which is still only a proposal."""

from collections.abc import Iterator

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.records import Note
from fourfold.rules.findings.detector import Cause, Changes, Detector


def _find_cause(work: UnitOfWork, commit: Note) -> Cause | None:
    for link, decision in work.neighbours(commit.id, "decision"):
        if (link.type, link.state, decision.status) == ("implements", "accepted", "proposed"):
            return Cause((decision,), f"{commit.name} implements the proposal {decision.name}.")
    return None


def _affected_notes(work: UnitOfWork, changes: Changes) -> Iterator[str]:
    for note in changes.edited:
        if note.kind == "decision":
            yield from (commit.id for _, commit in work.neighbours(note.id, "commit"))


PREMATURE_CODE = Detector(
    "premature_code",
    "Code implements a decision that has not been accepted",
    kinds=("commit",),
    find_cause=_find_cause,
    affected_notes=_affected_notes,
)
