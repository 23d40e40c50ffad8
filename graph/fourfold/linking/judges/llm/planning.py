"""Plans the calls that a batch of notes still needs. Each note is the subject of three at most."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.inference.llm.interface import ChatRequest
from fourfold.linking.judges.llm import comparison, construction, discussions
from fourfold.linking.judges.llm.answers import AnswerCache, Step
from fourfold.linking.judges.llm.candidates import questions_for
from fourfold.linking.judges.llm.questions import PairQuestion
from fourfold.model.records import Note

#: The reply to this many takes about 2,400 tokens, which a hosted model writes within the time-out.
_PAIRS_IN_A_CALL = 24


@dataclass(frozen=True, slots=True)
class PlannedCall:
    step: Step
    notes: Sequence[Note]
    request: ChatRequest
    questions: Sequence[PairQuestion] = ()
    comments: Sequence[Note] = ()

    def compared(self, id: str) -> dict[str, int]:
        """Return the notes that the call compares with this one, with their versions."""
        others = [*self.comments, *(q.second for q in self.questions if q.first.id == id)]
        return {other.id: other.version for other in others}


def plan(
    work: UnitOfWork, notes: Sequence[Note], answers: AnswerCache, texts: Mapping[str, str]
) -> list[PlannedCall]:
    """Group notes into calls. One whose call failed goes alone, so it cannot spoil another's."""
    groups: dict[str, list[Note]] = {}
    for note in notes:
        if not (answer := answers.get(note, "construction")).given:
            groups.setdefault(note.id if answer.failures else note.domain, []).append(note)
    calls = [
        PlannedCall("construction", own, construction.build_request(texts, own))
        for own in groups.values()
    ]
    for questions in _group_questions(work, notes, answers):
        subjects = list({q.first.id: q.first for q in questions}.values())
        calls.append(
            PlannedCall(
                "comparison", subjects, comparison.build_request(texts, questions), questions
            )
        )
    for note in notes:
        if (comments := answers.comments(note)) and not answers.get(note, "discussion").given:
            request = discussions.build_request(texts, note, comments)
            calls.append(PlannedCall("discussion", [note], request, comments=comments))
    return calls


def _group_questions(
    work: UnitOfWork, notes: Sequence[Note], answers: AnswerCache
) -> Iterator[list[PairQuestion]]:
    posed: set[frozenset[str]] = set()

    def covered(note: Note, other: Note) -> bool:
        return frozenset((note.id, other.id)) in posed or answers.covers(note, other)

    shared: list[PairQuestion] = []
    for note in notes:
        answer = answers.get(note, "comparison")
        own = [] if answer.given else questions_for(work, note, covered)
        posed.update(question.ids for question in own)
        if own and answer.failures:
            yield own
        elif len(shared) + len(own) > _PAIRS_IN_A_CALL:
            yield shared
            shared = own
        else:
            shared += own
    if shared:
        yield shared
