"""The traceability matrix from requirements to decisions and code, and the gaps in it."""

from collections.abc import Iterable

from fourfold.graph.view import View
from fourfold.model.entries import UNKNOWN_TEXT
from fourfold.model.records import Link, Note, Record
from fourfold.model.replies import Brief
from fourfold.retrieval.briefs import brief_without_text
from fourfold.retrieval.surveys.by_kind import Neighbours, of_kind


class Trace(Record):
    """One row of the traceability matrix. Its notes are ids in `Coverage.notes`."""

    requirement: str | None
    """None in the row of a decision that has no current requirement."""
    decisions: tuple[str, ...]
    code: tuple[str, ...]
    """What implements the requirement, or one of its decisions."""
    incidents: tuple[str, ...]
    stale: tuple[str, ...] = ()
    """Code that was written for a decision since superseded. It is not in `code`."""
    links: dict[str, Link]
    """By note: the surest link that puts it in this row."""


class Coverage(Record):
    """Only current notes and accepted links count, and no stale code."""

    matrix: tuple[Trace, ...]
    undecided: tuple[str, ...]
    """Requirements with no decision."""
    unbuilt: tuple[str, ...]
    """Requirements with no code."""
    unfounded: tuple[str, ...]
    """Decisions with no current requirement."""
    unlearned: tuple[str, ...]
    """Incidents that revised no decision, and led to none."""
    totals: dict[str, int]
    """How many requirements, decisions and incidents were looked at, by kind."""
    notes: dict[str, Brief]
    unknown: tuple[str, ...] = ()
    """The notes whose text at the date asked about is not known. They go by their ref or path."""


def coverage(view: View) -> Coverage:
    requirements = _current(of_kind(view, "requirements", "requirement"))
    decisions = _current(of_kind(view, "architecture", "decision"))
    incidents = _current(of_kind(view, "infrastructure", "incident"))
    around = Neighbours(view, [*requirements, *decisions, *incidents])
    stale = _stale_code(view)
    rows = [
        _trace(around, stale, need, _current(around.of(need, "decided_by"), "decision"))
        for need in requirements
    ]
    founded = {id for row in rows for id in row.decisions}
    unfounded = [decision for decision in decisions if decision.id not in founded]
    matrix = [*rows, *(_trace(around, stale, None, [decision]) for decision in unfounded)]
    unlearned = [
        incident.id for incident in incidents if not _changed_a_decision(view, around, incident)
    ]
    named = [
        id
        for r in matrix
        for id in (r.requirement, *r.decisions, *r.code, *r.incidents, *r.stale)
        if id
    ]
    notes = view.notes([*named, *unlearned])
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
        notes={id: brief_without_text(note) for id, note in notes.items()},
        unknown=tuple(id for id, note in notes.items() if note.content == UNKNOWN_TEXT),
    )


def _stale_code(view: View) -> set[str]:
    """Return the ids of stale code.

    That is code with an open finding, and code whose finding ended only because it was rewritten or
    removed, so that it still implements nothing but superseded decisions.
    """
    found = [f for f in view.findings(None) if f.type == "stale_code"]
    ended = view.notes(f.note for f in found if (f.state, f.origin) == ("resolved", "local"))
    around = Neighbours(view, ended.values())
    stale = {finding.note for finding in found if finding.state == "open"}
    for note in ended.values():
        decisions = [n for n in around.of(note, "implements") if n.kind == "decision"]
        if decisions and not _current(decisions):
            stale.add(note.id)
    return stale


def _trace(
    around: Neighbours, stale: set[str], requirement: Note | None, decisions: list[Note]
) -> Trace:
    reasons = [*filter(None, [requirement]), *decisions]
    code = (n for reason in reasons for n in around.of(reason, "implements") if n.domain == "code")
    incidents = (note for reason in reasons for note in around.of(reason, "affects"))
    # Code on an unmerged branch does not count.
    built = [note for note in _current(code) if not note.strings("branch")]
    harms = _current(incidents, "incident")
    shown = {note.id for note in (*built, *harms, *(decisions if requirement else ()))}
    ties = [
        *(
            (need, k)
            for need in filter(None, [requirement])
            for k in around.links(need, "decided_by")
        ),
        *((reason, k) for reason in reasons for k in around.links(reason, "implements", "affects")),
    ]
    ties.sort(key=lambda tie: tie[1].confidence)
    return Trace(
        links={link.other(end.id): link for end, link in ties if link.other(end.id) in shown},
        requirement=requirement.id if requirement else None,
        decisions=_ids(decisions),
        code=_ids(note for note in built if note.id not in stale),
        stale=_ids(note for note in built if note.id in stale),
        incidents=_ids(harms),
    )


def _changed_a_decision(view: View, around: Neighbours, incident: Note) -> bool:
    return any(
        decision.at >= incident.at
        or any(incident.id in r.evidence and not r.undone for r in view.revisions(decision.id))
        for decision in around.of(incident)
        if decision.kind == "decision"
    )


def _current(notes: Iterable[Note], kind: str | None = None) -> list[Note]:
    return [note for note in notes if note.current and kind in (None, note.kind)]


def _ids(notes: Iterable[Note]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(note.id for note in notes))
