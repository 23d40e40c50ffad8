"""Findings follow from the graph: each is raised while its cause stands, and resolved after."""

from collections.abc import Iterable
from datetime import datetime

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.identity import digest
from fourfold.model.records import Finding, Link, Note
from fourfold.model.vocabulary import FindingType
from fourfold.rules.findings.conflicts import ConflictCause, conflict
from fourfold.schema.keys import is_key, touches_key
from fourfold.schema.triggers import counts

_TYPES: dict[str, FindingType] = {
    "requirement": "conflict",
    "decision": "orphaned_decision",
    "commit": "stale_code",
    "module": "stale_code",
}
#: A requirement whose link is this much less sure than another's resembles the decision, but is
#: not why it was taken.
_MERELY_ALIKE = 0.35
#: Files of one commit that are checked for still being there.
_CHECKED_PATHS = 50


def update_findings(space: UnitOfWork, ids: Iterable[str], now: datetime) -> None:
    """Raise, update or resolve the finding on each of these notes."""
    notes = [n for id in sorted(ids) if (n := space.note(id)) and n.kind in _TYPES]
    space.load_links(note.id for note in notes)
    space.view.notes(
        k.other(n.id)
        for n in notes
        for k in space.links_at(n.id)
        if k.type == "implements" and k.source == n.id
    )
    earlier: dict[str, list[Finding]] = {}
    for finding in space.findings(note.id for note in notes):
        earlier.setdefault(finding.note, []).append(finding)
    for note in notes:
        _reconcile(space, note, _cause(space, note), earlier.get(note.id, []), now)


def _cause(space: UnitOfWork, note: Note) -> ConflictCause | None:
    if not note.current or note.strings("branch"):
        return None
    if note.kind == "requirement":
        return conflict(space, note)
    return _orphaned(space, note) if note.kind == "decision" else _stale(space, note)


def _reconcile(
    space: UnitOfWork,
    note: Note,
    cause: ConflictCause | None,
    earlier: list[Finding],
    now: datetime,
) -> None:
    if reopened := [f for f in earlier if f.origin != "local" and f.state == "open"]:
        for finding in reopened if not note.current else ():
            space.put_finding(finding.but(state="resolved", until=max(now, finding.since)))
        return
    settled = [f for f in earlier if f.origin != "local" and f.state != "open"]
    covered = {id for finding in settled for id in finding.against}
    if cause and cause.against[0].id in covered:
        cause = None  # Only new evidence brings a settled matter back.
    id = digest("finding", note.id, sorted(covered))
    for old in earlier:
        if old.state == "open" and old.origin == "local" and (cause is None or old.id != id):
            space.put_finding(old.but(state="resolved", until=max(now, old.since)))
    _mark_opposition(space, note, cause)
    if cause is None:
        return
    finding = Finding(
        id=id,
        type=_TYPES[note.kind],
        note=note.id,
        against=tuple(other.id for other in cause.against),
        sentence=cause.sentence,
        state="open",
        origin="local",
        since=_since(note, cause),
    )
    if finding not in earlier:
        space.put_finding(finding)


def _since(note: Note, cause: ConflictCause) -> datetime:
    return max(cause.since or note.at, note.since, *(other.since for other in cause.against))


def _mark_opposition(space: UnitOfWork, note: Note, cause: ConflictCause | None) -> None:
    """A finding is also a hop, so that a traversal reaches what the note stands against."""
    opposed = {n.id: n for n in cause.against} if cause and note.kind != "decision" else {}
    for link in space.links_at(note.id):
        own = (link.source, link.type, link.origin) == (note.id, "conflicts_with", "local")
        if own and link.target not in opposed and space.note(link.target):
            space.drop_link(link)
    for other in opposed.values():
        between = space.between(note.id, other.id)
        if cause and not any(link.state == "rejected" for link in between):
            space.put_link(
                Link(
                    source=note.id,
                    target=other.id,
                    type="conflicts_with",
                    state="accepted",
                    confidence=0.85,
                    origin="local",
                    reason=cause.sentence,
                    since=_since(note, cause),
                )
            )


def _orphaned(space: UnitOfWork, decision: Note) -> ConflictCause | None:
    asked = [
        (link.confidence, note)
        for link, note in space.neighbours(decision.id, "requirement")
        if (link.type, link.state) == ("decided_by", "accepted") and counts(note)
    ]
    surest = max((confidence for confidence, _ in asked), default=0)
    behind = [note for confidence, note in asked if confidence >= surest - _MERELY_ALIKE]
    # A superseded requirement lives on in its successor.
    if not behind or any(note.current or note.status == "superseded" for note in behind):
        return None
    dropped = [
        r.at for note in behind for r in space.revisions(note.id) if r.status and not r.undone
    ]
    names = ", ".join(note.name for note in behind)
    sentence = f"Every requirement behind {decision.name} has been dropped: {names}."
    return ConflictCause(
        tuple(behind), sentence, max([*dropped, *(note.changed for note in behind)])
    )


def _stale(space: UnitOfWork, code: Note) -> ConflictCause | None:
    implemented = [
        note
        for link in space.links_at(code.id)
        if (link.source, link.type, link.state) == (code.id, "implements", "accepted")
        # A file that resembles a decision resembles its successor too.
        and (code.kind == "commit" or link.origin != "local")
        and (note := space.note(link.target))
    ]
    for decision in implemented:
        if decision.kind != "decision" or decision.status != "superseded":
            continue
        successors = [note for id in decision.superseded_by if (note := space.note(id))]
        if successors and not _moved_on(space, code, successors):
            sentence = (
                f"{code.name} implements {decision.name}, which {successors[0].name} superseded."
            )
            return ConflictCause(tuple(successors), sentence)
    return None


def _moved_on(space: UnitOfWork, code: Note, successors: list[Note]) -> bool:
    """The code follows the new decision too, or has since been rewritten or removed."""
    decided = min(note.at for note in successors)
    if code.kind == "commit" and code.at >= decided:
        return True
    if any(
        link.type == "implements" and link.state == "accepted" and link.origin != "local"
        for successor in successors
        for link in space.between(code.id, successor.id)
    ):
        return True
    paths = code.strings("paths")[:_CHECKED_PATHS]
    if code.kind == "module" or not paths:
        return False
    view = space.view
    keys = {path: (touches_key(path), is_key(f"file:/{path}")) for path in paths}
    found = view.store.lookup(view.scope, [key for pair in keys.values() for key in pair], 5)
    notes = view.notes(id for ids in found.values() for id in ids)

    def gone(touches: str, file: str) -> bool:
        later = [notes[id] for id in found.get(touches, []) if id in notes]
        if any(
            n.kind == "commit" and n.repo == code.repo and n.at >= decided and _substantial(n)
            for n in later
        ):
            return True
        # Only an ingested repository knows which of its files are left.
        there = [
            notes[id] for id in found.get(file, []) if id in notes and notes[id].kind == "module"
        ]
        return code.source == "git" and not any(n.current and n.repo == code.repo for n in there)

    return all(gone(*pair) for pair in keys.values())


def _substantial(commit: Note) -> bool:
    return counts(commit) and "trivial" not in commit.tags
