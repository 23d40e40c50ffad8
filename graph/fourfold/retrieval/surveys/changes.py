"""The commits and configuration changes of a period, and those just before an incident."""

from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta
from itertools import islice

from fourfold.graph.view import View
from fourfold.model.records import Link, Note, Record
from fourfold.model.replies import Brief
from fourfold.model.times import Moment
from fourfold.retrieval.briefs import brief_without_text
from fourfold.retrieval.surveys.by_kind import of_kind
from fourfold.retrieval.surveys.timeline import TimelineEvent, timeline_event
from fourfold.stores.records import ALL, Filter

_DAY = timedelta(days=1)
#: As long as the window in which linking suspects a change: it spans a weekend.
_LEAD_UP = 3 * _DAY
#: If that window has fewer changes than this, earlier ones are given too.
_FEWEST, _MOST = 5, 200
#: A search for changes of configuration reads this many commits at most.
_MOST_READ = 5_000
_BATCH = 250
#: A period is counted in at most this many parts, each of whole days.
_PARTS = 48
_NAMED_FILES = 5


class Activity(Record):
    first: Moment
    last: Moment
    commits: int


class Changes(Record):
    events: tuple[TimelineEvent, ...]
    """Newest first."""
    until: Moment | None
    """The period has earlier changes than this time, which were left out."""
    activity: tuple[Activity, ...]
    """The number of commits in each part of the whole period, oldest first."""


class LeadUp(Record):
    incident: Brief
    since: Moment
    """When the days just before it begin. Earlier changes are given only if those have few."""
    events: tuple[TimelineEvent, ...]
    """Newest first. If only the incident's day is known, they include all of that day."""
    causes: tuple[Link, ...]
    """The links that name or suspect one of these as its cause."""


class _Reader:
    """Tells the commits that change configuration from the others."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._configs = of_kind(view, "infrastructure", "config")
        self._services: dict[tuple[str | None, str], list[str]] = {}
        for note in self._configs:
            for path in [note.path, *note.strings("former_paths")] if note.path else ():
                self._services.setdefault((note.repo, path), []).extend(note.strings("service"))

    def commit_ids(self, after: datetime | None, before: datetime | None, limit: int) -> list[str]:
        where = self._view.limit_to_scope(Filter("code", ("commit",), after, before))
        return self._view.newest(where, limit)

    def commits(self, ids: list[str]) -> Iterator[TimelineEvent]:
        """Yield those that are on the default branch. Only as many are read as are taken."""
        for start in range(0, len(ids), _BATCH):
            for note in self._view.notes(ids[start : start + _BATCH]).values():
                if note.listed and not note.strings("branch"):
                    yield self._event(note)

    def settings(self, after: datetime | None, before: datetime | None) -> list[TimelineEvent]:
        """Return each version of the configuration that is in no file, and so has no commit."""
        return [
            timeline_event(note.but(at=when), note.strings("service"), "configuration")
            for note in self._configs
            if not note.path
            for when in (edition.changed for edition in self._view.stamped[note.id].entry.editions)
            if (after or when) <= when <= (before or when)
        ]

    def _event(self, commit: Note) -> TimelineEvent:
        files = [p for p in commit.strings("paths") if (commit.repo, p) in self._services]
        services = (name for path in files for name in self._services[commit.repo, path])
        event = timeline_event(commit, services, "configuration" if files else "commit")
        return event.but(files=tuple(files[:_NAMED_FILES]))


def changes(
    view: View,
    after: datetime | None,
    before: datetime | None,
    limit: int,
    *,
    only_configuration: bool,
) -> Changes:
    """Return about `limit` of a period's newest changes, and count all its commits."""
    reader = _Reader(view)
    ids = reader.commit_ids(after, before, ALL)
    events, until = list[TimelineEvent](), None
    for read, event in enumerate(reader.commits(ids)):
        # A day is given whole, so that the next period can end with the day before.
        if (len(events) >= limit or read >= _MOST_READ) and until and event.note.at < until:
            break
        until = _start_of_day(event.note.at)
        if event.kind == "configuration" or not only_configuration:
            events.append(event)
    else:
        until = None
    events += reader.settings(until or after, before)
    ends = [one.note.at for order in (ids[::-1], ids) for one in islice(reader.commits(order), 1)]
    activity = _activity(reader, *ends) if ends else ()
    return Changes(events=_newest_first(events), until=until, activity=tuple(activity))


def lead_up(view: View, incident: Note) -> LeadUp:
    end = incident.at
    if end == _start_of_day(end):
        end = datetime.combine(end, time.max, end.tzinfo)
    since = incident.at - min(_LEAD_UP, incident.at - datetime.min.replace(tzinfo=end.tzinfo))
    reader = _Reader(view)
    where = view.limit_to_scope(Filter("infrastructure", ("deploy",), None, end))
    deploys = view.notes(view.newest(where, _MOST)).values()
    found = _newest_first(
        [
            *(_deploy(note) for note in deploys if note.listed),
            *reader.commits(reader.commit_ids(None, end, _MOST)),
            *reader.settings(None, end),
        ]
    )
    recent = sum(event.note.at >= since for event in found)
    events = found[: min(max(recent, _FEWEST), _MOST)]
    causes = [
        link
        for link in view.links([incident.id])
        if (link.source, link.type) == (incident.id, "caused_by") and link.state != "rejected"
    ]
    ids = {event.note.id for event in events}
    return LeadUp(
        incident=brief_without_text(incident),
        since=since,
        events=events,
        causes=tuple(link for link in causes if link.target in ids),
    )


def _deploy(note: Note) -> TimelineEvent:
    return timeline_event(note, note.strings("service"))


def _activity(reader: _Reader, first: datetime, last: datetime) -> Iterator[Activity]:
    first = _start_of_day(first)
    days = (last - first).days + 1
    step = -(-days // _PARTS)
    for day in range(0, days, step):
        start = first + day * _DAY
        end = datetime.combine(start + (min(step, days - day) - 1) * _DAY, time.max, start.tzinfo)
        yield Activity(first=start, last=end, commits=len(reader.commit_ids(start, end, ALL)))


def _start_of_day(moment: datetime) -> datetime:
    return datetime.combine(moment, time.min, moment.tzinfo)


def _newest_first(events: Iterable[TimelineEvent]) -> tuple[TimelineEvent, ...]:
    return tuple(sorted(events, key=lambda event: (event.note.at, event.note.id), reverse=True))
