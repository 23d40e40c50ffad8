"""A correction supersedes what it corrects, and a blocker ends with what resolved it."""

from collections.abc import Iterable
from datetime import datetime

from fourfold.evolution.revising import revision_id
from fourfold.evolution.triggers import counts
from fourfold.linking import reasons
from fourfold.linking.keys import is_remark
from fourfold.model.captures import CAPTURE
from fourfold.model.records import Note, Revision
from fourfold.model.vocabulary import LinkType, Origin
from fourfold.retrieval.naming import named
from fourfold.writing.workspace import Workspace

CLOSING = ("corrects", "resolves")
#: How much surer the link to one note must be than the next, as for dropping a requirement.
_CLEARLY_BEST = 0.15


def close_named(space: Workspace, notes: Iterable[Note]) -> None:
    """Act on the attributes `corrects` and `resolves`."""
    for note in (note for note in notes if note.current):
        targets = [
            target
            for attribute in CLOSING
            for name in note.strings(attribute)
            if len(found := named(space.view, name, note.repo)) == 1
            for target in found
            if (target.kind == "blocker" if attribute == "resolves" else _may_correct(note, target))
        ]
        if note.kind == "correction" and note.source == CAPTURE and not note.strings("corrects"):
            targets += _clearly_meant(space, note)
        for target in targets:
            refused = any(link.state == "rejected" for link in space.between(note.id, target.id))
            id = revision_id(target.id, note.id)
            undone = any(r.id == id and r.undone for r in space.revisions(target.id))
            if may_close(note, target) and not (refused or undone):
                close(space, target, note, "agent", note.at)


def may_close(evidence: Note, note: Note) -> bool:
    """A private note changes nothing for others."""
    return evidence.id != note.id and (counts(evidence) or note.private)


def close(
    space: Workspace, note: Note, evidence: Note | None, by: Origin, at: datetime
) -> Revision:
    label = "Resolved" if note.kind == "blocker" else "Corrected"
    at = max(at, note.at, evidence.at if evidence else at)
    revision = Revision(
        id=revision_id(note.id, evidence.id if evidence else ""),
        note=note.id,
        evidence=(evidence.id,) if evidence else (),
        trigger="resolution" if note.kind == "blocker" else "correction",
        judge=by,
        at=at,
        context=f"{label} ({at:%Y-%m-%d})" + (f" by {evidence.name}" if evidence else ""),
        status="superseded" if evidence else "retired",
    )
    space.put_revision(revision)
    if evidence:
        for old in space.between(note.id, evidence.id):
            space.drop_link(old)
        type: LinkType = "supersedes" if evidence.domain == note.domain else "relates_to"
        said = "resolves the blocker" if note.kind == "blocker" else f"corrects the {note.kind}"
        space.put_link(reasons.link((evidence, note, type), f"the {evidence.kind} {said}", by))
    return revision


def _may_correct(note: Note, target: Note) -> bool:
    return note.domain == target.domain and target.recalled


def _clearly_meant(space: Workspace, correction: Note) -> list[Note]:
    """Calling it a correction is the explicit word. A record or a document must be named."""
    if any(
        k.type == "supersedes" and k.source == correction.id for k in space.links_at(correction.id)
    ):
        return []
    linked = sorted(
        (
            (link.confidence, note.id, link, note)
            for link, note in space.neighbours(
                correction.id, "fact", "convention", "procedure", "preference", "correction"
            )
            if link.origin == "local" and note.current and note.at <= correction.at
        ),
        reverse=True,
    )
    if not linked:
        return []
    (surest, _, link, note), *others = linked
    clear = link.state == "accepted" and all(surest >= c + _CLEARLY_BEST for c, *_ in others)
    return [note] if clear and is_remark(note, note.kind) and _may_correct(correction, note) else []
