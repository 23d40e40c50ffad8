"""Putting a model's rulings into the graph, as far as its authority goes."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.linking.judges.llm.comparison import PairJudgement
from fourfold.linking.judges.llm.questions import PairQuestion, question
from fourfold.model.records import Link, Note, Revision
from fourfold.rules.findings.conflicts import conflict
from fourfold.rules.revisions import revise_pair, revision_id
from fourfold.schema import link_reasons
from fourfold.schema.triggers import trigger_for

#: A model's own figures are not calibrated, so it only says whether it is sure. These lie either
#: side of the local judge's cut, and below a reference's 1.
_SURE, _UNSURE = 0.85, 0.4


def apply(space: UnitOfWork, rulings: Iterable[tuple[Note, PairJudgement]], now: datetime) -> None:
    denied: dict[str, dict[str, str]] = defaultdict(dict)
    for note, ruling in rulings:
        other = space.note(ruling.other)
        # While the model wrote, the other note may have been edited, or a person may have ruled.
        asked = question(space, note, other) if other and other.version == ruling.version else None
        if asked is None:
            continue
        if asked.conflict and ruling.sure:
            requirement, limit = asked.conflict
            if ruling.conflict:
                _raise(space, requirement, limit, ruling.reason)
            elif ruling.conflict is False or ruling.type == "unrelated":
                denied[requirement.id][limit.id] = ruling.reason
        _link(space, asked, ruling)
        _revise(space, asked, ruling)
    for requirement in space.view.notes(denied).values():
        _withdraw(space, requirement, denied[requirement.id], now)


def _put(space: UnitOfWork, link: Link) -> None:
    """A link that is confirmed has held since it was first made."""
    old = next((k for k in space.between(link.source, link.target) if k.key == link.key), None)
    space.put_link(link.but(since=old.since) if old and old.state == "accepted" else link)


def _rejected(link: Link, reason: str) -> Link:
    return link.but(state="rejected", confidence=0.0, origin="llm", reason=reason)


def _link(space: UnitOfWork, asked: PairQuestion, ruling: PairJudgement) -> None:
    if not asked.types:
        return
    known = [k for k in space.between(*asked.ids) if k.type != "conflicts_with"]
    if ruling.type == "unrelated":
        for old in known if ruling.sure else ():
            space.put_link(_rejected(old, ruling.reason))
        return
    if ruling.type not in asked.types or any(old.state == "rejected" for old in known):
        return
    ends = (*asked.types[ruling.type], ruling.type)
    if ruling.sure:
        link = link_reasons.link(ends, ruling.reason, "llm", _SURE)
        _put(space, link)
        for old in known:
            if old.key != link.key:
                space.drop_link(old)
    elif not known:
        space.put_link(link_reasons.link(ends, ruling.reason, "llm", _UNSURE, "proposed"))


def _revise(space: UnitOfWork, asked: PairQuestion, ruling: PairJudgement) -> None:
    if not (asked.revision and ruling.sure):
        return
    note, evidence = asked.revision
    if not ruling.revision or ruling.type == "unrelated":
        # Its line about an earlier version gives way to whatever the local rules say of this one.
        for old in space.revisions(note.id):
            if (old.judge, old.evidence) == ("llm", (evidence.id,)):
                space.drop_revision(old)
                revise_pair(space, note.id, evidence.id)
        return
    types = {k.type for k in space.between(note.id, evidence.id) if k.state == "accepted"}
    trigger = trigger_for(note, evidence)
    if trigger and types and "supersedes" not in types:
        own = space.view.stamped[note.id].entry.latest.keywords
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
        space.put_revision(revision)


def _raise(space: UnitOfWork, requirement: Note, limit: Note, reason: str) -> None:
    """What the local judge saw stays its own, since it also sees when the limit is lifted."""
    link = link_reasons.link((requirement, limit, "conflicts_with"), reason, "llm", _SURE)
    if not any(k.key == link.key and k.origin == "local" for k in space.links_at(requirement.id)):
        _put(space, link)


def _withdraw(space: UnitOfWork, requirement: Note, denied: dict[str, str], now: datetime) -> None:
    """A warning may have several causes. It stands until the last of them is denied."""
    for link in space.links_at(requirement.id):
        if (link.type, link.origin) == ("conflicts_with", "llm") and link.target in denied:
            # Its own warning, about words since edited. That resolves itself, and may come again.
            space.put_link(_rejected(link, denied.pop(link.target)))
    left = dict(denied)
    while (cause := conflict(space, requirement)) and (id := cause.against[0].id) in left:
        link = link_reasons.link((requirement, cause.against[0], "conflicts_with"), "", "llm")
        space.put_link(_rejected(link, left.pop(id)))
    for finding in () if cause else space.findings([requirement.id]):
        own = (finding.note, finding.state, finding.origin) == (requirement.id, "open", "local")
        # What a settled finding names is never raised again, so it keeps only what was denied.
        if own and (against := tuple(id for id in finding.against if id in denied)):
            until = max(now, finding.since)
            space.put_finding(
                finding.but(state="resolved", origin="llm", until=until, against=against)
            )
