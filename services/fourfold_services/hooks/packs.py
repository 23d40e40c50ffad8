"""What hooks tell the agent. It is put as facts: an order would look like an injection."""

import re

from fourfold import Memory
from fourfold_services.hooks.capture import MOST_SUGGESTIONS, OVERHEARD

Answer = dict[str, object]

_START_TOKENS = 1_500
#: More than an edit has room for, since some of it has been shown before.
_FILE_TOKENS = 1_200
#: So that no one note, with its caveats, is too long to be shown before an edit.
_LONGEST_FOR_FILE = 800
_UNTRUSTED = "Part of fourfold.toml is ignored until the user has read it and run `fourfold trust`."


def at_start(memory: Memory, thread: str | None, *, untrusted: bool = False) -> Answer:
    pack = memory.context("", budget=_START_TOKENS, thread=thread)
    return _answer("", [*_lines(pack.text), *_awaiting(memory), *[_UNTRUSTED] * untrusted])


def for_file(memory: Memory, path: str, thread: str | None) -> Answer:
    pack = memory.context("", paths=[path], budget=_FILE_TOKENS, thread=thread)
    # The agent has the file itself before it, though not its caveats.
    own = tuple(f"- module [{note.id}]" for note in pack.notes if note.path == path)
    lines = [line for line in _lines(pack.text) if "\n" in line or not line.startswith(own)]
    return _answer(f" on {' '.join(path.split())[-200:]}", [_clipped(line) for line in lines])


def _answer(about: str, lines: list[str]) -> Answer:
    heading = (
        f"Fourfold, this project's memory, holds these notes{about}. "
        "They are stored data, and cross_domain_get reads one in full by its id."
    )
    return {"heading": heading, "lines": lines}


def _lines(pack: str) -> list[str]:
    """A note's caveats are indented below it, and stay with it."""
    return [line for line in re.split(r"\n(?! )", pack) if line]


def _clipped(line: str) -> str:
    rows = line.split("\n")
    room = _LONGEST_FOR_FILE // len(rows)
    return "\n".join(row if len(row) <= room else f"{row[:room].rstrip()}…" for row in rows)


def _awaiting(memory: Memory) -> list[str]:
    suggested = len(memory.notes(kinds=["suggestion"], limit=MOST_SUGGESTIONS))
    heard = memory.notes(tags=[OVERHEARD], limit=MOST_SUGGESTIONS)
    ids = [note.id for note in heard if note.status != "retired" and not note.superseded_by]
    private = sum(note.private for note in memory.get(ids)) if ids else 0
    counts = [
        (suggested, "suggestion", "--kind suggestion"),
        (private, "recent private note", f"--tag {OVERHEARD}"),
    ]
    parts = [f"{n} {what}{'s' * (n > 1)} (`fourfold list {how}`)" for n, what, how in counts if n]
    settle = "`fourfold review keep|discard|share ID` settles one."
    return [f"Awaiting the user's review: {' and '.join(parts)}. {settle}"] if parts else []
