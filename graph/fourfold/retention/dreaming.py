"""Runs a dream, which merges, supersedes, promotes and archives notes.

It is one transaction, and can be undone.
"""

from collections import Counter
from datetime import datetime

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.model.entries import Entry
from fourfold.model.lifecycle import Lifecycle
from fourfold.model.records import CONSOLIDATION, Link, Note, Revision
from fourfold.model.vocabulary import LinkType
from fourfold.retention import dream_journal
from fourfold.retention.dream_plan import DreamPlan, may_consolidate, plan_dream
from fourfold.retention.lifecycle import entries_of, merged_into
from fourfold.retention.reports import Dispute, Dream, DreamStep
from fourfold.rules.revisions import revision_id
from fourfold.schema import link_building
from fourfold.schema.domains.declaration import GENERAL_KINDS
from fourfold.schema.retention_policy import Forgetting
from fourfold.schema.retention_score import decay_score, phase_due

#: How the reason of each link that a dream makes begins.
REASON_PREFIX = "a dream found that "


class Dreamer:
    """Plans and commits one dream over the shared notes and the viewer's own."""

    def __init__(self, view: View, policy: Forgetting, now: datetime) -> None:
        self._view, self._policy, self._now = view, policy, now
        self._work = UnitOfWork(view)
        self._lifecycles: dict[str, Lifecycle] = {}
        self._steps: list[DreamStep] = []
        self._undo_entries: list[dream_journal.DreamUndoEntry] = []

    def plan(self) -> Dream:
        """Work out the dream's steps. Nothing is written before `commit`."""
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
        self._work.load_links(note.id for note in remarks)
        queued = []
        for outcome in list(plan_dream(remarks, self._is_permanent, self._verdicts_on)):
            a, b = outcome.kept, outcome.other
            if outcome.action == "queued":
                titles = a.title, b.title
                queued.append(Dispute(notes=(a.id, b.id), titles=titles, reason=outcome.reason))
            else:
                self._retire(outcome)
        merged = {step.note for step in self._steps if step.action == "merged"}
        for note in notes.values():
            if note.stage not in ("merged", "suppressed") and note.id not in merged:
                self._update_phase(note)
        archived = {step.note for step in self._steps if step.action == "archived"}
        return Dream(
            steps=tuple(self._steps),
            queued=tuple(q for q in queued if archived.isdisjoint(q.notes)),
        )

    def commit(self, id: str, number: int) -> None:
        viewer, undo_entries = self._view.scope.viewer, tuple(self._undo_entries)
        record = dream_journal.DreamRecord(
            at=self._now, by=viewer, deeds=undo_entries, number=number
        )
        self._work.state |= dream_journal.with_record(self._view, id, record)
        dream_journal.commit(self._work, self._lifecycles, record)

    def _entry(self, id: str) -> Entry:
        entry = self._view.stamped[id].entry
        return entry.but(life=self._lifecycles[id]) if id in self._lifecycles else entry

    def _is_permanent(self, note: Note) -> bool:
        return decay_score(self._entry(note.id), self._policy, self._now) is None

    def _verdicts_on(self, a: Note, b: Note) -> list[Link] | None:
        own = {revision_id(a.id, b.id), revision_id(b.id, a.id)}
        if any(r.undone and r.id in own for n in (a, b) for r in self._work.revisions(n.id)):
            return None
        return [k for k in self._work.between(a.id, b.id) if k.origin in ("agent", "person")]

    def _retire(self, outcome: DreamPlan) -> None:
        """Merge or supersede a note.

        It is done with an agent's authority, so that a person's verdict can take it back but a
        judge cannot.
        """
        work, kept, other = self._work, outcome.kept, outcome.other
        merging = outcome.action == "merged"
        type: LinkType = "consolidated_from" if merging else "supersedes"
        link = link_building.make_link((kept, other, type), REASON_PREFIX + outcome.reason, "agent")
        linked = not self._verdicts_on(kept, other)
        if linked:
            work.put_link(link.but(since=max(link.since, self._now)))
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
        work.put_revision(revision)
        if merging and (tags := tuple(tag for tag in other.tags if tag not in kept.tags)):
            gain = {"id": revision_id(kept.id, other.id), "note": kept.id, "evidence": (other.id,)}
            work.put_revision(revision.but(**gain, context="", status=None, tags=tags))
        theirs = (self._entry(other.id).life or Lifecycle()).uses if merging else ()
        if theirs:
            lifecycle = self._entry(kept.id).life or Lifecycle()
            self._lifecycles[kept.id] = lifecycle.with_uses(Counter([*lifecycle.uses, *theirs]))
        step = DreamStep(
            action="merged" if merging else "superseded",
            note=other.id,
            title=other.title,
            reason=outcome.reason,
            kept=kept.id,
        )
        self._record(step, linked=linked, uses=theirs)

    def _update_phase(self, note: Note) -> None:
        """Move a note to the phase that its retention score calls for."""
        entry = self._entry(note.id)
        lifecycle, due = entry.life or Lifecycle(), phase_due(entry, self._policy, self._now)
        was = lifecycle.phase_at(entry.latest.recorded)
        if due == was:
            return
        # If this clock is behind the writer's, the new phase must still not predate the last write.
        entered = max(self._now, lifecycle.touched(entry.latest.recorded))
        self._lifecycles[note.id] = lifecycle.but(phase=due, entered=entered)
        found = decay_score(entry, self._policy, self._now)
        uses = len(lifecycle.uses)
        why = f"it scores {found:.3f} after {uses} reported uses" if found is not None else ""
        step = DreamStep(
            action=due, note=note.id, title=note.title, reason=why or "it does not fade"
        )
        self._record(step, was=was)

    def _record(self, step: DreamStep, **undo_fields: object) -> None:
        self._steps.append(step)
        undo_entry = dream_journal.DreamUndoEntry(
            action=step.action, note=step.note, kept=step.kept
        )
        self._undo_entries.append(undo_entry.but(**undo_fields))
