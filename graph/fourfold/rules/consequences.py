"""Derives revisions and findings from links, by the same rules whichever judge made the links."""

from collections.abc import Collection
from datetime import datetime

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.kinds import KINDS
from fourfold.model.records import Link
from fourfold.rules.findings.detector import Changes
from fourfold.rules.findings.detectors import DETECTORS
from fourfold.rules.findings.updating import update_findings
from fourfold.rules.revisions import revise_pair
from fourfold.rules.third_notes import dependent_pairs

#: A change of status can change what that note's own links mean, as when a revert is reverted.
_ROUNDS = 4


def apply_consequences(work: UnitOfWork, judged: Collection[str], now: datetime) -> None:
    """Update the revisions and findings after some notes, or their links, have changed."""
    changed = work.changed_links()
    work.view.notes(end for link in changed for end in link.ends)
    ends = {*judged, *(end for link in changed for end in _affected_ends(work, link))}
    work.view.read_links_ahead(ends)
    work.load_links(judged)
    pairs = {link.ends for link in changed}
    pairs |= {k.ends for id in judged for k in work.links_at(id) if k.state == "accepted"}
    pairs |= {pair for link in changed for pair in dependent_pairs(work, link)}
    work.view.notes(end for pair in pairs for end in pair)
    _update_revisions(work, pairs)
    edited = {*judged, *work.revised()}
    changes = Changes(
        judged=list(work.view.notes(judged).values()),
        edited=list(filter(None, map(work.note, edited))),
        relinked=list(filter(None, map(work.note, ends - edited))),
        links=changed,
    )
    to_check = ends | edited
    for detector in DETECTORS.values():
        to_check.update(detector.affected_notes(work, changes))
    work.findings(to_check)  # In one read, which `update_findings` then needs.
    to_check |= {finding.note for finding in work.findings(ends | edited)}
    # A finding ends when the evidence against it took effect, not when that was read.
    latest = max((note.since for note in changes.judged), default=now)
    update_findings(work, to_check, min(now, latest))


def _affected_ends(work: UnitOfWork, link: Link) -> Collection[str]:
    """Return the ends whose findings may depend on a link. For a link to code, only the code."""
    code = [id for id in link.ends if (note := work.note(id)) and KINDS[note.kind].is_code]
    return code or link.ends


def _update_revisions(work: UnitOfWork, pairs: set[frozenset[str]]) -> None:
    """Revise each pair, and repeat for the supersessions of notes whose status has changed."""
    statuses: dict[str, str] = {}
    for _ in range(_ROUNDS):
        for pair in sorted(map(sorted, pairs)):
            revise_pair(work, *pair)
        pairs = set()
        for id in work.revised():
            before, after = work.view.note(id), work.note(id)
            if before and after and statuses.get(id, before.status) != after.status:
                statuses[id] = after.status
                pairs |= {link.ends for link in work.links_at(id) if link.type == "supersedes"}
