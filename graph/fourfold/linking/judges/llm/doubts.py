"""Asks the model whether changed lines undo a reason, where the guard's own score cannot tell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import BaseModel, JsonValue, ValidationError

from fourfold.graph.view import View
from fourfold.inference.llm.backends import open_chat
from fourfold.inference.llm.budgeted_calls import ask
from fourfold.inference.llm.faults import Fault
from fourfold.inference.llm.interface import ChatRequest
from fourfold.inference.llm.ledger import Ledger
from fourfold.inference.llm.options import LLM
from fourfold.linking.judges.llm import prompts
from fourfold.linking.judges.llm.grounding import (
    LINE_CHARACTERS,
    SHORTEST_LONE_QUOTE,
    DroppedCounts,
    find_words,
)
from fourfold.model.identity import digest
from fourfold.model.records import Record

_PREFIX = "llm doubt "
_REPLY_TOKENS = 80

_FORMAT = """Under each case's label (w1, w2, …) it has an object with:
- "quote": the words of the case's "reason" that your answer rests on, copied exactly;
- "undoes": true or false;
- "sure": true only if the reason and the lines settle your answer."""


class Doubt(Record):
    """A reason, and the change that may undo it. Both are masked."""

    note: str
    path: str
    reason: str
    diff: str


@dataclass(frozen=True, slots=True)
class Decision:
    undoes: bool
    quote: str
    """The words of the reason that it rests on."""


class _ReplyEntry(BaseModel):
    quote: str
    undoes: bool
    sure: bool


class _CachedDecision(Record):
    """It holds only the place of its quote, so that no words outlive a purge."""

    undoes: bool | None = None
    span: tuple[int, int] = (0, 0)


def decide(
    view: View, ledger: Ledger, options: LLM, doubts: Sequence[Doubt]
) -> tuple[dict[Doubt, Decision], Fault | None]:
    """Return the sure decisions, from the cache and one call, and the fault that kept any back."""
    try:
        told = f"{prompts.load(options.prompts)['warning.md']}\n\n{prompts.DATA_RULE} {_FORMAT}"
    except Fault as fault:
        return {}, fault
    notes = view.notes(doubt.note for doubt in doubts).values()
    kept_back = {note.id for note in notes if note.attributes.get("llm") is False}
    keys = {
        doubt: _PREFIX + digest(options.model, told, doubt.path, doubt.reason, doubt.diff)
        for doubt in doubts
        if doubt.note not in kept_back
    }
    known = {k: cached for key in keys.values() for k, cached in view.state(key).items()}
    failure = None
    if asked := {key: doubt for doubt, key in keys.items() if key not in known}:
        try:
            known |= _ask(ledger, options, told, asked)
        except Fault as fault:
            ledger.failed(failure := fault)
    decisions = {}
    for doubt, key in keys.items():
        cached = _CachedDecision.model_validate_json(known.get(key, "{}"))
        if cached.undoes is not None:
            decisions[doubt] = Decision(cached.undoes, _one_line(doubt)[slice(*cached.span)])
    return decisions, failure


def _ask(ledger: Ledger, options: LLM, told: str, asked: Mapping[str, Doubt]) -> dict[str, str]:
    keys = {f"w{number}": key for number, key in enumerate(asked, 1)}
    cases: dict[str, JsonValue] = {
        label: asked[key].model_dump(exclude={"note"}) for label, key in keys.items()
    }
    flag: JsonValue = {"type": "boolean"}
    entry = {"quote": prompts.string_schema(LINE_CHARACTERS), "undoes": flag, "sure": flag}
    request = ChatRequest(
        told,
        prompts.encode_data({"cases": cases}),
        prompts.reply_schema(list(keys), prompts.object_schema(entry)),
        _REPLY_TOKENS * len(keys),
    )
    reply, dropped, answers = ask(open_chat(options), ledger, options, request), DroppedCounts(), {}
    for label, key in keys.items():
        try:
            said = _ReplyEntry.model_validate(reply.get(label))
            answers[key] = _checked(said, asked[key], dropped).model_dump_json()
        except ValidationError:
            dropped["missing or malformed entry"] += 1
    if not answers:
        raise Fault("malformed", "the reply judges none of the warnings")
    ledger.succeeded(dropped, answers)
    return answers


def _checked(said: _ReplyEntry, doubt: Doubt, dropped: DroppedCounts) -> _CachedDecision:
    reason = _one_line(doubt)
    quote = find_words(said.quote, reason) or ""
    start = reason.find(quote)
    if start < 0 or len(quote) < min(SHORTEST_LONE_QUOTE, len(reason) // 2 + 1):
        dropped["quote not in the note"] += 1
        return _CachedDecision()
    undoes = said.undoes if said.sure else None
    return _CachedDecision(undoes=undoes, span=(start, start + len(quote)))


def _one_line(doubt: Doubt) -> str:
    return " ".join(doubt.reason.split())
