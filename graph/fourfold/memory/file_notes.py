"""Implements `Memory.governing`: the few notes that say how one file must be treated."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from fourfold.graph.view import View
from fourfold.memory.context import MemoryContext
from fourfold.model.applicability import PLACES, places_of
from fourfold.model.changes import RelevantNote
from fourfold.model.kinds import KINDS
from fourfold.model.records import Note
from fourfold.retrieval.briefs import brief
from fourfold.retrieval.query import check_range
from fourfold.schema.keys import cites_key, index_spellings, named_key
from fourfold.schema.retention_score import FADED, ages_with_code, is_outdated, retention_score
from fourfold.stores.records import Filter
from fourfold.text.mentions import Name
from fourfold.text.words import to_nfc

MAX_GOVERNING = 50
_RECORDS = (*KINDS.names(lambda kind: kind.is_reason), "incident")
_KINDS = (*_RECORDS, *KINDS.names(lambda kind: kind.is_guidance or kind.fades))
#: How many of each domain's newest notes of those kinds are read.
_READ = 1_000
#: A note about more files than this says little about any one of them.
_MOST_PATHS = 30
#: A link that was judged from similarity must be this sure, since nobody asked for the note.
_SURE = 0.8
#: How closely a note is tied to the file, closest first.
_ABOUT_FILE, _NAMES_FILE, _ABOUT_FOLDER, _LINKED = range(4)

_Tie = tuple[int, Note, str]


def governing(ctx: MemoryContext, path: str, thread: str | None, limit: int) -> list[RelevantNote]:
    check_range("limit", limit, 1, MAX_GOVERNING)
    path, now = to_nfc(path), ctx.clock()
    ranked = []
    for target in ctx.with_personal():
        view = target.view(recall=True)
        for closeness, note, reason in _ties(view, path, ctx.repo):
            if _holds(ctx, view, note, thread, now):
                outdated = is_outdated(view.stamped[note.id].entry, now)
                rank = outdated, closeness, KINDS[note.kind].pack_rank, -note.at.timestamp()
                ranked.append((rank, note, reason))
    found: dict[str, RelevantNote] = {}
    for _, note, reason in sorted(ranked, key=lambda row: row[0]):
        if note.id not in found and len(found) < limit:
            found[note.id] = RelevantNote(**dict(brief(note)), files=(path,), reason=reason)
    return list(found.values())


def _ties(view: View, path: str, repo: str | None) -> Iterator[_Tie]:
    def here(name: str | None) -> bool:
        return None in (name, repo) or name == repo or view.repository(name) == repo

    notes = view.notes(
        id
        for domain in view.scope.domains
        for id in view.newest(view.limit_to_scope(Filter(domain, _KINDS)), _READ)
    )
    yield from _by_paths(notes.values(), path, here)
    exact = named_key(f"file:/{path}")
    whole, *short = (cites_key(spelling) for spelling in index_spellings(Name("file", path)))
    keyed = view.lookup([exact, whole, *short], _READ)
    for key in (whole, *short):
        for note in (notes[id] for id in keyed.get(key, ()) if id in notes):
            # A guide names many files in passing, and a document's `util.py` may be any such file.
            pointed = key == whole and note.kind in _RECORDS and note.path != path
            if (pointed or ages_with_code(note, note.kind)) and here(note.repo):
                yield _NAMES_FILE, note, f"names {path}"
    files = [id for id, note in view.notes(keyed.get(exact, ())).items() if here(note.repo)]
    for link in view.hops(files, ["implements"], MAX_GOVERNING):
        sure = link.state == "accepted" and link.confidence >= _SURE
        if sure and link.source in files and link.target in notes:
            yield _LINKED, notes[link.target], "is implemented here"


def _by_paths(
    notes: Iterable[Note], path: str, here: Callable[[str | None], bool]
) -> Iterator[_Tie]:
    for note in notes:
        if note.path == path or note.attributes.keys().isdisjoint(("paths", PLACES)):
            continue
        places = (p for p in places_of(note) if len(p.paths) <= _MOST_PATHS and here(p.repo))
        for own in (to_nfc(own).rstrip("/") for place in places for own in place.paths):
            if own == path:
                yield _ABOUT_FILE, note, f"concerns {own}"
            elif path.startswith(f"{own}/"):
                yield _ABOUT_FOLDER, note, f"concerns {own}/"


def _holds(ctx: MemoryContext, view: View, note: Note, thread: str | None, now: datetime) -> bool:
    elsewhere = note.attributes.get("scope") == "task" and thread not in note.strings("thread")
    alive = retention_score(view.stamped[note.id].entry, ctx.forgetting, now) >= FADED
    return note.current and note.recalled and alive and not elsewhere
