"""A report on one note: the notes that it mentions, and how each revision changed it."""

from datetime import timedelta

from fourfold.graph.view import View
from fourfold.model.entries import Entry, fold
from fourfold.model.records import Note, Record, Revision, Version
from fourfold.model.replies import Brief, Detail
from fourfold.model.vocabulary import Status
from fourfold.retrieval.briefs import brief_without_text
from fourfold.retrieval.details import detail


class NoteState(Record):
    """The parts of a note that a revision can change."""

    status: Status
    context: str
    keywords: tuple[str, ...]
    tags: tuple[str, ...]


class RevisionEffect(Record):
    revision: Revision
    before: NoteState
    after: NoteState
    """For an undone revision, this is the state before it was undone."""


class NoteReport(Record):
    note: Detail
    steps: tuple[RevisionEffect, ...]
    """Oldest first."""
    related: dict[str, Brief]
    """By id: the other ends of its links, its evidence, and the notes of its findings."""


def note_report(view: View, note: Note) -> NoteReport:
    full = detail(view, note)
    named = [
        *(link.other(note.id) for link in full.links),
        *(id for revision in full.revisions for id in revision.evidence),
        *(id for finding in full.findings for id in (finding.note, *finding.against)),
        *full.superseded_by,
    ]
    entry = view.stamped[note.id].entry
    base = entry.latest
    if base.version != note.version:
        (base,) = view.versions([(note.id, note.version)]).values()
    return NoteReport(
        note=full,
        steps=tuple(
            _revision_effect(entry, base, full.revisions[:place], revision)
            for place, revision in enumerate(full.revisions)
        ),
        related={id: brief_without_text(other) for id, other in view.notes(named).items()},
    )


def _revision_effect(
    entry: Entry, base: Version, earlier: tuple[Revision, ...], revision: Revision
) -> RevisionEffect:
    def state(delay: timedelta) -> NoteState:
        # The revision is delayed, not left out: a future revision tells `fold` what the status was
        # before it.
        last = revision.but(undone=False, until=None, at=revision.at + delay)
        note = fold(entry.but(revisions=(*earlier, last)), base, revision.at)
        return NoteState(**{name: getattr(note, name) for name in NoteState.model_fields})

    return RevisionEffect(
        revision=revision, before=state(timedelta(microseconds=1)), after=state(timedelta())
    )
