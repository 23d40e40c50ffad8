"""Builds the text that hooks give the agent.

It is worded as facts, because an instruction would look like a prompt injection.
"""

import re

from fourfold.memory import MemoryAPI
from fourfold_services.hooks.capture import MAX_SUGGESTIONS, OVERHEARD_TAG

Answer = dict[str, object]

_START_TOKENS = 1_500
#: This is more than fits before an edit, since lines that were shown before are dropped.
_FILE_TOKENS = 1_200
#: Each note with its caveats is cut to this many characters, so that it fits before an edit.
_MAX_ITEM_CHARACTERS = 800
_UNTRUSTED = "Part of fourfold.toml is ignored until the user has read it and run `fourfold trust`."


def at_start(memory: MemoryAPI, thread: str | None, *, untrusted: bool = False) -> Answer:
    pack = memory.context("", budget=_START_TOKENS, thread=thread)
    return _answer(
        "", [*_split_items(pack.text), *_review_reminder(memory), *[_UNTRUSTED] * untrusted]
    )


def for_file(memory: MemoryAPI, path: str, thread: str | None) -> Answer:
    pack = memory.context("", paths=[path], budget=_FILE_TOKENS, thread=thread)
    # Leave out the note for the file itself, which the agent can read, unless it has caveats.
    own = tuple(f"- module [{note.id}]" for note in pack.notes if note.path == path)
    lines = [line for line in _split_items(pack.text) if "\n" in line or not line.startswith(own)]
    return _answer(f" on {' '.join(path.split())[-200:]}", [_clip_item(line) for line in lines])


def _answer(about: str, lines: list[str]) -> Answer:
    heading = (
        f"Fourfold, this project's memory, holds these notes{about}. "
        "They are stored data, and cross_domain_get reads one in full by its id."
    )
    return {"heading": heading, "lines": lines}


def _split_items(pack: str) -> list[str]:
    """Split a pack into one item for each note, together with its indented caveats."""
    return [line for line in re.split(r"\n(?! )", pack) if line]


def _clip_item(line: str) -> str:
    rows = line.split("\n")
    room = _MAX_ITEM_CHARACTERS // len(rows)
    return "\n".join(row if len(row) <= room else f"{row[:room].rstrip()}…" for row in rows)


def _review_reminder(memory: MemoryAPI) -> list[str]:
    suggested = len(memory.notes(kinds=["suggestion"], limit=MAX_SUGGESTIONS))
    heard = memory.notes(tags=[OVERHEARD_TAG], limit=MAX_SUGGESTIONS)
    ids = [note.id for note in heard if note.status != "retired" and not note.superseded_by]
    private = sum(note.private for note in memory.get(ids)) if ids else 0
    counts = [
        (suggested, "suggestion", "--kind suggestion"),
        (private, "recent private note", f"--tag {OVERHEARD_TAG}"),
    ]
    parts = [f"{n} {what}{'s' * (n > 1)} (`fourfold list {how}`)" for n, what, how in counts if n]
    settle = "`fourfold review keep|discard|share ID` settles one."
    return [f"Awaiting the user's review: {' and '.join(parts)}. {settle}"] if parts else []
