"""The LLM judge: it asks what has not been answered yet, and applies every answer that it has."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.inference.llm.budgeted_calls import ask
from fourfold.inference.llm.faults import Fault
from fourfold.inference.llm.interface import Chat
from fourfold.inference.llm.ledger import Ledger
from fourfold.inference.llm.options import LLM
from fourfold.linking.judges.llm import comparison, construction, rulings
from fourfold.linking.judges.llm.answers import STEPS, AnswerCache
from fourfold.linking.judges.llm.grounding import Dropped
from fourfold.linking.judges.llm.planning import PlannedCall, plan
from fourfold.linking.judges.llm.questions import may_be_sent
from fourfold.model.records import Note
from fourfold.model.times import Clock
from fourfold.stores.records import Change, StaleError


@dataclass(frozen=True, slots=True)
class JudgingFailure:
    fault: Fault
    failures: int = 0
    """Of calls about this note alone, or 0 if this one was not."""


class LLMJudge:
    """Judges one batch. A fault is not raised but kept, so that what was paid for still counts."""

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
        self.setbacks: dict[str, JudgingFailure] = {}
        """The notes that are not done."""
        self.halt: Fault | None = None
        """Why no more calls should be made for now."""

    def rule(self, space: UnitOfWork, ids: list[str]) -> None:
        notes = [note for note in space.view.notes(ids).values() if may_be_sent(note)]
        answers = AnswerCache(space.view, self._options.model, self._texts)
        untried = [note for note in notes if note.id not in self.setbacks]
        for call in plan(space, untried, answers, self._texts):
            if self.halt:
                self.setbacks = {
                    n.id: JudgingFailure(self.halt) for n in call.notes
                } | self.setbacks
            else:
                self._renew(ids)
                self._make(call, space, answers)
        self._apply(space, notes, answers)

    def _make(self, call: PlannedCall, space: UnitOfWork, answers: AnswerCache) -> None:
        dropped = Dropped()
        try:
            reply = ask(self._client, self._ledger, self._options, call.request)
            if call.step == "construction":
                revisions = construction.read(reply, call.notes, dropped)
                given: dict[str, dict[str, object]] = {
                    id: {"revision": revision} for id, revision in revisions.items()
                }
            else:
                given = {
                    id: {"rulings": tuple(found), "compared": call.compared(id)}
                    for id, found in comparison.read(reply, call.questions, dropped).items()
                }
        except Fault as fault:
            self.halt = fault if self._ledger.failed(fault) else None
            self._set_back(call, call.notes, fault, space, answers)
            return
        # What was erased while the model read it must not come back in a kept answer.
        shown = {n.id for n in call.notes} | {id for n in call.notes for id in call.compared(n.id)}
        if shown - space.view.stored_ids(shown):
            raise StaleError("a note was erased")
        state: dict[str, str] = {}
        for note in call.notes:
            if note.id in given:
                state |= answers.edit(note, call.step, given=True, **given[note.id])
        self._ledger.succeeded(dropped, state)
        if passed_over := [note for note in call.notes if note.id not in given]:
            omission = Fault("malformed", "the reply left the note out")
            self._set_back(call, passed_over, omission, space, answers)

    def _set_back(
        self,
        call: PlannedCall,
        notes: Sequence[Note],
        fault: Fault,
        space: UnitOfWork,
        answers: AnswerCache,
    ) -> None:
        change = Change()
        for note in notes:
            failures = 0
            if fault.blames_notes:
                failures = answers.get(note, call.step).failures + 1
                change.state |= answers.edit(note, call.step, failures=failures)
            setback = JudgingFailure(fault, failures if len(call.notes) == 1 else 0)
            earlier = self.setbacks.get(note.id, setback)
            self.setbacks[note.id] = max(setback, earlier, key=lambda one: one.failures)
        if change.state:
            space.view.commit(change)

    def _apply(self, space: UnitOfWork, notes: list[Note], answers: AnswerCache) -> None:
        ruled = [(n, ruling) for n in notes for ruling in answers.get(n, "comparison").rulings]
        rulings.apply(space, ruled, self._clock())
        for note in notes:
            if revision := answers.get(note, "construction").revision:
                construction.apply(space, revision)
            for step in STEPS:
                # A note with nothing to be compared with is done as well.
                if answers.get(note, step).given or note.id not in self.setbacks:
                    space.state |= answers.edit(note, step, given=True, revision=None, rulings=())
