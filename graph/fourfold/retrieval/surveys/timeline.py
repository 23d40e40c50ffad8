"""Deploys, incidents and decisions, by service and in order of time."""

from collections.abc import Iterable
from datetime import datetime

from fourfold.graph.view import View
from fourfold.model.kinds import KINDS
from fourfold.model.records import Note, Record
from fourfold.model.releases import RELEASE, release_tag
from fourfold.model.replies import Brief
from fourfold.retrieval.briefs import brief_without_text
from fourfold.retrieval.surveys.by_kind import Neighbours, of_kind
from fourfold.schema.domains import DOMAINS


class TimelineEvent(Record):
    note: Brief
    kind: str
    """The note's kind, or `release` for a tag's deploy, or `configuration` for a change to that."""
    services: tuple[str, ...]
    """Its own services. If it has none, those that it names and those of linked infrastructure."""
    severity: str | None = None
    files: tuple[str, ...] = ()
    """The first few of the configuration files that a commit changed."""


class Timeline(Record):
    events: tuple[TimelineEvent, ...]
    """Newest first."""
    total: int
    """The number of events before the limit was applied."""
    services: tuple[str, ...]
    """Every service with an event in the period, whichever service was asked for."""


def timeline(
    view: View, service: str | None, after: datetime | None, before: datetime | None, limit: int
) -> Timeline:
    notes = [
        note
        for domain in DOMAINS.values()
        for kind in domain.kinds
        if KINDS[kind].on_timeline
        for note in of_kind(view, domain.name, kind)
        if note.status != "retired" and (after or note.at) <= note.at <= (before or note.at)
    ]
    notes.sort(key=lambda note: (note.at, note.id), reverse=True)
    around = Neighbours(view, (note for note in notes if not note.strings("service")))
    # Sources differ in how they spell one service; the newest spelling stands for all.
    spelled: dict[str, str] = {}
    services = {
        note.id: dict.fromkeys(spelled.setdefault(s.casefold(), s) for s in _services(around, note))
        for note in notes
    }
    if service:
        notes = [note for note in notes if spelled.get(service.casefold()) in services[note.id]]
    return Timeline(
        events=tuple(timeline_event(note, services[note.id]) for note in notes[:limit]),
        total=len(notes),
        services=tuple(spelled[name] for name in sorted(spelled)),
    )


def timeline_event(note: Note, services: Iterable[str], kind: str = "") -> TimelineEvent:
    return TimelineEvent(
        note=brief_without_text(note),
        kind=kind or (RELEASE if release_tag(note) else note.kind),
        services=tuple(dict.fromkeys(services)),
        severity=next(iter(note.strings("severity")), None),
    )


def _services(around: Neighbours, note: Note) -> list[str]:
    if own := note.strings("service"):
        return own
    named = [one.title for one in around.subjects(note) if "service" in one.strings("type")]
    linked = (other for other in around.of(note) if other.domain == "infrastructure")
    return [*named, *(service for other in linked for service in other.strings("service"))]
