"""The judge's second call, which decides links, conflicts and revisions for pairs of notes."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, get_args

from pydantic import BaseModel, JsonValue, ValidationError

from fourfold.inference.llm.faults import Fault
from fourfold.inference.llm.interface import ChatRequest
from fourfold.linking.judges.llm import prompts
from fourfold.linking.judges.llm.grounding import (
    LINE_CHARACTERS,
    DroppedCounts,
    check_sentence,
    find_quote,
)
from fourfold.linking.judges.llm.questions import PairQuestion
from fourfold.model.records import Note, Record
from fourfold.model.vocabulary import DomainName, LinkType
from fourfold.text import supersession
from fourfold.text.pieces import clip, excerpt
from fourfold.text.words import terms

#: A long note is shown as its opening, and the passage that comes closest to its partners.
_OPENING_CHARACTERS, _PASSAGE_CHARACTERS = 500, 700
_SEARCHED_CHARACTERS = 50_000
_REPLY_TOKENS = 100
#: A shorter quote could be found in almost any note.
_SHORTEST_QUOTE = 8
_REASON_CHARACTERS, _SHOWN_QUOTE = 160, 90

_FORMAT = """Under each pair's label (p1, p2, …) it has an object with:
- "first_quote", "second_quote": the few words of each note that your answer rests on, copied \
exactly. Give them for unrelated notes too;
- "reason": one short sentence;
- "type": one of the pair's "types";
- "conflict": true or false; always false unless the pair has "may_conflict";
- "revision": one sentence that says what the note named in the pair's "may_revise" should now \
tell its readers, given the other note; "" if there is nothing, or no "may_revise";
- "sure": true only if the notes' own words settle your answer."""


class _ReplyEntry(BaseModel):
    first_quote: str
    second_quote: str
    reason: str = ""
    type: str
    conflict: bool | None = None
    revision: str | None = None
    sure: bool


class PairJudgement(Record):
    """What the model said of a pair, without anything that was not allowed or not in the notes."""

    other: str
    version: int
    """The other note's version when the model read it."""
    type: LinkType | Literal["unrelated"]
    sure: bool
    reason: str
    conflict: bool | None
    """None if it was not asked, or not answered."""
    revision: str


def instructions(texts: Mapping[str, str], revisable: Collection[DomainName]) -> str:
    evolving = [f"Revising a note of {d}: {texts[f'{d}/evolve.md']}" for d in sorted(revisable)]
    return "\n\n".join([texts["link.md"], *evolving, f"{prompts.DATA_RULE} {_FORMAT}"])


def build_request(texts: Mapping[str, str], questions: Sequence[PairQuestion]) -> ChatRequest:
    notes = {note.id: note for q in questions for note in (q.first, q.second)}
    labels = {id: f"n{number}" for number, id in enumerate(notes, 1)}
    shown: dict[str, JsonValue] = {
        labels[id]: _describe_note(
            note, [notes[i] for q in questions if id in q.ids for i in q.ids - {id}]
        )
        for id, note in notes.items()
    }
    pairs: dict[str, JsonValue] = {
        k: _describe_pair(q, labels) for k, q in _by_label(questions).items()
    }
    text = prompts.string_schema(_REASON_CHARACTERS)
    entry = prompts.object_schema(
        {
            "first_quote": text,
            "second_quote": text,
            "reason": text,
            "type": {"type": "string", "enum": [*_all_choices(questions), "unrelated"]},
            "conflict": {"type": "boolean"},
            "revision": prompts.string_schema(LINE_CHARACTERS),
            "sure": {"type": "boolean"},
        }
    )
    return ChatRequest(
        instructions(texts, {q.revision[0].domain for q in questions if q.revision}),
        prompts.encode_data({"notes": shown, "pairs": pairs}),
        prompts.reply_schema(list(pairs), entry),
        _REPLY_TOKENS * len(questions),
    )


def parse_reply(
    reply: Mapping[str, JsonValue], questions: Sequence[PairQuestion], dropped: DroppedCounts
) -> dict[str, list[PairJudgement]]:
    """Parse a reply into judgements, by the id of each pair's first note.

    A note is left out if none of its pairs has a well-formed entry.
    """
    labelled = _by_label(questions)
    found: dict[str, list[PairJudgement]] = {}
    dropped["unknown id"] += len(reply.keys() - labelled.keys())
    for label, question in labelled.items():
        try:
            entry = _ReplyEntry.model_validate(reply.get(label))
        except ValidationError:
            dropped["missing or malformed entry"] += 1
            continue
        rulings = found.setdefault(question.first.id, [])
        rulings += filter(None, [_check_entry(entry, question, dropped)])
    if not found:
        raise Fault("malformed", "the reply judges none of the pairs")
    return found


def _by_label(questions: Sequence[PairQuestion]) -> dict[str, PairQuestion]:
    return {f"p{number}": question for number, question in enumerate(questions, 1)}


def _choices(question: PairQuestion) -> list[LinkType]:
    return list(question.types) or ["relates_to"]


def _all_choices(questions: Sequence[PairQuestion]) -> list[str]:
    return [type for type in get_args(LinkType) if any(type in _choices(q) for q in questions)]


def _describe_note(note: Note, partners: list[Note]) -> JsonValue:
    """Describe a note for the model, shortening a long one to what concerns its partners."""
    text = note.text
    if len(text) > _OPENING_CHARACTERS + _PASSAGE_CHARACTERS:
        theirs = dict.fromkeys(terms(" ".join(n.text[:_OPENING_CHARACTERS] for n in partners)), 1.0)
        passage = excerpt(
            text[_OPENING_CHARACTERS:_SEARCHED_CHARACTERS], theirs, _PASSAGE_CHARACTERS
        )
        text = f"{clip(text, _OPENING_CHARACTERS)}\n{passage}"
    facts: dict[str, JsonValue] = {
        name: list(values[:8])
        for name in ("paths", "service", "environment", "severity")
        if (values := note.strings(name))
    }
    when = f"{note.at:%Y-%m-%d %H:%M}"
    return {"kind": note.kind, "at": when, "status": note.status, **facts, "text": text}


def _describe_pair(question: PairQuestion, labels: Mapping[str, str]) -> JsonValue:
    posed: dict[str, JsonValue] = {
        "first": labels[question.first.id],
        "second": labels[question.second.id],
        "types": [*_choices(question), "unrelated"],
    }
    if question.conflict:
        posed["may_conflict"] = True
    if question.revision:
        posed["may_revise"] = labels[question.revision[0].id]
    return posed


def _check_entry(
    entry: _ReplyEntry, question: PairQuestion, dropped: DroppedCounts
) -> PairJudgement | None:
    notes = [question.first, question.second]
    quotes = [
        find_quote(words, note) or ""
        for words, note in zip((entry.first_quote, entry.second_quote), notes, strict=True)
    ]
    if any(len(q) < min(_SHORTEST_QUOTE, len(n.text)) for q, n in zip(quotes, notes, strict=True)):
        dropped["quote not in the note"] += 1
        return None
    type = next((choice for choice in _choices(question) if choice == entry.type), None)
    unsaid = type == "supersedes" and not _says_it_replaces(*question.types[type][:2])
    if unsaid or (type is None and entry.type != "unrelated"):
        dropped["type not possible"] += 1
        return None
    if entry.conflict and not (question.conflict and type):
        dropped["conflict not possible"] += 1
        if question.conflict:  # Unrelated and yet in conflict: neither half can be believed.
            return None
    revision = (entry.revision or "").strip()
    if revision and not question.revision:
        dropped["revision outside the trigger table"] += 1
    evidence = " ↔ ".join(f"“{clip(quote, _SHOWN_QUOTE)}”" for quote in quotes)
    why = clip(check_sentence(entry.reason, notes, dropped), _REASON_CHARACTERS)
    return PairJudgement(
        other=question.second.id,
        version=question.second.version,
        type=type or "unrelated",
        sure=entry.sure,
        reason=f"{evidence}; {why}" if why else evidence,
        conflict=entry.conflict if question.conflict else None,
        revision=check_sentence(revision, notes, dropped) if question.revision else "",
    )


def _says_it_replaces(new: Note, old: Note) -> bool:
    return bool(supersession.find_replacing_sentence(new.content, old.title, old.content, old.ref))
