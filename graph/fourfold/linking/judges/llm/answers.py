"""Caches the model's answers in the store, by note, so that no batch or retry pays for one twice.

They are not exported.
"""

from collections.abc import Collection, Mapping
from typing import Literal

from pydantic import Field

from fourfold.graph.view import View
from fourfold.linking.judges.llm import comparison, construction, discussions
from fourfold.linking.judges.llm.comparison import PairJudgement
from fourfold.model.identity import digest
from fourfold.model.records import Note, Record, Revision
from fourfold.model.vocabulary import DOMAIN_NAMES

Step = Literal["construction", "comparison", "discussion"]

PREFIX = "llm answer "


class CachedAnswer(Record):
    basis: str
    """A digest of the model, the prompts and the note's version. If it differs, the answer is void.
    """
    given: bool = False
    """Whether the model has answered."""
    failures: int = 0
    compared: dict[str, int] = Field(default_factory=dict)
    """The other notes that the model was shown, with their versions."""
    revision: Revision | None = None
    rulings: tuple[PairJudgement, ...] = ()
    """This and `revision` are emptied by the commit that puts them into the graph."""


class AnswerCache:
    def __init__(self, view: View, model: str, texts: Mapping[str, str]) -> None:
        self._view = view
        self._constructing = {
            name: digest(model, construction.instructions(texts, name)) for name in DOMAIN_NAMES
        }
        self._comparing = digest(model, comparison.instructions(texts, DOMAIN_NAMES))
        self._distilling = digest(model, discussions.instructions(texts))
        self._comments: dict[str, list[Note]] = {}
        self._stored: dict[str, dict[str, str]] = {}

    def steps(self, note: Note) -> list[Step]:
        steps: list[Step] = ["construction", "comparison"]
        return [*steps, "discussion"] if self.comments(note) else steps

    def comments(self, note: Note) -> list[Note]:
        if note.id not in self._comments:
            self._comments[note.id] = discussions.comments_on(self._view, note)
        return self._comments[note.id]

    def get(self, note: Note, step: Step) -> CachedAnswer:
        asked = self._comparing if step == "comparison" else self._constructing[note.domain]
        if step == "discussion":
            asked = digest(self._distilling, [f"{n.id} {n.version}" for n in self.comments(note)])
        blank = CachedAnswer(basis=digest(asked, note.version))
        stored = self._stored_for(note).get(_key(note, step))
        answer = CachedAnswer.model_validate_json(stored) if stored else blank
        return answer if answer.basis == blank.basis else blank

    def edit(self, note: Note, step: Step, **changes: object) -> dict[str, str]:
        """Change a cached answer, and return the state to commit."""
        state = {_key(note, step): self.get(note, step).but(**changes).model_dump_json()}
        self._stored_for(note).update(state)
        return state

    def covers(self, note: Note, other: Note) -> bool:
        """Say whether the present version of `note` was judged as a candidate of `other`."""
        return self.get(other, "comparison").compared.get(note.id) == note.version

    def _stored_for(self, note: Note) -> dict[str, str]:
        if note.id not in self._stored:
            view = self._view
            self._stored[note.id] = view.state(f"{PREFIX}{note.id} ")
        return self._stored[note.id]


def remove_purged(key: str, value: str, purged: Collection[str]) -> str | None:
    """Remove purged notes from a stored answer. Return None if it belongs to one of them."""
    if key.removeprefix(PREFIX).partition(" ")[0] in purged:
        return None
    if not any(id in value for id in purged):
        return value
    answer = CachedAnswer.model_validate_json(value)
    is_void = answer.revision and any(id in purged for id in answer.revision.evidence)
    return answer.but(
        revision=None if is_void else answer.revision,
        compared={id: version for id, version in answer.compared.items() if id not in purged},
        rulings=tuple(ruling for ruling in answer.rulings if ruling.other not in purged),
    ).model_dump_json()


def _key(note: Note, step: Step) -> str:
    return f"{PREFIX}{note.id} {step}"
