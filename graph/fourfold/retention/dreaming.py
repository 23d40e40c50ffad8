"""A dream: merge, settle, promote and archive, in one transaction that can be undone."""

from collections import Counter
from datetime import datetime

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.model.entries import Entry
from fourfold.model.lifecycle import Lifecycle
from fourfold.model.records import CONSOLIDATION, Link, Note, Revision
from fourfold.model.vocabulary import LinkType
from fourfold.retention import dream_journal
from fourfold.retention.dream_plan import DreamPlan, may_consolidate, settle
from fourfold.retention.lifecycle import entries_of, merged_into
from fourfold.retention.reports import Dispute, Dream, DreamStep
from fourfold.rules.revisions import revision_id
from fourfold.schema import link_reasons
from fourfold.schema.domains.declaration import GENERAL_KINDS
from fourfold.schema.retention_policy import Forgetting
from fourfold.schema.retention_score import decay_score, phase_due

#: How the reason of each link that a dream makes begins.
FOUND = "a dream found that "


class Dreamer:
    """Dreams of the shared notes and of the viewer's own."""

    def __init__(self, view: View, policy: Forgetting, now: datetime) -> None:
        self._view, self._policy, self._now = view, policy, now
        self._space = UnitOfWork(view)
        self._lives: dict[str, Lifecycle] = {}
        self._steps: list[DreamStep] = []
        self._deeds: list[dream_journal.DreamUndoEntry] = []

    def plan(self) -> Dream:
        """Nothing is written before `commit`."""
        view, policy = self._view, self._policy
        entries = entries_of(
            view, lambda domain, kind: kind in GENERAL_KINDS or policy.curve(domain, kind).working
        )
        notes = view.notes(sorted(entry.id for entry in entries))
        stated = {id: note.at for id, note in notes.items()}
        for duplicate in (note for note in notes.values() if note.stage == "merged"):
            kept = merged_into(view, duplicate)
            stated[kept.id] = max(stated.get(kept.id, kept.at), duplicate.at)
        remarks = [n.but(at=stated[n.id]) for n in notes.values() if may_consolidate(n)]
        self._space.load_links(note.id for note in remarks)
        queued = []
        for outcome in list(settle(remarks, self._lasts, self._rulings)):
            a, b = outcome.kept, outcome.other
            if outcome.action == "queued":
                titles = a.title, b.title
                queued.append(Dispute(notes=(a.id, b.id), titles=titles, reason=outcome.reason))
            else:
                self._retire(outcome)
        merged = {step.note for step in self._steps if step.action == "merged"}
        for note in notes.values():
            if note.stage not in ("merged", "suppressed") and note.id not in merged:
                self._stage(note)
        archived = {step.note for step in self._steps if step.action == "archived"}
        return Dream(
            steps=tuple(self._steps),
            queued=tuple(q for q in queued if archived.isdisjoint(q.notes)),
        )

    def commit(self, id: str, number: int) -> None:
        viewer, deeds = self._view.scope.viewer, tuple(self._deeds)
        page = dream_journal.DreamRecord(at=self._now, by=viewer, deeds=deeds, number=number)
        self._space.state |= dream_journal.with_record(self._view, id, page)
        dream_journal.commit(self._space, self._lives, page)

    def _entry(self, id: str) -> Entry:
        entry = self._view.stamped[id].entry
        return entry.but(life=self._lives[id]) if id in self._lives else entry

    def _lasts(self, note: Note) -> bool:
        return decay_score(self._entry(note.id), self._policy, self._now) is None

    def _rulings(self, a: Note, b: Note) -> list[Link] | None:
        own = {revision_id(a.id, b.id), revision_id(b.id, a.id)}
        if any(r.undone and r.id in own for n in (a, b) for r in self._space.revisions(n.id)):
            return None
        return [k for k in self._space.between(a.id, b.id) if k.origin in ("agent", "person")]

    def _retire(self, outcome: DreamPlan) -> None:
        """On an agent's authority, so that no judge takes it back and a person's verdict can."""
        space, kept, other = self._space, outcome.kept, outcome.other
        merging = outcome.action == "merged"
        type: LinkType = "consolidated_from" if merging else "supersedes"
        link = link_reasons.link((kept, other, type), FOUND + outcome.reason, "agent")
        linked = not self._rulings(kept, other)
        if linked:
            space.put_link(link.but(since=max(link.since, self._now)))
        label = "Merged into" if merging else "Superseded by"
        revision = Revision(
            id=revision_id(other.id, kept.id),
            note=other.id,
            evidence=(kept.id,),
            trigger=CONSOLIDATION if merging else "supersession",
            judge="agent",
            at=max(link.since, self._now),
            context=f"{label} ({self._now:%Y-%m-%d}): {kept.name}",
            status="superseded",
        )
        space.put_revision(revision)
        if merging and (tags := tuple(tag for tag in other.tags if tag not in kept.tags)):
            gain = {"id": revision_id(kept.id, other.id), "note": kept.id, "evidence": (other.id,)}
            space.put_revision(revision.but(**gain, context="", status=None, tags=tags))
        theirs = (self._entry(other.id).life or Lifecycle()).uses if merging else ()
        if theirs:
            life = self._entry(kept.id).life or Lifecycle()
            self._lives[kept.id] = life.with_uses(Counter([*life.uses, *theirs]))
        step = DreamStep(
            action="merged" if merging else "superseded",
            note=other.id,
            title=other.title,
            reason=outcome.reason,
            kept=kept.id,
        )
        self._record(step, linked=linked, uses=theirs)

    def _stage(self, note: Note) -> None:
        entry = self._entry(note.id)
        life, due = entry.life or Lifecycle(), phase_due(entry, self._policy, self._now)
        was = life.phase_at(entry.latest.recorded)
        if due == was:
            return
        # A clock that is behind the writer's must not make the step look already overtaken.
        entered = max(self._now, life.touched(entry.latest.recorded))
        self._lives[note.id] = life.but(phase=due, entered=entered)
        found = decay_score(entry, self._policy, self._now)
        why = f"it scores {found:.2g} after {len(life.uses)} uses" if found is not None else ""
        step = DreamStep(
            action=due, note=note.id, title=note.title, reason=why or "it does not fade"
        )
        self._record(step, was=was)

    def _record(self, step: DreamStep, **undoing: object) -> None:
        self._steps.append(step)
        deed = dream_journal.DreamUndoEntry(action=step.action, note=step.note, kept=step.kept)
        self._deeds.append(deed.but(**undoing))
