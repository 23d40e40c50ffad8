"""A correction supersedes what it corrects, and a blocker ends with what resolved it."""

from collections.abc import Iterable
from datetime import datetime

from fourfold.graph.note_names import named
from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.applicability import places_of, topics_of
from fourfold.model.captures import CAPTURE
from fourfold.model.records import Note, Revision
from fourfold.model.vocabulary import PAST, LinkType, Origin
from fourfold.rules.revisions import revision_id
from fourfold.schema import link_reasons
from fourfold.schema.domains.declaration import GENERAL_KINDS
from fourfold.schema.keys import is_remark
from fourfold.schema.triggers import counts
from fourfold.stores.interface import Filter
from fourfold.text.statements import corrects
from fourfold.text.words import terms

CLOSING = ("corrects", "resolves")
_CANDIDATES = 20
_READ_CHARACTERS = 2_000


def end_named_notes(space: UnitOfWork, notes: Iterable[Note]) -> None:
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
            outdated = target.at > note.at and any(
                r.until and note.id in r.evidence for r in space.revisions(target.id)
            )
            if may_end(note, target) and not (refused or undone or outdated):
                end_note(space, target, note, "agent", note.at)
                _inherit(space, note, target)


def _inherit(space: UnitOfWork, note: Note, target: Note) -> None:
    """A correction must come up wherever the mistake did: for its subjects and its files."""
    if target.kind == "blocker" or (target.private and not note.private):
        return
    for link, subject in space.neighbours(target.id, "subject"):
        if link.state == "accepted" and not space.between(note.id, subject.id):
            said = f"it corrects a note about {subject.title}"
            space.put_link(link_reasons.link((note, subject, "relates_to"), said, "agent"))
    id = revision_id(note.id, target.id)
    known = any(revision.id == id for revision in space.revisions(note.id))
    if target.strings("paths") and not (note.strings("paths") or known):
        space.put_revision(
            Revision(
                id=id,
                note=note.id,
                evidence=(target.id,),
                trigger="correction",
                judge="agent",
                at=note.at,
                context="Concerns the same files as the note that it corrects.",
                attributes={"paths": target.attributes["paths"]},
            )
        )


def supersessions_of(space: UnitOfWork, id: str) -> list[Revision]:
    """The revisions by which a note is history now, oldest first."""
    standing = (r for r in space.revisions(id) if r.status in PAST and not (r.undone or r.until))
    return sorted(standing, key=lambda revision: (revision.at, revision.id))


def may_end(evidence: Note, note: Note) -> bool:
    """A private note changes nothing for others."""
    return evidence.id != note.id and (counts(evidence) or note.private)


def end_note(
    space: UnitOfWork, note: Note, evidence: Note | None, by: Origin, at: datetime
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
        space.put_link(link_reasons.link((evidence, note, type), f"the {evidence.kind} {said}", by))
    return revision


def _may_correct(note: Note, target: Note) -> bool:
    return note.domain == target.domain and target.recalled


def _clearly_meant(space: UnitOfWork, correction: Note) -> list[Note]:
    """It repeats one earlier remark but for what it denies, as in "8443, not 8080", and holds
    wherever that does. A record or a document must be named."""
    view, text = space.view, correction.content[:_READ_CHARACTERS]
    where = Filter(correction.domain, GENERAL_KINDS, before=correction.at)
    (alike,) = view.matching(where, [sorted(set(terms(text)))], _CANDIDATES)
    meant = [
        note
        for note in view.notes(alike).values()
        if note.id != correction.id and note.current and is_remark(note, note.kind)
        if len(note.content) <= _READ_CHARACTERS and corrects(text, note.content)
        if _reaches(correction, note)
    ]
    return meant if len(meant) == 1 else []


def _reaches(correction: Note, note: Note) -> bool:
    """A correction that names no file or subject takes on those of the note."""
    theirs = topics_of(note)
    narrower = any(
        not (name in theirs and theirs[name] <= values)
        for name, values in topics_of(correction).items()
    )
    return (
        not narrower
        and all(
            any(own.includes(place) for own in places_of(correction)) for place in places_of(note)
        )
        and (correction.strings("thread") in ([], note.strings("thread")))
    )
