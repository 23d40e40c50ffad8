"""The LLM judge: it asks what has not been answered yet, and applies every answer that it has."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.inference.llm.budgeted_calls import ask
from fourfold.inference.llm.faults import Fault
from fourfold.inference.llm.interface import Chat
from fourfold.inference.llm.ledger import Ledger
from fourfold.inference.llm.options import LLM
from fourfold.linking.judges.llm import comparison, construction, discussions, rulings
from fourfold.linking.judges.llm.answers import AnswerCache
from fourfold.linking.judges.llm.grounding import DroppedCounts
from fourfold.linking.judges.llm.planning import PlannedCall, plan
from fourfold.linking.judges.llm.questions import may_be_sent
from fourfold.model.records import Note
from fourfold.model.times import Clock
from fourfold.stores.records import Change, StaleError


@dataclass(frozen=True, slots=True)
class JudgingFailure:
    fault: Fault
    failures: int = 0
    """How often the note has failed, if this call was about it alone. Otherwise 0."""


class LLMJudge:
    """Judges one batch. Faults are recorded, not raised, so paid answers are still applied."""

    def __init__(
        self,
        options: LLM,
        client: Chat,
        texts: Mapping[str, str],
        ledger: Ledger,
        clock: Clock,
        renew: Callable[[list[str]], None],
    ) -> None:
        """`renew` extends the lease on these notes' jobs before each call, or raises."""
        self._options, self._client, self._texts = options, client, texts
        self._ledger, self._clock, self._renew = ledger, clock, renew
        self.failures: dict[str, JudgingFailure] = {}
        """Why each unfinished note failed, by id."""
        self.halt: Fault | None = None
        """Why no more calls should be made for now."""

    def rule(self, work: UnitOfWork, ids: list[str]) -> None:
        notes = [note for note in work.view.notes(ids).values() if may_be_sent(note)]
        answers = AnswerCache(work.view, self._options.model, self._texts)
        untried = [note for note in notes if note.id not in self.failures]
        for call in plan(work, untried, answers, self._texts):
            if self.halt:
                self.failures = {
                    n.id: JudgingFailure(self.halt) for n in call.notes
                } | self.failures
            else:
                self._renew(ids)
                self._make_call(call, work, answers)
        self._apply(work, notes, answers)

    def _make_call(self, call: PlannedCall, work: UnitOfWork, answers: AnswerCache) -> None:
        dropped = DroppedCounts()
        try:
            reply = ask(self._client, self._ledger, self._options, call.request)
            if call.step == "construction":
                revisions = construction.parse_reply(reply, call.notes, dropped)
                given: dict[str, dict[str, object]] = {
                    id: {"revision": revision} for id, revision in revisions.items()
                }
            elif call.step == "discussion":
                (ticket,) = call.notes
                decided = discussions.parse_reply(reply, ticket, call.comments, dropped)
                given = {ticket.id: {"revision": decided}}
            else:
                given = {
                    id: {"rulings": tuple(found), "compared": call.compared(id)}
                    for id, found in comparison.parse_reply(reply, call.questions, dropped).items()
                }
        except Fault as fault:
            self.halt = fault if self._ledger.failed(fault) else None
            self._record_failure(call, call.notes, fault, work, answers)
            return
        # A note that was erased during the call must not survive in a cached answer.
        shown = {n.id for n in call.notes} | {id for n in call.notes for id in call.compared(n.id)}
        if shown - work.view.stored_ids(shown):
            raise StaleError("a note was erased")
        state: dict[str, str] = {}
        for note in call.notes:
            if note.id in given:
                state |= answers.edit(note, call.step, given=True, **given[note.id])
        self._ledger.succeeded(dropped, state)
        if passed_over := [note for note in call.notes if note.id not in given]:
            omission = Fault("malformed", "the reply left the note out")
            self._record_failure(call, passed_over, omission, work, answers)

    def _record_failure(
        self,
        call: PlannedCall,
        notes: Sequence[Note],
        fault: Fault,
        work: UnitOfWork,
        answers: AnswerCache,
    ) -> None:
        change = Change()
        for note in notes:
            failures = 0
            if fault.blames_notes:
                failures = answers.get(note, call.step).failures + 1
                change.state |= answers.edit(note, call.step, failures=failures)
            failure = JudgingFailure(fault, failures if len(call.notes) == 1 else 0)
            earlier = self.failures.get(note.id, failure)
            self.failures[note.id] = max(failure, earlier, key=lambda one: one.failures)
        if change.state:
            work.view.commit(change)

    def _apply(self, work: UnitOfWork, notes: list[Note], answers: AnswerCache) -> None:
        ruled = [(n, ruling) for n in notes for ruling in answers.get(n, "comparison").rulings]
        rulings.apply(work, ruled, self._clock())
        for note in notes:
            if not answers.comments(note):  # It may have had more, which were deleted since.
                construction.apply(work, discussions.empty_revision(note))
            for step in answers.steps(note):
                if revision := answers.get(note, step).revision:
                    construction.apply(work, revision)
                # A note with nothing to be compared with is done as well.
                if answers.get(note, step).given or note.id not in self.failures:
                    work.state |= answers.edit(note, step, given=True, revision=None, rulings=())
