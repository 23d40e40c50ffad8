"""Links an incident to its likely cause: the deploy or config change just before it."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from fourfold.graph.view import View
from fourfold.linking.time_windows import shift_time
from fourfold.model.records import Link, Note
from fourfold.schema.domains.infrastructure import may_share_service
from fourfold.schema.keys import attribute_key
from fourfold.schema.link_building import make_link
from fourfold.stores.records import Filter
from fourfold.text.pieces import clip, sentences
from fourfold.text.words import terms

#: How long before an incident a change is suspected. It is long enough to span a weekend.
_WINDOW = timedelta(days=3)
#: If an incident names no service, another service's deploy is suspected only this soon before it.
_UNNAMED_WINDOW = timedelta(hours=4)
#: How many of the newest notes of a service, or events in a window, are read.
_HISTORY = 400
_SEARCHED_CHARACTERS = 20_000
_BLAMING = (
    r"\b(?:after|since|following|caused by|due to|introduced (?:by|in)"
    r"|triggered by|roll(?:ed|ing)? back) (?:[\w'.]+ ){0,3}"
)
_BLAMES = {
    "deploy": re.compile(rf"{_BLAMING}(?:deploy\w*|release|roll-?out)\b", re.IGNORECASE),
    "config": re.compile(
        rf"{_BLAMING}(?:(?:config\w*|settings?|flag) (?:change|update|push|edit)\w*"
        r"|change (?:to|in|of) (?:[\w'.]+ ){0,2}(?:config\w*|settings?)|reconfigur\w+)\b",
        re.IGNORECASE,
    ),
}
_WORD = re.compile(r"\w[\w-]*")

TimedChange = tuple[datetime, Note]


def incident_links(view: View, batch: Sequence[Note]) -> dict[str, list[Link]]:
    """Return, by incident, all `caused_by` links of each incident that the batch may affect."""
    incidents = {note.id: note for note in batch if note.kind == "incident"}
    for note in batch:
        for when in _change_times(view, note)[-2:]:
            following = _events_between(view, "incident", when, shift_time(when, _WINDOW))
            incidents |= {other.id: other for other in following if may_share_service(note, other)}
    names = {id: _possible_services(incident) for id, incident in incidents.items()}
    keys = {attribute_key("service", name) for found in names.values() for name in found}
    by_key = view.lookup(keys, _HISTORY) if keys else {}
    view.notes(id for ids in by_key.values() for id in ids)
    found = {}
    for id, incident in incidents.items():
        services = {name for name in names[id] if attribute_key("service", name) in by_key}
        peers = view.notes(i for name in services for i in by_key[attribute_key("service", name)])
        start = shift_time(incident.at, -_WINDOW)
        recent = [n for kind in _BLAMES for n in _events_between(view, kind, start, incident.at)]
        changes = [
            (when, note)
            for note in (peers | {note.id: note for note in recent}).values()
            for when in _change_times(view, note)
            if start <= when <= incident.at and may_share_service(incident, note)
        ]
        changes.sort(key=lambda change: (change[0], change[1].id), reverse=True)
        found[id] = list(_suspect_links(incident, changes, services))
    return found


def _events_between(view: View, kind: str, start: datetime, end: datetime) -> list[Note]:
    ids = view.newest(Filter("infrastructure", (kind,), start, end), _HISTORY)
    return list(view.notes(ids).values())


def _change_times(view: View, note: Note) -> list[datetime]:
    """Return the times at which a note changed the running system.

    The first version of a config with no date of its own only describes the system, and is not a
    change.
    """
    if note.kind != "config":
        return [note.at] if note.kind == "deploy" else []
    times = [edition.changed for edition in view.stamped[note.id].entry.editions]
    return times[1:] if note.at == note.recorded else times


def _possible_services(incident: Note) -> set[str]:
    """Return an incident's services or, if it has none, the words of its title."""
    stated = incident.strings("service") or _WORD.findall(incident.title)
    return {name.casefold() for name in stated}


def _suspect_links(
    incident: Note, changes: Sequence[TimedChange], services: set[str]
) -> Iterator[Link]:
    text = incident.text[:_SEARCHED_CHARACTERS]
    blames = {kind: next(filter(p.search, sentences(text)), "") for kind, p in _BLAMES.items()}
    likely = [c for c in changes if _may_concern(incident, c, services, bool(blames[c[1].kind]))]
    for _, note in [change for change in likely if blames[change[1].kind]][:1]:
        reason = f"the incident says “{clip(blames[note.kind], 140)}”"
        yield make_link((incident, note, "caused_by"), reason, "local", 0.8)
        return
    # A file is edited before it is rolled out, so the deploy before it is still a suspect.
    rolled_out = [change for change in likely if change[1].path is None]
    for when, note in {c[1].id: c for c in [*likely[:1], *rolled_out[:1]]}.values():
        hours = (incident.at - when) / timedelta(hours=1)
        what = note.name if note.kind == "deploy" else f"a change to {note.name}"
        gap = f"{hours:.0f} h" if hours >= 1 else f"{60 * hours:.0f} min"
        reason = f"suspected: the incident began {gap} after {what}"
        yield make_link((incident, note, "caused_by"), reason, "local", 0.45, "proposed")


def _may_concern(incident: Note, change: TimedChange, services: set[str], blamed: bool) -> bool:
    """Return whether a change may concern an incident's `services`, stated or named in its
    title."""
    when, note = change
    theirs = {service.casefold() for service in note.strings("service")}
    if theirs and services:
        return not theirs.isdisjoint(services)
    if blamed or (note.kind == "deploy" and not theirs):
        return True
    words = set(terms(incident.text[:_SEARCHED_CHARACTERS]))
    if any(set(terms(service)) <= words for service in theirs):
        return True
    return note.path is None and incident.at - when <= _UNNAMED_WINDOW
