"""Applies the model's judgements to the graph, where nothing of higher authority stands against
them.
"""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.linking.judges.llm.comparison import PairJudgement
from fourfold.linking.judges.llm.questions import PairQuestion, question_about
from fourfold.model.records import Link, Note, Revision
from fourfold.rules.findings.conflicts import find_conflict
from fourfold.rules.revisions import revise_pair, revision_id
from fourfold.schema import link_building
from fourfold.schema.triggers import trigger_for

#: A model's own figures are not calibrated, so it only says whether it is sure. These lie either
#: side of the local judge's cut, and below a reference's 1.
_SURE, _UNSURE = 0.85, 0.4


def apply(work: UnitOfWork, rulings: Iterable[tuple[Note, PairJudgement]], now: datetime) -> None:
    denied: dict[str, dict[str, str]] = defaultdict(dict)
    for note, ruling in rulings:
        other = work.note(ruling.other)
        # While the model wrote, the other note may have been edited, or a person may have ruled.
        asked = (
            question_about(work, note, other) if other and other.version == ruling.version else None
        )
        if asked is None:
            continue
        if asked.conflict and ruling.sure:
            requirement, limit = asked.conflict
            if ruling.conflict:
                _add_conflict(work, requirement, limit, ruling.reason)
            elif ruling.conflict is False or ruling.type == "unrelated":
                denied[requirement.id][limit.id] = ruling.reason
        _apply_link(work, asked, ruling)
        _apply_revision(work, asked, ruling)
    for requirement in work.view.notes(denied).values():
        _withdraw_conflicts(work, requirement, denied[requirement.id], now)


def _put_link(work: UnitOfWork, link: Link) -> None:
    """Store a link. One that was already accepted keeps the date from which it has held."""
    old = next((k for k in work.between(link.source, link.target) if k.key == link.key), None)
    work.put_link(link.but(since=old.since) if old and old.state == "accepted" else link)


def _as_rejected(link: Link, reason: str) -> Link:
    return link.but(state="rejected", confidence=0.0, origin="llm", reason=reason)


def _apply_link(work: UnitOfWork, asked: PairQuestion, ruling: PairJudgement) -> None:
    if not asked.types:
        return
    known = [k for k in work.between(*asked.ids) if k.type != "conflicts_with"]
    if ruling.type == "unrelated":
        for old in known if ruling.sure else ():
            work.put_link(_as_rejected(old, ruling.reason))
        return
    if ruling.type not in asked.types or any(old.state == "rejected" for old in known):
        return
    ends = (*asked.types[ruling.type], ruling.type)
    if ruling.sure:
        link = link_building.make_link(ends, ruling.reason, "llm", _SURE)
        _put_link(work, link)
        for old in known:
            if old.key != link.key:
                work.drop_link(old)
    elif not known:
        work.put_link(link_building.make_link(ends, ruling.reason, "llm", _UNSURE, "proposed"))


def _apply_revision(work: UnitOfWork, asked: PairQuestion, ruling: PairJudgement) -> None:
    if not (asked.revision and ruling.sure):
        return
    note, evidence = asked.revision
    if not ruling.revision or ruling.type == "unrelated":
        # Drop the model's line about an earlier version, and let the local rules revise this one.
        for old in work.revisions(note.id):
            if (old.judge, old.evidence) == ("llm", (evidence.id,)):
                work.drop_revision(old)
                revise_pair(work, note.id, evidence.id)
        return
    types = {k.type for k in work.between(note.id, evidence.id) if k.state == "accepted"}
    trigger = trigger_for(note, evidence)
    if trigger and types and "supersedes" not in types:
        own = work.view.stamped[note.id].entry.latest.keywords
        revision = Revision(
            id=revision_id(note.id, evidence.id),
            note=note.id,
            evidence=(evidence.id,),
            trigger=trigger.name,
            judge="llm",
            at=max(note.at, evidence.since),
            context=f"{trigger.label} ({evidence.at:%Y-%m-%d}): {evidence.name}: {ruling.revision}",
            keywords=tuple(word for word in evidence.keywords[:3] if word not in own),
            caveat=trigger.caveat,
        )
        work.put_revision(revision)


def _add_conflict(work: UnitOfWork, requirement: Note, limit: Note, reason: str) -> None:
    """Add a conflict link, unless the local judge has one.

    The local judge's link is left alone, since that judge also notices when the limit is lifted.
    """
    link = link_building.make_link((requirement, limit, "conflicts_with"), reason, "llm", _SURE)
    if not any(k.key == link.key and k.origin == "local" for k in work.links_at(requirement.id)):
        _put_link(work, link)


def _withdraw_conflicts(
    work: UnitOfWork, requirement: Note, denied: dict[str, str], now: datetime
) -> None:
    """Reject the conflicts that the model denied, and resolve the finding once no cause is left."""
    for link in work.links_at(requirement.id):
        if (link.type, link.origin) == ("conflicts_with", "llm") and link.target in denied:
            # The model raised this for text since edited. Its finding resolves without our help.
            work.put_link(_as_rejected(link, denied.pop(link.target)))
    left = dict(denied)
    while (cause := find_conflict(work, requirement)) and (id := cause.against[0].id) in left:
        link = link_building.make_link((requirement, cause.against[0], "conflicts_with"), "", "llm")
        work.put_link(_as_rejected(link, left.pop(id)))
    for finding in () if cause else work.findings([requirement.id]):
        own = (finding.note, finding.state, finding.origin) == (requirement.id, "open", "local")
        # What a settled finding names is never raised again, so it keeps only what was denied.
        if own and (against := tuple(id for id in finding.against if id in denied)):
            until = max(now, finding.since)
            work.put_finding(
                finding.but(state="resolved", origin="llm", until=until, against=against)
            )
