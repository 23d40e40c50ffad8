"""A note's history as before and after: the edits of its source, and its revisions."""

import json
import re
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Literal

from fourfold.model.records import Record, Revision, Version
from fourfold.model.times import Moment
from fourfold.retrieval.surveys.note_report import NoteReport, NoteState

#: The newest are shown. A file that was edited a thousand times has its history in git.
MOST_CHANGES = 30
#: Comparing is quadratic at worst. Past this many lines, only the beginnings are compared.
_MOST_COMPARED = 1_500
_MOST_SHOWN = 4_000
_WORDS = re.compile(r"(?:\w+|\S)\s*|\s+")


class Piece(Record):
    text: str
    changed: bool


class Difference(Record):
    field: str
    before: tuple[Piece, ...]
    after: tuple[Piece, ...]


class HistoryChange(Record):
    kind: Literal["edit", "revision"]
    at: Moment
    differences: tuple[Difference, ...]
    author: str | None = None
    revision: Revision | None = None


def changes(dossier: NoteReport) -> list[HistoryChange]:
    """Newest first."""
    note = dossier.note
    # The note has its revisions folded in, so of its last edit only the source's words compare.
    edits = [
        HistoryChange(
            kind="edit",
            at=new.changed,
            author=new.author,
            differences=_between(_source(old), _source(new), _revised(dossier, new is note)),
        )
        for old, new in list(pairwise([*note.history, note]))[-MOST_CHANGES:]
    ]
    revised = [
        HistoryChange(
            kind="revision",
            at=step.revision.at,
            revision=step.revision,
            differences=_between(
                _reading(step.before),
                _reading(step.after) | {k: _text(v) for k, v in step.revision.attributes.items()},
            ),
        )
        for step in dossier.steps[-MOST_CHANGES:]
    ]
    return sorted([*edits, *revised], key=lambda change: change.at)[::-1][:MOST_CHANGES]


def _revised(dossier: NoteReport, folded: bool) -> set[str]:
    revisions = dossier.note.revisions if folded else ()
    names = {name for revision in revisions for name in revision.attributes}
    return names | ({"status"} if any(revision.status for revision in revisions) else set())


def _source(version: Version) -> dict[str, str]:
    own = {"title": version.title, "status": version.status, "path": version.path or ""}
    attributes = {name: _text(value) for name, value in version.attributes.items()}
    return attributes | own | {"text": version.content}


def _reading(reading: NoteState) -> dict[str, str]:
    return {name: v if isinstance(v, str) else ", ".join(v) for name, v in reading}


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _between(
    old: dict[str, str], new: dict[str, str], ignored: set[str] | None = None
) -> tuple[Difference, ...]:
    return tuple(
        difference(name, old.get(name, ""), new.get(name, ""))
        for name in new | old
        if old.get(name, "") != new.get(name, "") and name not in (ignored or ())
    )


def difference(field: str, old: str, new: str) -> Difference:
    """The lines that differ and one on either side, with the words that differ marked."""
    a, b = old.splitlines(), new.splitlines()
    hunks = [(old, new)]
    if max(len(a), len(b)) <= _MOST_COMPARED:
        hunks = [
            ("\n".join(a[hunk[0][1] : hunk[-1][2]]), "\n".join(b[hunk[0][3] : hunk[-1][4]]))
            for hunk in SequenceMatcher(None, a, b).get_grouped_opcodes(1)
        ]
    before: list[Piece] = []
    after: list[Piece] = []
    shown = 0
    for place, (was, now) in enumerate(hunks):
        if place:
            for side in (before, after):
                side.append(Piece(text="\n…\n", changed=False))
        if shown > _MOST_SHOWN:
            break
        shown += max(len(was), len(now))
        _mark(_clipped(was), _clipped(now), before, after)
    return Difference(field=field, before=tuple(before), after=tuple(after))


def _clipped(text: str) -> str:
    return text if len(text) <= _MOST_SHOWN else text[:_MOST_SHOWN] + "…"


def _mark(was: str, now: str, before: list[Piece], after: list[Piece]) -> None:
    a, b = _WORDS.findall(was), _WORDS.findall(now)
    matcher = SequenceMatcher(None, [*map(str.strip, a)], [*map(str.strip, b)])
    for tag, i, j, k, m in matcher.get_opcodes():
        for side, words in ((before, a[i:j]), (after, b[k:m])):
            if words:
                side.append(Piece(text="".join(words), changed=tag != "equal"))
