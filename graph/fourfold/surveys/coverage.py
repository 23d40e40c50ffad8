"""What is traced from requirement to code, and where the trace breaks."""

from collections.abc import Iterable

from fourfold.model.records import Note, Record
from fourfold.model.replies import Brief
from fourfold.surveys.census import Neighbours, heading, of_kind
from fourfold.view import View


class Trace(Record):
    """One row of the traceability matrix. Its notes are ids in `Coverage.notes`."""

    requirement: str | None
    """None in the row of a decision that has no living requirement."""
    decisions: tuple[str, ...]
    code: tuple[str, ...]
    """What implements the requirement, or one of its decisions."""
    incidents: tuple[str, ...]


class Coverage(Record):
    """Only current notes and accepted links count."""

    matrix: tuple[Trace, ...]
    undecided: tuple[str, ...]
    """Requirements with no decision."""
    unbuilt: tuple[str, ...]
    """Requirements with no code."""
    unfounded: tuple[str, ...]
    """Decisions with no living requirement."""
    unlearned: tuple[str, ...]
    """Incidents that revised no decision, and led to none."""
    totals: dict[str, int]
    """How many requirements, decisions and incidents were looked at, by kind."""
    notes: dict[str, Brief]


def coverage(view: View) -> Coverage:
    requirements = _living(of_kind(view, "requirements", "requirement"))
    decisions = _living(of_kind(view, "architecture", "decision"))
    incidents = _living(of_kind(view, "infrastructure", "incident"))
    around = Neighbours(view, [*requirements, *decisions, *incidents])
    rows = [
        _trace(around, need, _living(around.of(need, "decided_by"), "decision"))
        for need in requirements
    ]
    founded = {id for row in rows for id in row.decisions}
    unfounded = [decision for decision in decisions if decision.id not in founded]
    matrix = [*rows, *(_trace(around, None, [decision]) for decision in unfounded)]
    unlearned = [incident.id for incident in incidents if not _taught(view, around, incident)]
    named = [
        id for r in matrix for id in (r.requirement, *r.decisions, *r.code, *r.incidents) if id
    ]
    return Coverage(
        matrix=tuple(matrix),
        undecided=tuple(row.requirement for row in rows if row.requirement and not row.decisions),
        unbuilt=tuple(row.requirement for row in rows if row.requirement and not row.code),
        unfounded=_ids(unfounded),
        unlearned=tuple(unlearned),
        totals={
            "requirement": len(requirements),
            "decision": len(decisions),
            "incident": len(incidents),
        },
        notes={id: heading(note) for id, note in view.notes([*named, *unlearned]).items()},
    )


def _trace(around: Neighbours, requirement: Note | None, decisions: list[Note]) -> Trace:
    reasons = [*filter(None, [requirement]), *decisions]
    code = (n for reason in reasons for n in around.of(reason, "implements") if n.domain == "code")
    incidents = (note for reason in reasons for note in around.of(reason, "affects"))
    return Trace(
        requirement=requirement.id if requirement else None,
        decisions=_ids(decisions),
        # Work on another branch has built nothing yet.
        code=_ids(note for note in _living(code) if not note.strings("branch")),
        incidents=_ids(_living(incidents, "incident")),
    )


def _taught(view: View, around: Neighbours, incident: Note) -> bool:
    return any(
        decision.at >= incident.at
        or any(incident.id in r.evidence and not r.undone for r in view.revisions(decision.id))
        for decision in around.of(incident)
        if decision.kind == "decision"
    )


def _living(notes: Iterable[Note], kind: str | None = None) -> list[Note]:
    return [note for note in notes if note.current and kind in (None, note.kind)]


def _ids(notes: Iterable[Note]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(note.id for note in notes))
