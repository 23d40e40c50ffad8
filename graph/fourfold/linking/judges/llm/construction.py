"""The judge's first call, which writes a note's keywords, tags, context and attributes."""

import re
from collections.abc import Mapping, Sequence

from pydantic import BaseModel, Field, JsonValue, ValidationError

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.inference.llm.faults import Fault
from fourfold.inference.llm.interface import ChatRequest
from fourfold.linking.judges.llm import prompts
from fourfold.linking.judges.llm.grounding import (
    LINE_CHARACTERS,
    DroppedCounts,
    check_sentence,
    clean_line,
    find_quote,
)
from fourfold.model.records import Note, Revision
from fourfold.model.vocabulary import DomainName
from fourfold.rules.revisions import revision_id
from fourfold.schema.domains import DOMAINS
from fourfold.schema.domains.declaration import MUTED_TAGS, Attribute

_TRIGGER = "construction"
#: The opening of a long document says what it is about.
_SHOWN_CHARACTERS = 4_000
_REPLY_TOKENS = 150
_KEYWORDS, _TAGS, _VALUES = 8, 4, 3
_WORD_CHARACTERS, _VALUE_CHARACTERS = 40, 200
#: Rules read these tags, so a model that set them could steer the trigger table.
_RESERVED_TAGS = MUTED_TAGS | {"minor", "significant", "non-production", "revert", "fix", "feature"}
#: These attributes link notes as references do, so only a source may state them.
_REFERENCES = ("paths", "commits")


class _ReplyEntry(BaseModel):
    keywords: list[str]
    tags: list[str]
    context: str
    attributes: dict[str, list[str] | str | None] = Field(default_factory=dict)


def instructions(texts: Mapping[str, str], domain: DomainName) -> str:
    attributes = "; ".join(
        f"{name} ({one.meaning})" for name, one in _askable_attributes(domain).items()
    )
    return (
        f"{texts[f'{domain}/note.md']}\n\n{prompts.DATA_RULE} Under each note's label (n1, n2, …) "
        "it has an object with:\n"
        f'- "keywords": a list of up to {_KEYWORDS} words or short phrases;\n'
        f'- "tags": a list of up to {_TAGS} broad categories;\n'
        '- "context": one sentence;\n'
        f'- "attributes": an object with {attributes}. Each is a list of phrases copied exactly '
        "from the note, and is empty if the note does not say."
    )


def build_request(texts: Mapping[str, str], notes: Sequence[Note]) -> ChatRequest:
    """Build the request for some notes, which must all be of one domain."""
    domain, labelled = notes[0].domain, _by_label(notes)
    values = prompts.string_list_schema(_VALUES, _VALUE_CHARACTERS)
    entry = prompts.object_schema(
        {
            "keywords": prompts.string_list_schema(_KEYWORDS, _WORD_CHARACTERS),
            "tags": prompts.string_list_schema(_TAGS, _WORD_CHARACTERS),
            "context": prompts.string_schema(LINE_CHARACTERS),
            "attributes": prompts.object_schema(dict.fromkeys(_askable_attributes(domain), values)),
        }
    )
    shown: dict[str, JsonValue] = {
        label: {"kind": note.kind, "text": note.text[:_SHOWN_CHARACTERS]}
        for label, note in labelled.items()
    }
    return ChatRequest(
        instructions(texts, domain),
        prompts.encode_data({"notes": shown}),
        prompts.reply_schema(list(labelled), entry),
        _REPLY_TOKENS * len(notes),
    )


def parse_reply(
    reply: Mapping[str, JsonValue], notes: Sequence[Note], dropped: DroppedCounts
) -> dict[str, Revision]:
    """Parse a reply into a revision for each note, except those that it omits or garbles."""
    labelled, found = _by_label(notes), {}
    dropped["unknown id"] += len(reply.keys() - labelled.keys())
    for label, note in labelled.items():
        try:
            found[note.id] = _revision(_ReplyEntry.model_validate(reply.get(label)), note, dropped)
        except ValidationError:
            dropped["missing or malformed entry"] += 1
    if not found:
        raise Fault("malformed", "the reply describes none of the notes")
    return found


def apply(work: UnitOfWork, revision: Revision) -> None:
    old = next((r for r in work.revisions(revision.note) if r.id == revision.id), None)
    if old and old.undone:
        return
    if revision.keywords or revision.tags or revision.context or revision.attributes:
        work.put_revision(revision)
    elif old:
        work.drop_revision(old)


def _by_label(notes: Sequence[Note]) -> dict[str, Note]:
    return {f"n{number}": note for number, note in enumerate(notes, 1)}


def _askable_attributes(domain: DomainName) -> dict[str, Attribute]:
    return {n: one for n, one in DOMAINS[domain].attributes.items() if n not in _REFERENCES}


def _revision(entry: _ReplyEntry, note: Note, dropped: DroppedCounts) -> Revision:
    tags = _words([re.sub(r"[\s_]+", "-", tag.strip()) for tag in entry.tags])
    return Revision(
        id=revision_id(note.id, _TRIGGER),
        note=note.id,
        evidence=(),
        trigger=_TRIGGER,
        judge="llm",
        at=note.since,
        context=check_sentence(entry.context, [note], dropped),
        keywords=tuple(_words(entry.keywords)[:_KEYWORDS]),
        tags=tuple(tag for tag in tags if tag not in _RESERVED_TAGS)[:_TAGS],
        attributes=_attributes(entry, note, dropped),
    )


def _words(given: list[str]) -> list[str]:
    words = (clean_line(word).lower() for word in given)
    return list(dict.fromkeys(word for word in words if 0 < len(word) <= _WORD_CHARACTERS))


def _attributes(entry: _ReplyEntry, note: Note, dropped: DroppedCounts) -> dict[str, JsonValue]:
    declared = _askable_attributes(note.domain)
    found: dict[str, JsonValue] = {}
    for name, given in entry.attributes.items():
        values = list(filter(None, given if isinstance(given, list) else [given]))[:_VALUES]
        if name not in declared:
            dropped["undeclared attribute"] += 1
            continue
        stated = [find_quote(value, note) for value in values]
        dropped["quote not in the note"] += stated.count(None)
        if kept := list(dict.fromkeys(filter(None, stated))):
            found[name] = list(kept) if declared[name].holds == "texts" else "; ".join(kept)
    return found
