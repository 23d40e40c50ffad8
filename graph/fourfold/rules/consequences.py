"""Whoever decides the links, their revisions and findings follow by the same rules."""

from collections.abc import Collection
from datetime import datetime

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.kinds import KINDS
from fourfold.model.records import Link
from fourfold.rules.findings.detector import Changes
from fourfold.rules.findings.detectors import DETECTORS
from fourfold.rules.findings.raising import update_findings
from fourfold.rules.revisions import revise_pair

#: A change of status can change what that note's own links mean, as when a revert is reverted.
_ROUNDS = 4


def follow(space: UnitOfWork, judged: Collection[str], now: datetime) -> None:
    changed = space.changed_links()
    space.view.notes(end for link in changed for end in link.ends)
    ends = {*judged, *(end for link in changed for end in _concerned(space, link))}
    space.load_links(judged)
    pairs = {link.ends for link in changed}
    pairs |= {k.ends for id in judged for k in space.links_at(id) if k.state == "accepted"}
    space.view.notes(end for pair in pairs for end in pair)
    _evolve(space, pairs)
    edited = {*judged, *space.revised()}
    changes = Changes(
        judged=list(space.view.notes(judged).values()),
        edited=list(filter(None, map(space.note, edited))),
        relinked=list(filter(None, map(space.note, ends - edited))),
        links=changed,
    )
    suspects = ends | edited | {finding.note for finding in space.findings(ends | edited)}
    for detector in DETECTORS.values():
        suspects.update(detector.affected_notes(space, changes))
    # A finding ends when the evidence against it took effect, not when that was read.
    latest = max((note.since for note in changes.judged), default=now)
    update_findings(space, suspects, min(now, latest))


def _concerned(space: UnitOfWork, link: Link) -> Collection[str]:
    """The ends whose findings may rest on it. A link to code bears on that code's alone."""
    code = [id for id in link.ends if (note := space.note(id)) and KINDS[note.kind].is_code]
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
