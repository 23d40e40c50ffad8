"""The judge's third call, which distils the decision from a long discussion in a tracker."""

import re
from collections.abc import Iterable, Mapping, Sequence

from pydantic import BaseModel, JsonValue, ValidationError

from fourfold.graph.view import View
from fourfold.inference.llm.faults import Fault
from fourfold.inference.llm.interface import ChatRequest
from fourfold.linking.judges.llm import prompts
from fourfold.linking.judges.llm.grounding import (
    LINE_CHARACTERS,
    SHORTEST_LONE_QUOTE,
    DroppedCounts,
    check_sentence,
    find_words,
)
from fourfold.linking.judges.llm.questions import may_be_read, may_be_sent
from fourfold.model.records import Note, Revision
from fourfold.model.visibility import UNTRUSTED, is_comment
from fourfold.model.vocabulary import DECIDED_LABEL
from fourfold.rules.revisions import revision_id
from fourfold.schema.keys import attribute_key
from fourfold.stores.records import ALL
from fourfold.text.pieces import clip

_TRIGGER = "discussion"
#: Fewer comments are read as quickly as their summary. This was chosen, not measured.
_LONG_DISCUSSION = 5
#: A call then takes 12,000 tokens at most. Decisions come late, so the last comments are kept.
_MOST_COMMENTS, _SHOWN_CHARACTERS = 40, 1_200
_REPLY_TOKENS = 200
#: What a comment quotes of another is not its author's own word.
_QUOTED_LINE = re.compile(r"^[ \t]*>.*", re.MULTILINE)

_FORMAT = """It has:
- "comment": the label (c1, c2, …) of the comment that settles it, which must not be an \
outsider's; "" if nothing was decided;
- "quote": the one sentence of that comment that best gives the decision or its reason, copied \
exactly;
- "decision": one sentence that says what was decided, and why."""


class _Reply(BaseModel):
    comment: str
    quote: str
    decision: str


def instructions(texts: Mapping[str, str]) -> str:
    return f"{texts['discussion.md']}\n\n{prompts.DATA_RULE} {_FORMAT}"


def comments_on(view: View, note: Note) -> list[Note]:
    """Return the comments to show of a ticket's discussion, oldest first, if that is long."""
    if not note.ref:
        return []
    comments = [n for n in _threads_of(view, [note]) if is_comment(n) and may_be_read(n)]
    if len(comments) < _LONG_DISCUSSION or all(n.attributes.get(UNTRUSTED) for n in comments):
        return []
    return sorted(comments, key=lambda n: (n.at, n.id))[-_MOST_COMMENTS:]


def ids_to_judge(view: View, notes: Sequence[Note]) -> list[str]:
    """Return what to queue for new or changed notes. A comment queues its ticket."""
    tickets = [n for n in _threads_of(view, filter(is_comment, notes)) if n.ref]
    return list(dict.fromkeys(note.id for note in (*notes, *tickets) if may_be_sent(note)))


def build_request(texts: Mapping[str, str], note: Note, comments: Sequence[Note]) -> ChatRequest:
    shown: dict[str, JsonValue] = {
        label: {
            "at": f"{comment.at:%Y-%m-%d}",
            "outsider": bool(comment.attributes.get(UNTRUSTED)),
            "text": _own_words(comment)[:_SHOWN_CHARACTERS],
        }
        for label, comment in _by_label(comments).items()
    }
    subject: JsonValue = {"status": note.status, "text": note.text[:_SHOWN_CHARACTERS]}
    fields = dict.fromkeys(_Reply.model_fields, prompts.string_schema(LINE_CHARACTERS))
    return ChatRequest(
        instructions(texts),
        prompts.encode_data({"subject": subject, "comments": shown}),
        prompts.object_schema(fields),
        _REPLY_TOKENS,
    )


def parse_reply(
    reply: Mapping[str, JsonValue], note: Note, comments: Sequence[Note], dropped: DroppedCounts
) -> Revision:
    """Parse a reply into the ticket's revision, which is empty if it has no grounded decision."""
    try:
        said = _Reply.model_validate(reply)
    except ValidationError:
        raise Fault("malformed", "the reply is not about the discussion") from None
    empty = empty_revision(note)
    if not said.comment:
        return empty
    source = _by_label(comments).get(said.comment)
    if source is None or source.attributes.get(UNTRUSTED):
        dropped["decision by an outsider" if source else "unknown id"] += 1
        return empty
    quote = find_words(said.quote, _own_words(source)) or ""
    if len(quote) < SHORTEST_LONE_QUOTE:
        dropped["quote not in the note"] += 1
        return empty
    # Only the cited comment is evidence, so a figure from another would outlive that one's purge.
    decision = check_sentence(said.decision, [note, source], dropped)
    words = f"{decision} “{clip(quote, LINE_CHARACTERS)}”".strip()
    return empty.but(
        evidence=(source.id,),
        at=max(note.since, *(comment.since for comment in comments)),
        context=f"{DECIDED_LABEL} ({source.at:%Y-%m-%d}): {words}",
    )


def empty_revision(note: Note) -> Revision:
    id = revision_id(note.id, _TRIGGER)
    return Revision(id=id, note=note.id, evidence=(), trigger=_TRIGGER, judge="llm", at=note.since)


def _threads_of(view: View, notes: Iterable[Note]) -> list[Note]:
    keys = {attribute_key("thread", thread) for note in notes for thread in note.strings("thread")}
    found = view.lookup(keys, ALL) if keys else {}
    return list(view.notes(id for ids in found.values() for id in ids).values())


def _by_label(comments: Sequence[Note]) -> dict[str, Note]:
    return {f"c{number}": comment for number, comment in enumerate(comments, 1)}


def _own_words(comment: Note) -> str:
    return _QUOTED_LINE.sub("", comment.content).strip()
