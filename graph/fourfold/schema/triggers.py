"""Decides which notes may revise which. It is enforced in code, so no judge can override it."""

from fourfold.model.kinds import KINDS
from fourfold.model.records import Note
from fourfold.schema.domains import DOMAINS
from fourfold.schema.domains.declaration import Trigger


def _trigger_table() -> dict[tuple[str, str, str], Trigger]:
    """Return the triggers by the domain and kind of the revised note, and the evidence's kind."""
    table = {}
    for domain in DOMAINS.values():
        by_evidence = {trigger.evidence: trigger for trigger in domain.triggers}
        for kind in domain.kinds:
            for evidence in KINDS[kind].revised_by:
                if evidence not in by_evidence:
                    raise ValueError(
                        f"{kind} is revised by {evidence}: add a Trigger for that to {domain.name}"
                    )
                table[str(domain.name), kind, evidence] = by_evidence[evidence]
    return table


_TRIGGERS = _trigger_table()
_FROM_GIT = ("git", "file")


def is_valid_evidence(note: Note) -> bool:
    """Return whether a note may revise others or cause findings: it is shared and merged, and no
    stranger wrote it.
    """
    return not (note.private or note.strings("branch") or note.attributes.get("untrusted"))


def trigger_for(note: Note, evidence: Note) -> Trigger | None:
    """Return the trigger that lets `evidence` revise `note`, or None if it may not."""
    if not is_valid_evidence(evidence) or evidence.id == note.id:
        return None
    # A post-mortem is dated by its day, and the setting that it concerns may have moved since.
    is_in_hindsight = evidence.kind == "incident" and evidence.path and note.source in _FROM_GIT
    if evidence.at < note.at and not (
        is_in_hindsight and note.kind in ("commit", "module", "config")
    ):
        return None
    trigger = _TRIGGERS.get((note.domain, note.kind, evidence.kind))
    return trigger if trigger and trigger.unless_tagged.isdisjoint(evidence.tags) else None


def may_supersede(new: Note, old: Note) -> bool:
    return new.domain == old.domain and new.id != old.id
