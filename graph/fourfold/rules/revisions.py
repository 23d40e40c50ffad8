"""Derives revisions from links. When a link is removed, so is the revision that it caused."""

from datetime import datetime

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.identity import digest
from fourfold.model.records import Link, Note, Revision
from fourfold.model.vocabulary import Status
from fourfold.rules.third_notes import find_ground_in_context
from fourfold.schema.link_building import full_text, gist
from fourfold.schema.triggers import is_valid_evidence, may_supersede, trigger_for
from fourfold.text.feedback import find_dropping_sentence, keeps
from fourfold.text.pieces import clip
from fourfold.text.words import terms

#: How much surer the link to one requirement must be than the next, to drop that one alone.
_CLEARLY_BEST = 0.15
_QUOTE_CHARACTERS = 220


def revision_id(note: str, evidence: str) -> str:
    return digest("revision", note, evidence)


def revise_pair(work: UnitOfWork, a: str, b: str) -> None:
    """Add, update or remove the revisions that two notes make to each other, to match their
    links."""
    for note, evidence in ((work.note(a), work.note(b)), (work.note(b), work.note(a))):
        if note is None or evidence is None:
            return
        id = revision_id(note.id, evidence.id)
        old = next((r for r in work.revisions(note.id) if r.id == id), None)
        if old and old.undone:
            continue
        links = [link for link in work.between(a, b) if link.state == "accepted"]
        new = (
            _derive_revision(work, note, evidence, links)
            if links and is_valid_evidence(evidence)
            else None
        )
        if old and old.judge != "local" and links:
            # Another judge's revision is kept as written, and only a change of status is added.
            new = old.but(status=new.status) if new and new.status else old
        elif old and new and _is_same_change(old, new):
            new = old.but(until=new.until)  # Editing the evidence does not rewrite the past.
        if new and new != old:
            work.put_revision(new)
        elif old and not new:
            work.drop_revision(old)


def _is_same_change(old: Revision, new: Revision) -> bool:
    old_label, new_label = (one.context.partition(" (")[0] for one in (old, new))
    same_ground = bool(new.status) or old_label == new_label
    return same_ground and (old.status, old.trigger) == (new.status, new.trigger)


def _derive_revision(
    work: UnitOfWork, note: Note, evidence: Note, links: list[Link]
) -> Revision | None:
    status: Status | None = None
    trigger, quote = trigger_for(note, evidence), ""
    if any(link.key == (evidence.id, note.id, "supersedes") for link in links):
        if not _supersession_applies(evidence, note):
            return None
        status = "dropped" if evidence.kind == "feedback" else "superseded"
        name, label = (
            "supersession",
            "Reverted by" if "revert" in evidence.tags else "Superseded by",
        )
    elif trigger and _is_dropped_by(work, note, evidence):
        name, label, status = trigger.name, "Dropped by", "dropped"
    elif trigger and (ground := find_ground_in_context(work, note, evidence, links)):
        name, label, quote = trigger.name, ground.label or trigger.label, ground.quote
    else:
        return None
    said = clip(quote, _QUOTE_CHARACTERS) or gist(evidence)
    return Revision(
        id=revision_id(note.id, evidence.id),
        note=note.id,
        evidence=(evidence.id,),
        trigger=name,
        judge="local",
        at=max(note.at, evidence.at, evidence.since),
        context=f"{label} ({evidence.at:%Y-%m-%d}): {evidence.name}"
        + (f": {said}" if said else ""),
        keywords=tuple(word for word in evidence.keywords[:3] if word not in note.keywords),
        status=status,
        until=_reverted_at(work, evidence) if status else None,
        caveat=bool(trigger and trigger.caveat and not status),
    )


def _supersession_applies(new: Note, old: Note) -> bool:
    """Return whether a supersession takes effect. A proposed or rejected note replaces nothing."""
    undecided = new.status in ("proposed", "rejected") and old.status != "superseded"
    return may_supersede(new, old) and not undecided


def _reverted_at(work: UnitOfWork, commit: Note) -> datetime | None:
    if commit.kind != "commit" or commit.status != "superseded":
        return None
    reverts = (r for r in work.revisions(commit.id) if r.status and not (r.undone or r.until))
    return min((revision.at for revision in reverts), default=None)


def _is_dropped_by(work: UnitOfWork, requirement: Note, feedback: Note) -> bool:
    """Return whether feedback says in so many words to drop this requirement, and no other."""
    if feedback.kind != "feedback" or feedback.status == "retired":
        return False
    if feedback.attributes.get("tracker"):
        return False  # A ticket's status is what its tracker says.
    sentence = find_dropping_sentence(full_text(feedback))
    if sentence is None:
        return False
    if keeps(full_text(feedback), sentence, f"{requirement.ref or ''} {requirement.text}"):
        return False
    said = set(terms(sentence))
    linked = {
        note.id: link.confidence
        + bool(note.ref and note.ref in sentence)
        + 0.2 * bool(said & set(terms(note.title)))
        for link, note in work.neighbours(feedback.id, "requirement")
        if link.state == "accepted"
    }
    own = linked.pop(requirement.id, 0)
    cited = requirement.ref and requirement.ref in sentence
    return bool(cited) or all(own >= other + _CLEARLY_BEST for other in linked.values())
