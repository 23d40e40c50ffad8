"""The trigger table, enforced outside every judge."""

from fourfold.model.records import Note
from fourfold.schema.domains import DOMAINS
from fourfold.schema.domains.declaration import Trigger


def counts(note: Note) -> bool:
    """Private notes and work on other branches revise nothing and raise nothing."""
    return not note.private and not note.strings("branch")


def trigger_for(note: Note, evidence: Note) -> Trigger | None:
    if not counts(evidence) or evidence.id == note.id or evidence.at < note.at:
        return None
    for trigger in DOMAINS[note.domain].triggers:
        applies = note.kind in trigger.revises and evidence.kind in trigger.evidence
        if applies and trigger.unless_tagged.isdisjoint(evidence.tags):
            return trigger
    return None


def may_supersede(new: Note, old: Note) -> bool:
    return new.domain == old.domain and new.id != old.id
