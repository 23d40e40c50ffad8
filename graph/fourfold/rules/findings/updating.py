"""Runs the detectors: a finding is raised while its cause exists, and resolved afterwards."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.identity import digest
from fourfold.model.records import Finding, Link, Note
from fourfold.model.verdicts import fingerprint
from fourfold.rules.findings.detector import Cause, Detector
from fourfold.rules.findings.detectors import DETECTORS

#: The state key prefix for the fingerprint of a reopened finding's notes.
_REOPENED = "reopened "
_CHECKED_KINDS = frozenset(kind for detector in DETECTORS.values() for kind in detector.kinds)


def update_findings(work: UnitOfWork, ids: Iterable[str], now: datetime) -> None:
    """Raise, update or resolve the findings on each of these notes."""
    notes = [n for id in sorted(ids) if (n := work.note(id)) and n.kind in _CHECKED_KINDS]
    work.load_links(note.id for note in notes)
    # Read what the notes implement in one query, before the detectors ask for it note by note.
    work.view.notes(
        link.target
        for note in notes
        for link in work.links_at(note.id)
        if link.type == "implements" and link.source == note.id
    )
    existing: dict[str, list[Finding]] = defaultdict(list)
    for finding in work.findings(note.id for note in notes):
        existing[finding.note].append(finding)
    for note in notes:
        _update_note(work, note, existing[note.id], now)


def _update_note(work: UnitOfWork, note: Note, existing: list[Finding], now: datetime) -> None:
    """Run every detector for the note's kind."""
    causes, any_reopened = [], False
    for detector in (one for one in DETECTORS.values() if note.kind in one.kinds):
        own = [_released(work, detector, note, f) for f in existing if f.type == detector.type]
        if any(map(_is_reopened, own)):
            any_reopened = True
        elif (
            cause := _run_detector(work, detector, note, own, now)
        ) and detector.links_to_evidence:
            causes.append(cause)
    if not any_reopened:
        _drop_conflict_links(work, note, causes)
    for cause in causes:
        _put_conflict_links(work, note, cause)


def _is_reopened(finding: Finding) -> bool:
    return finding.state == "open" and finding.origin != "local"


def _released(work: UnitOfWork, detector: Detector, note: Note, finding: Finding) -> Finding:
    """Give a reopened finding back to its detector, if there is anything new to judge.

    Somebody held it open although the detector saw no cause. That stands until one of its notes
    is edited or ends, or the detector sees a cause again.
    """
    if not _is_reopened(finding):
        return finding
    key = f"{_REOPENED}{finding.id} {note.id}"
    read = fingerprint(filter(None, map(work.note, (note.id, *finding.against))))
    unchanged = work.stored_state(key) in (None, read)
    if unchanged and note.current and not detector.find_cause(work, note):
        work.state[key] = read
        return finding
    work.state[key] = None
    work.drop_finding(finding)
    work.put_finding(released := finding.but(origin="local"))
    return released


def _run_detector(
    work: UnitOfWork, detector: Detector, note: Note, existing: list[Finding], now: datetime
) -> Cause | None:
    """Bring a note's finding of one type up to date, and return its cause if it is open."""
    checked = note.current and not note.strings("branch")
    cause = detector.find_cause(work, note) if checked else None
    settled = [f for f in existing if f.origin != "local" and f.state != "open"]
    settled_evidence = {id for finding in settled for id in finding.against}
    if cause and cause.against[0].id in settled_evidence:
        cause = None  # Only new evidence brings back a finding that somebody has settled.
    id = digest(
        detector.type if detector.type_in_id else "finding", note.id, sorted(settled_evidence)
    )
    for old in existing:
        if old.state == "open" and old.origin == "local" and (cause is None or old.id != id):
            _resolve(work, old, now)
    if cause is None:
        return None
    finding = Finding(
        id=id,
        type=detector.type,
        note=note.id,
        against=tuple(other.id for other in cause.against),
        sentence=cause.sentence,
        state="open",
        origin="local",
        since=_start_time(note, cause),
    )
    if finding not in existing:
        work.put_finding(finding)
    return cause


def _resolve(work: UnitOfWork, finding: Finding, now: datetime) -> None:
    work.put_finding(finding.but(state="resolved", until=max(now, finding.since)))


def _start_time(note: Note, cause: Cause) -> datetime:
    return max(cause.since or note.at, note.since, *(other.since for other in cause.against))


def _drop_conflict_links(work: UnitOfWork, note: Note, causes: list[Cause]) -> None:
    """Remove the note's `conflicts_with` links to notes that are no longer evidence against it."""
    evidence = {other.id for cause in causes for other in cause.against}
    for link in work.links_at(note.id):
        own = (link.source, link.type, link.origin) == (note.id, "conflicts_with", "local")
        if own and link.target not in evidence and work.note(link.target):
            work.drop_link(link)


def _put_conflict_links(work: UnitOfWork, note: Note, cause: Cause) -> None:
    """Link a note to the evidence against it, so that a traversal reaches that evidence."""
    for other in cause.against:
        if not any(link.state == "rejected" for link in work.between(note.id, other.id)):
            work.put_link(
                Link(
                    source=note.id,
                    target=other.id,
                    type="conflicts_with",
                    state="accepted",
                    confidence=0.85,
                    origin="local",
                    reason=cause.sentence,
                    since=_start_time(note, cause),
                )
            )
