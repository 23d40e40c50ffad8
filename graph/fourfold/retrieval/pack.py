"""What to know before a task, within a budget of tokens."""

import math
from collections.abc import Sequence

from fourfold.model.replies import Brief, Pack
from fourfold.model.vocabulary import DOMAIN_NAMES
from fourfold.retrieval import opening
from fourfold.retrieval import starts as starting
from fourfold.retrieval.naming import named
from fourfold.retrieval.query import Asker, check_range
from fourfold.retrieval.traversal import Route, follow

_MOST_NOTES = 20
_MOST_PATHS = 20
_MAX_BUDGET = 100_000
#: What constrains the work comes before what merely describes it.
_FIRST = ("correction", "blocker", "convention", "decision", "requirement", "incident")
#: A file's own history matters to a task on it about as much as a good match of its words.
_PATH_WEIGHT = 0.7


def tokens(text: str) -> int:
    """An estimate on the high side: ids and code take a token for every three bytes or so."""
    return math.ceil(len(text.encode()) / 3)


def pack(asker: Asker, task: str, paths: Sequence[str], budget: int) -> Pack:
    check_range("budget", budget, 1, _MAX_BUDGET)
    view, query = asker.view, asker.query(task, "task")
    starts = opening.from_question(asker, query, DOMAIN_NAMES, _MOST_NOTES)
    for path in paths[:_MOST_PATHS]:
        files = named(view, path, asker.repo)
        around = (
            starting.from_note(view, files[0])
            if files
            else starting.from_path(view, path, asker.repo)
        )
        starts.links += around.links
        for id, hit in around.hits.items():
            hit.score = max(
                hit.score * _PATH_WEIGHT, starts.hits[id].score if id in starts.hits else 0
            )
            starts.hits[id] = hit
    answer = follow(view, starts, query, Route(limit=_MOST_NOTES))
    current = view.notes(note.id for note in answer.notes)
    notes = [note for note in answer.notes if current[note.id].current]
    notes.sort(key=lambda note: _FIRST.index(note.kind) if note.kind in _FIRST else len(_FIRST))
    lines: list[tuple[str, Brief | None]] = [
        (f"- Open {f.type} [{f.id}]: {f.sentence}\n", None) for f in answer.findings
    ]
    lines += [(_line(note), note) for note in notes]
    text, included = "", []
    for line, note in lines:
        if tokens(text + line) <= budget:
            text += line
            included += [note.but(passage="", caveats=())] if note else []
    return Pack(text=text, notes=tuple(included), notices=tuple(asker.notices))


def _line(note: Brief) -> str:
    status = "" if note.status in ("active", "accepted") else f", {note.status}"
    repeats = note.passage.startswith(note.title.rstrip("…"))
    said = note.passage if repeats else ": ".join(filter(None, (note.title, note.passage)))
    caveats = "".join(f"\n  {caveat}" for caveat in note.caveats)
    return f"- {note.kind} [{note.id}] ({note.at:%Y-%m-%d}{status}) {said}{caveats}\n"
