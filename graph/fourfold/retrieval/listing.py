"""Notes by kind, tag, subject and date, newest first, and the line that sums each up."""

from collections.abc import Sequence
from dataclasses import replace

from fourfold.graph.view import View
from fourfold.model.records import Note
from fourfold.model.replies import Brief
from fourfold.model.vocabulary import ASIDE_KINDS
from fourfold.retrieval.query import SearchFilters
from fourfold.rules.subjects import SubjectDirectory
from fourfold.text.tokens import within

MAX_LISTED = 1_000
#: For a hundred lines. Fewer share as many, up to the longest that a line may be.
_TOKENS, _LONGEST = 2_000, 50
#: For an id's first digits and the end of its line.
_BESIDE = 7
#: Among 100,000 notes, one such prefix in 40,000 fits two.
_SHORT_ID = 8


def listed(view: View, narrowing: SearchFilters, subject: str | None, limit: int) -> list[Note]:
    """What is set aside, such as a suggestion, comes only when its kind is asked for."""
    wheres = narrowing.filters(view)
    if subject:
        links = view.links([SubjectDirectory(view).one(subject).id])
        about = frozenset(link.source for link in links if link.state == "accepted")
        wheres = [replace(w, ids=about if w.ids is None else w.ids & about) for w in wheres]

    def wanted(note: Note) -> bool:
        aside = note.kind in ASIDE_KINDS and note.kind in narrowing.kinds
        return note.recalled or (aside and note.current)

    found: list[Note] = []
    for where in wheres:
        width = limit
        while True:
            ids = view.newest(where, width)
            notes = list(filter(wanted, view.notes(ids).values()))
            if len(notes) >= limit or len(ids) < width:
                break
            width *= 4
        found += notes
    return sorted(found, key=lambda note: (note.at, note.id), reverse=True)[:limit]


def summary(notes: Sequence[Brief]) -> str:
    room = min(_LONGEST, _TOKENS // min(100, max(1, len(notes))) - _BESIDE)
    return "".join(f"{note.id[:_SHORT_ID]} {within(_said(note), room)}\n" for note in notes)


def _said(note: Brief) -> str:
    status = "" if note.status in ("active", "accepted") else f"{note.status} "
    return f"{status}{note.kind}: {note.title}" + (
        f": {note.passage}" if note.kind == "hold" else ""
    )
