"""Says what accepting a proposed link would change, without working out all its consequences."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from fourfold.model.kinds import KINDS
from fourfold.model.records import Link, Note
from fourfold.model.vocabulary import LinkType
from fourfold.rules.findings.clashes import find_clash
from fourfold.rules.revision_grounds import find_ground
from fourfold.schema.link_building import full_text
from fourfold.schema.link_types import LINKS
from fourfold.schema.triggers import is_valid_evidence, trigger_for

Effect = Literal["warning", "answer", "minor"]
Gap = tuple[str, LinkType, bool]
"""A note, a type of link that it lacks, and whether it would be that link's source."""

# These two were chosen by reading the queues of real repositories, and not measured.
_WARNING_WEIGHT = 1.5
#: An incident seldom bears on a file that was written after it.
_HINDSIGHT_WEIGHT = 0.5


@dataclass(frozen=True, slots=True)
class Stake:
    effect: Effect
    sentence: str = ""
    weight: float = 1
    """What a link's importance is multiplied by."""


def warning_at_stake(link: Link, source: Note, target: Note) -> Stake | None:
    """Return the finding, caveat or supersession that would follow from the link."""
    found = next(_warnings(link, source, target), None)
    return found and Stake("warning", *found)


def gaps_of(link: Link, source: Note, target: Note) -> list[Gap]:
    """Return the gaps that the link would fill, if its notes have no other link like it.

    Questions ask how a requirement or a decision is met, and what an incident came from or hit.
    """
    if not (source.current and target.current):
        return []
    layer = LINKS[link.type].layer
    return [
        (note.id, link.type, note is source)
        for note in (source, target)
        if (layer == "structure" and KINDS[note.kind].is_reason)
        or (layer == "cause" and note.kind == "incident" and note is source)
    ]


def gap_at_stake(gap: Gap, note: Note) -> Stake:
    _, type, is_source = gap
    label = LINKS[type].label if is_source else LINKS[type].inverse_label
    return Stake("answer", f"The {note.kind} has no “{label}” link yet, and this is the likeliest.")


def _warnings(link: Link, source: Note, target: Note) -> Iterator[tuple[str, float]]:
    if link.type == "supersedes":
        yield f"Accepting it marks the {target.kind} as superseded.", _WARNING_WEIGHT
    if link.type == "conflicts_with" and source.kind == "requirement":
        yield "Accepting it raises a conflict.", _WARNING_WEIGHT
    if link.type == "implements" and (target.kind, target.status) == ("decision", "superseded"):
        yield (
            "The decision is superseded, so accepting it may mark the code as stale.",
            _WARNING_WEIGHT,
        )
    for note, other in ((source, target), (target, source)):
        if _adds_caveat(link, note, other):
            weight = _WARNING_WEIGHT if note.at <= other.at else _HINDSIGHT_WEIGHT
            yield f"Accepting it puts a caveat on the {note.kind}.", weight
        if note.kind == "requirement" and _may_break(note, other):
            yield f"The requirement may break a limit in the {other.kind}.", _WARNING_WEIGHT


def _adds_caveat(link: Link, note: Note, evidence: Note) -> bool:
    trigger = trigger_for(note, evidence)
    if not (trigger and trigger.caveat and note.current):
        return False
    return bool(find_ground(note, evidence, [link.but(state="accepted", origin="person")]))


def _may_break(requirement: Note, note: Note) -> bool:
    in_force = requirement.current and note.current and is_valid_evidence(note)
    if not (in_force and KINDS[note.kind].can_be_limit):
        return False
    is_incident = note.kind == "incident"
    return bool(find_clash(full_text(requirement), full_text(note), incident=is_incident))
