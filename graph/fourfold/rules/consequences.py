"""Whoever decides the links, their revisions and findings follow by the same rules."""

from collections.abc import Collection
from datetime import datetime

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.records import Link, Note
from fourfold.rules.findings.conflicts import LIMITING_KINDS
from fourfold.rules.findings.raising import update_findings
from fourfold.rules.revisions import revise_pair

#: A change of status can change what that note's own links mean, as when a revert is reverted.
_ROUNDS = 4
_CODE = ("commit", "module")


def follow(space: UnitOfWork, judged: Collection[str], now: datetime) -> None:
    changed = space.changed_links()
    space.view.notes(end for link in changed for end in link.ends)
    ends = {*judged, *(end for link in changed for end in _concerned(space, link))}
    space.load_links(judged)
    pairs = {link.ends for link in changed}
    pairs |= {k.ends for id in judged for k in space.links_at(id) if k.state == "accepted"}
    space.view.notes(end for pair in pairs for end in pair)
    _evolve(space, pairs)
    stirred = {*judged, *space.revised()}
    suspects = ends | stirred | {finding.note for finding in space.findings(ends | stirred)}
    for id in ends | stirred:
        if note := space.note(id):
            suspects |= _dependants(space, note, id in stirred)
    suspects |= _overwritten(space, judged)
    # A finding ends when the evidence against it took effect, not when that was read.
    latest = max((note.since for note in space.view.notes(judged).values()), default=now)
    update_findings(space, suspects, min(now, latest))


def _concerned(space: UnitOfWork, link: Link) -> Collection[str]:
    """The ends whose findings may rest on it. A link to code bears on that code's alone."""
    code = [id for id in link.ends if (note := space.note(id)) and note.kind in _CODE]
    return code or link.ends


def _evolve(space: UnitOfWork, pairs: set[frozenset[str]]) -> None:
    statuses: dict[str, str] = {}
    for _ in range(_ROUNDS):
        for pair in sorted(map(sorted, pairs)):
            revise_pair(space, *pair)
        pairs = set()
        for id in space.revised():
            before, after = space.view.note(id), space.note(id)
            if before and after and statuses.get(id, before.status) != after.status:
                statuses[id] = after.status
                pairs |= {link.ends for link in space.links_at(id) if link.type == "supersedes"}


def _dependants(space: UnitOfWork, note: Note, stirred: bool) -> set[str]:
    """The notes whose findings may rest on this one."""
    kinds: list[str] = []
    if note.kind == "requirement" and stirred:
        kinds += ["decision"]
    was_superseded = (stored := space.view.note(note.id)) and stored.superseded_by
    if note.kind == "decision" and stirred and (note.superseded_by or was_superseded):
        kinds += ["commit", "module"]
    if note.kind in LIMITING_KINDS and (stirred or note.kind != "decision"):
        kinds += ["requirement", "decision"] if note.domain == "infrastructure" else ["requirement"]
    found = set()
    for _, other in space.neighbours(note.id, *kinds) if kinds else ():
        found.add(other.id)
        if other.kind == "decision" and note.domain == "infrastructure":
            found |= {further.id for _, further in space.neighbours(other.id, "requirement")}
    return found


def _overwritten(space: UnitOfWork, judged: Collection[str]) -> set[str]:
    """Stale commits whose files the judged notes change or remove."""
    view = space.view
    notes = view.notes(judged).values()
    paths = {p for n in notes if n.kind == "commit" or not n.current for p in n.strings("paths")}
    if not paths:
        return set()
    stale = view.notes(f.note for f in view.store.open_findings(view.scope.project, "stale_code"))
    return {id for id, note in stale.items() if not paths.isdisjoint(note.strings("paths"))}
