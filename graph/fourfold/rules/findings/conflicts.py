"""Finds the known limits near a requirement, and decides whether it conflicts with one."""

from dataclasses import dataclass

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.kinds import KINDS
from fourfold.model.records import Link, Note
from fourfold.rules.findings.clashes import Clash, find_clash, has_limit_on, meets_demand
from fourfold.rules.findings.demands import Demand, demands
from fourfold.rules.findings.detector import Cause
from fourfold.rules.findings.topics import topic
from fourfold.schema.link_building import full_text
from fourfold.schema.triggers import is_valid_evidence

LIMITING_KINDS = KINDS.names(lambda kind: kind.can_be_limit)
_LIFTING_KINDS = KINDS.names(lambda kind: kind.can_lift_limit)
_INFRASTRUCTURE_LIMITS = KINDS.names(
    lambda kind: kind.can_be_limit and kind.domain == "infrastructure"
)
#: The least confidence of a proposed link, by `Clash.firm`. A clash is itself a sign that two notes
#: are about one thing, so a weak link is enough, above all when the figures have a distinctive
#: unit.
_MIN_CONFIDENCE = {True: 0.15, False: 0.2}
#: A note that lifts a limit shares this many words with it. One is often chance.
_SAME_TOPIC = 2
#: Of two limits on one sort of figure, the one whose link is this much surer is the one meant.
_CLEARLY_SURER = 0.15
#: A proposed limit is not the one meant beside any earlier one whose link is this much surer. With
#: the tuning cases in one project, half of the conflicts with another case's limit were such.
_FAR_SURER = 0.4
#: A link from a requirement to a decision, and on to its incident, is a little less sure.
_SECOND_HOP = 0.9


@dataclass(frozen=True, slots=True)
class ConflictCandidate:
    """A note that may limit a requirement."""

    note: Note
    confidence: float
    accepted: bool


def conflict_candidates(work: UnitOfWork, requirement: Note) -> list[ConflictCandidate]:
    """Return the limits linked to a requirement, and the incidents and configs of its decisions."""
    found: list[ConflictCandidate] = []
    for link, note in work.neighbours(requirement.id, *LIMITING_KINDS):
        if link.type == "conflicts_with" and link.origin == "local":
            continue
        found.append(ConflictCandidate(note, link.confidence, link.state == "accepted"))
        if note.kind == "decision" and note.current:
            found += [
                ConflictCandidate(further, link.confidence * _SECOND_HOP, link.state == "accepted")
                for hop, further in work.neighbours(note.id, *_INFRASTRUCTURE_LIMITS)
                if hop.state == "accepted" and hop.type in ("affects", "requires")
            ]
    best: dict[str, ConflictCandidate] = {}
    for candidate in sorted(
        found,
        key=lambda candidate: (not candidate.accepted, -candidate.confidence, candidate.note.id),
    ):
        best.setdefault(candidate.note.id, candidate)
    return [one for one in best.values() if may_limit(work, requirement, one.note)]


def may_limit(work: UnitOfWork, requirement: Note, note: Note) -> bool:
    """Return whether a note is in force, and nobody has denied that it bears on a requirement."""
    refused = any(link.state == "rejected" for link in work.between(requirement.id, note.id))
    # An action item asks for what its own post-mortem found lacking.
    refused |= note.kind == "incident" and bool(note.path) and note.path == requirement.path
    in_force = is_valid_evidence(note) and note.current and _in_production(note)
    return in_force and not refused and not _is_obsolete(work, note)


def find_conflict(work: UnitOfWork, requirement: Note) -> Cause | None:
    """Return the cause of a requirement's conflict, or None.

    A conflict that an LLM, an agent or a person has linked comes first. Then come those found by
    comparing figures and wording.
    """
    judged = [
        (note, _describe_verdict(requirement, note, link))
        for link, note in work.neighbours(requirement.id, *LIMITING_KINDS)
        if (link.type, link.state) == ("conflicts_with", "accepted")
        and link.origin != "local"
        and note.current
        and is_valid_evidence(note)
        and not _is_obsolete(work, note)
        and not (
            link.origin == "llm"
            and any(
                _is_lifted(work, requirement, note, asked, asked.is_deadline)
                for asked in demands(full_text(requirement))
            )
        )
    ]
    candidates = conflict_candidates(work, requirement)
    found = judged + [
        (candidate.note, _describe_clash(seen, candidate.note))
        for candidate in candidates
        if (seen := _find_clash(work, requirement, candidate))
        and not _is_outranked(requirement, candidate, seen, candidates)
    ]
    if not found:
        return None
    against = {note.id: note for note, _ in found}
    for note, _ in found:
        against |= {
            decision.id: decision
            for decision in _affected_decisions(work, note)
            if decision.current
        }
    return Cause(tuple(against.values()), found[0][1])


def _describe_verdict(requirement: Note, limit: Note, link: Link) -> str:
    """A verdict outlasts an edit, so say when it was given on other words than those quoted."""
    if link.origin in ("agent", "person") and link.since < max(requirement.since, limit.since):
        return (
            f"An earlier text of {requirement.name} or of {limit.name} was in conflict: "
            f"{link.reason}"
        )
    return f"{requirement.name} conflicts with {limit.name}: {link.reason}"


def _describe_clash(seen: Clash, note: Note) -> str:
    is_title = seen.limit.strip("…")[:40] in note.title
    speaker = f"the {note.kind} of {note.at:%Y-%m-%d}" if is_title else note.name
    return f"The requirement asks “{seen.demand}”, but {speaker} says “{seen.limit}”"


def _find_clash(work: UnitOfWork, requirement: Note, candidate: ConflictCandidate) -> Clash | None:
    note = candidate.note
    seen = find_clash(full_text(requirement), full_text(note), incident=note.kind == "incident")
    if seen is None or not (
        candidate.accepted or candidate.confidence >= _MIN_CONFIDENCE[seen.firm]
    ):
        return None
    if not seen.firm and _was_decided_for(work, requirement, note):
        return None
    lifted = seen.asked and _is_lifted(work, requirement, note, seen.asked, seen.is_floor)
    return None if lifted else seen


def _was_decided_for(work: UnitOfWork, requirement: Note, note: Note) -> bool:
    """Whether a later decision cites the requirement, so that its authors took it to be met."""
    return note.at > requirement.at and any(
        (link.type, link.state, link.origin) == ("decided_by", "accepted", "reference")
        for link in work.between(requirement.id, note.id)
    )


def _is_outranked(
    requirement: Note, candidate: ConflictCandidate, seen: Clash, others: list[ConflictCandidate]
) -> bool:
    """Whether a limit gives way to one that is more surely linked."""
    surest = max((o.confidence for o in others if o.note.at <= requirement.at), default=0)
    if not candidate.accepted and surest >= candidate.confidence + _FAR_SURER:
        return True
    asked = full_text(requirement)
    rivals = (
        other.note
        for other in others
        if other.accepted and seen.asked and has_limit_on(asked, full_text(other.note), seen.asked)
        if not candidate.accepted or other.confidence >= candidate.confidence + _CLEARLY_SURER
    )
    # A sure limit that is broken stays as evidence beside a surer one that is broken too.
    return any(
        not candidate.accepted
        or not find_clash(asked, full_text(rival), incident=rival.kind == "incident")
        for rival in rivals
    )


def _is_lifted(
    work: UnitOfWork, requirement: Note, limit: Note, asked: Demand, is_floor: bool
) -> bool:
    """Return whether a note later than the limit states a capacity that meets the demand."""
    return any(
        link.state == "accepted"
        and is_valid_evidence(other)
        and other.current
        and meets_demand(full_text(other), asked, is_floor)
        and len(topic(full_text(other)) & topic(full_text(limit))) >= _SAME_TOPIC
        for end in (requirement, limit)
        for link, other in work.neighbours(end.id, *_LIFTING_KINDS)
        if other.at > limit.at and other.status != "proposed" and _in_production(other)
    )


def _in_production(note: Note) -> bool:
    return {"minor", "non-production"}.isdisjoint(note.tags)


def _affected_decisions(work: UnitOfWork, incident: Note) -> list[Note]:
    if incident.kind != "incident":
        return []
    return [
        decision
        for link, decision in work.neighbours(incident.id, "decision")
        if (link.type, link.state) == ("affects", "accepted") and is_valid_evidence(decision)
    ]


def _is_obsolete(work: UnitOfWork, note: Note) -> bool:
    """Return whether a note is an incident whose affected decisions have all been superseded."""
    affected = _affected_decisions(work, note)
    return bool(affected) and all(decision.status == "superseded" for decision in affected)
