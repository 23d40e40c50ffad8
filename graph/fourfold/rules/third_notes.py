"""The grounds for a revision that two notes do not show alone, and that a third note decides."""

from collections.abc import Iterator, Sequence

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.records import Link, Note
from fourfold.rules.revision_grounds import Ground, find_ground
from fourfold.schema.triggers import is_valid_evidence

#: What a commit or a decision can be an answer to, and how a revision names it.
_CAUSES = {"incident": "an incident", "feedback": "feedback"}
#: A decision whose link to an incident is this much less sure than another's only resembles it.
_MERELY_ALIKE = 0.2
#: In the tuning stories, decisions that only complement each other are linked less surely.
_SURE = 0.85


def find_ground_in_context(
    work: UnitOfWork, note: Note, evidence: Note, links: Sequence[Link]
) -> Ground | None:
    """Return the ground on which evidence revises a note, given what else the evidence links to."""
    if ground := find_ground(note, evidence, links):
        return None if _is_about_another_decision(work, note, evidence, links) else ground
    if any(link.type == "supersedes" for link in links):
        return None
    if answers_the_same_need(work, note, evidence):
        cause = _cause_between(work, note, evidence)
        return Ground(f"Revisited, after {cause}, by") if cause else None
    cause = _cause_of_rework(work, note, evidence)
    return Ground(f"Reworked, after {cause}, by") if cause else None


def has_the_same_subject(work: UnitOfWork, old: Note, new: Note) -> bool:
    """Return whether two notes are an earlier and a later decision that are surely linked."""
    if not (old.kind == new.kind == "decision" and old.at < new.at) or new.path:
        return False
    return any(map(_is_sure, work.between(old.id, new.id)))


def answers_the_same_need(work: UnitOfWork, old: Note, new: Note) -> bool:
    """Return whether two decisions on one subject were also taken for one requirement."""

    def needs(note: Note) -> set[str]:
        return {one.id for link, one in work.neighbours(note.id, "requirement") if _is_sure(link)}

    return has_the_same_subject(work, old, new) and bool(needs(old) & needs(new))


def _is_sure(link: Link) -> bool:
    return link.state == "accepted" and link.confidence >= _SURE


def _cause_of_rework(work: UnitOfWork, old: Note, new: Note) -> str:
    """Return what came between two commits to the same files, and made the second necessary."""
    if not (old.kind == new.kind == "commit") or new.attributes.get("merge"):
        return ""
    if set(old.strings("paths")).isdisjoint(new.strings("paths")):
        return ""
    return _cause_between(work, old, new)


def _cause_between(work: UnitOfWork, old: Note, new: Note) -> str:
    kinds = {
        cause.kind
        for link, cause in work.neighbours(new.id, *_CAUSES)
        if link.state == "accepted" and old.at < cause.at < new.at and is_valid_evidence(cause)
        # Most commits answer some bug report, which says nothing of the commit before.
        if not cause.attributes.get("tracker")
    }
    return next((name for kind, name in _CAUSES.items() if kind in kinds), "")


def _is_about_another_decision(
    work: UnitOfWork, decision: Note, incident: Note, links: Sequence[Link]
) -> bool:
    """Return whether an incident resembles a decision, but another one far more."""
    if (decision.kind, incident.kind) != ("decision", "incident"):
        return False
    if any(link.origin != "local" for link in links):
        return False
    enough = max(link.confidence for link in links) + _MERELY_ALIKE
    return any(
        (link.type, link.state) == ("affects", "accepted") and link.confidence >= enough
        for link, other in work.neighbours(incident.id, "decision")
        if is_valid_evidence(other)
    )


def dependent_pairs(work: UnitOfWork, link: Link) -> Iterator[frozenset[str]]:
    """Yield the other pairs whose revisions may change when a link does."""
    ends = {note.kind: note for id in link.ends if (note := work.note(id))}
    if "commit" in ends and not ends.keys().isdisjoint(_CAUSES):
        yield from (k.ends for k, _ in work.neighbours(ends["commit"].id, "commit"))
    if "decision" in ends and not ends.keys().isdisjoint([*_CAUSES, "requirement"]):
        yield from (k.ends for k, _ in work.neighbours(ends["decision"].id, "decision"))
    if ends.keys() == {"incident", "decision"}:
        yield from (k.ends for k, _ in work.neighbours(ends["incident"].id, "decision"))
