"""Lists notes by kind, tag, subject and date, newest first, with a one-line summary of each."""

from collections.abc import Sequence
from dataclasses import replace

from fourfold.graph.view import View
from fourfold.model.records import Note
from fourfold.model.replies import Brief
from fourfold.model.vocabulary import ASIDE_KINDS
from fourfold.retrieval.query import SearchFilters
from fourfold.rules.subjects import SubjectDirectory
from fourfold.text.tokens import truncate_to_tokens

MAX_LISTED = 1_000
#: The tokens for a hundred lines, which fewer lines share, and the most tokens of one line.
_TOKENS, _LONGEST_LINE = 2_000, 50
#: The tokens of a line's id and line break.
_LINE_OVERHEAD = 7
#: Among 100,000 notes, one such prefix in 40,000 fits two.
_SHORT_ID = 8


def list_notes(
    view: View, search_filters: SearchFilters, subject: str | None, limit: int
) -> list[Note]:
    """Return the notes that pass the filters. Internal kinds come only when they are asked for."""
    wheres = search_filters.filters(view)
    if subject:
        links = view.links([SubjectDirectory(view).one(subject).id])
        about = frozenset(link.source for link in links if link.state == "accepted")
        wheres = [replace(w, ids=about if w.ids is None else w.ids & about) for w in wheres]

    def wanted(note: Note) -> bool:
        aside = note.kind in ASIDE_KINDS and note.kind in search_filters.kinds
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
    """Return one line for each note."""
    room = min(_LONGEST_LINE, _TOKENS // min(100, max(1, len(notes))) - _LINE_OVERHEAD)
    return "".join(
        f"{note.id[:_SHORT_ID]} {truncate_to_tokens(_summary_line(note), room)}\n" for note in notes
    )


def _summary_line(note: Brief) -> str:
    status = "" if note.status in ("active", "accepted") else f"{note.status} "
    return f"{status}{note.kind}: {note.title}" + (
        f": {note.passage}" if note.kind == "hold" else ""
    )
