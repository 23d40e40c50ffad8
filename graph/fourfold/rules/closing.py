"""Closes notes: a correction supersedes what it corrects, and a resolution ends a blocker."""

from collections.abc import Iterable
from datetime import datetime

from fourfold.graph.note_names import find_notes
from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.applicability import places_of, topics_of
from fourfold.model.captures import CAPTURE, stated_by
from fourfold.model.records import Note, Revision
from fourfold.model.vocabulary import PAST, LinkType, Origin
from fourfold.rules.revisions import revision_id
from fourfold.schema import link_building
from fourfold.schema.domains.declaration import GENERAL_KINDS
from fourfold.schema.keys import is_remark
from fourfold.schema.triggers import is_valid_evidence
from fourfold.stores.records import Filter
from fourfold.text.corrections import overrules
from fourfold.text.words import terms

CLOSING_ATTRIBUTES = ("corrects", "resolves")
_CANDIDATES = 20
_READ_CHARACTERS = 2_000


def end_named_notes(work: UnitOfWork, notes: Iterable[Note]) -> None:
    """Close the notes that these ones name in their `corrects` and `resolves` attributes."""
    for note in (note for note in notes if note.current):
        targets = [
            target
            for attribute in CLOSING_ATTRIBUTES
            for name in note.strings(attribute)
            if len(found := find_notes(work.view, name, note.repo)) == 1
            for target in found
            if (target.kind == "blocker" if attribute == "resolves" else _may_correct(note, target))
        ]
        if note.kind == "correction" and note.source == CAPTURE and not note.strings("corrects"):
            targets += _implied_target(work, note)
        for target in targets:
            refused = any(link.state == "rejected" for link in work.between(note.id, target.id))
            id = revision_id(target.id, note.id)
            undone = any(r.id == id and r.undone for r in work.revisions(target.id))
            outdated = target.at > note.at and any(
                r.until and note.id in r.evidence for r in work.revisions(target.id)
            )
            if may_end(note, target) and not (refused or undone or outdated):
                end_note(work, target, note, stated_by(note), note.at)
                _inherit_topics(work, note, target)


def _inherit_topics(work: UnitOfWork, note: Note, target: Note) -> None:
    """Give a correction the subjects and files of the note that it corrects.

    The correction must be found wherever the mistake was.
    """
    if target.kind == "blocker" or (target.private and not note.private):
        return
    for link, subject in work.neighbours(target.id, "subject"):
        if link.state == "accepted" and not work.between(note.id, subject.id):
            reason = f"it corrects a note about {subject.title}"
            ends: tuple[Note, Note, LinkType] = note, subject, "relates_to"
            work.put_link(link_building.make_link(ends, reason, stated_by(note)))
    id = revision_id(note.id, target.id)
    known = any(revision.id == id for revision in work.revisions(note.id))
    if target.strings("paths") and not (note.strings("paths") or known):
        work.put_revision(
            Revision(
                id=id,
                note=note.id,
                evidence=(target.id,),
                trigger="correction",
                judge=stated_by(note),
                at=note.at,
                context="Concerns the same files as the note that it corrects.",
                attributes={"paths": target.attributes["paths"]},
            )
        )


def supersessions_of(work: UnitOfWork, id: str) -> list[Revision]:
    """Return the revisions that keep a note from being current, oldest first."""
    in_force = (r for r in work.revisions(id) if r.status in PAST and not (r.undone or r.until))
    return sorted(in_force, key=lambda revision: (revision.at, revision.id))


def may_end(evidence: Note, note: Note) -> bool:
    """Return whether `evidence` may close `note`. A private note may close only private notes."""
    return evidence.id != note.id and (is_valid_evidence(evidence) or note.private)


def end_note(
    work: UnitOfWork, note: Note, evidence: Note | None, by: Origin, at: datetime
) -> Revision:
    """Close a note, and return the revision that does so.

    With evidence the note is superseded by it and linked to it. Without, it is retired.
    """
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
    work.put_revision(revision)
    if evidence:
        for old in work.between(note.id, evidence.id):
            work.drop_link(old)
        type: LinkType = "supersedes" if evidence.domain == note.domain else "relates_to"
        reason = "resolves the blocker" if note.kind == "blocker" else f"corrects the {note.kind}"
        work.put_link(
            link_building.make_link((evidence, note, type), f"the {evidence.kind} {reason}", by)
        )
    return revision


def _may_correct(note: Note, target: Note) -> bool:
    return note.domain == target.domain and target.recalled


def _implied_target(work: UnitOfWork, correction: Note) -> list[Note]:
    """Return the one remark that a correction clearly means, or nothing.

    The correction must repeat the remark except for what it denies, as in "8443, not 8080", and
    apply everywhere that the remark does. A document is only ever corrected by name.
    """
    view, text = work.view, correction.content[:_READ_CHARACTERS]
    where = Filter(correction.domain, GENERAL_KINDS, before=correction.at)
    (alike,) = view.matching(where, [sorted(set(terms(text)))], _CANDIDATES)
    meant = [
        note
        for note in view.notes(alike).values()
        if note.id != correction.id and note.current and is_remark(note, note.kind)
        if len(note.content) <= _READ_CHARACTERS and overrules(text, note.content)
        if _covers(correction, note) and may_end(correction, note)
    ]
    return meant if len(meant) == 1 else []


def _covers(correction: Note, note: Note) -> bool:
    """Return whether a correction applies everywhere that a note does.

    A correction that names no file or subject takes on those of the note.
    """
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
