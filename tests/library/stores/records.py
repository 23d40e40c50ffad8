"""Records for the stores' tests, with defaults for whatever a test is not about."""

from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np

from fourfold.model.entries import Entry, Passage, VersionMark
from fourfold.model.records import Finding, Link, Version
from fourfold.stores.records import Change, NoteWrite


def day(number):
    return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=number)


def version(number=1, at=None, content="Some content."):
    at = at or day(0)
    return Version(
        version=number, changed=at, recorded=at, at=at, title="T", content=content, status="active"
    )


def note(id, *, domain="code", kind="commit", owner=None, since=0, latest=None, at=0, **parts):
    """`parts` may hold its `keys` and its `passages`."""
    latest = latest or version(at=day(at))
    edition = VersionMark(version=latest.version, changed=latest.changed, fingerprint="f")
    entry = Entry(
        id=id,
        domain=domain,
        kind=kind,
        owner=owner,
        since=day(since),
        editions=(edition,),
        latest=latest,
    )
    return NoteWrite(entry, frozenset(parts.get("keys", ())), [latest], parts.get("passages", ()))


def passage(note, id="p", terms="word", *, position=0, since=0, until=None):
    end = None if until is None else day(until)
    return Passage(note, id, position, f"About {terms}", terms, day(since), end)


def link(source, target, type="relates_to", *, since=0, **fields):
    usual = {"state": "accepted", "confidence": 0.5, "origin": "local", "reason": "Because."}
    return Link(source=source, target=target, type=type, since=day(since), **usual | fields)


def finding(id, note, against=(), **fields):
    usual = {"type": "conflict", "sentence": "They disagree.", "state": "open", "origin": "local"}
    return Finding(id=id, note=note, against=tuple(against), since=day(0), **usual | fields)


def towards(degrees, dimensions=384):
    """A unit vector at that angle in a fixed plane. Like an embedding, it uses every dimension."""
    angle = np.radians(degrees)
    return (_plane(dimensions) @ [np.cos(angle), np.sin(angle)]).astype("<f4")


@cache
def _plane(dimensions):
    return np.linalg.qr(np.random.default_rng(0).normal(size=(dimensions, 2))).Q


def searchable(*notes):
    """A change from (id, terms, angle, how the note differs), each note with one passage."""
    change = Change()
    for id, terms, degrees, fields in notes:
        change.notes.append(note(id, passages=[passage(id, terms=terms)], **fields))
        change.vectors[id, "p"] = towards(degrees).tobytes()
    return change
