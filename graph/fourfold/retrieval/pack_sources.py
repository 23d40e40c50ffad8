"""Chooses the notes for a context pack, either for a task or for the start of a session."""

from collections.abc import Sequence
from dataclasses import dataclass

from fourfold.graph.note_names import find_notes
from fourfold.graph.view import View
from fourfold.model.applicability import Applicability, places_of
from fourfold.model.kinds import KINDS
from fourfold.model.records import Finding, Note
from fourfold.model.replies import Brief
from fourfold.retrieval.briefs import brief
from fourfold.retrieval.query import Query, QueryContext
from fourfold.retrieval.repeated_values import RepeatedValue, repeated_values
from fourfold.retrieval.scoring import find_candidates, score, term_weights
from fourfold.retrieval.task_notes import task_notes
from fourfold.rules.findings.detectors import DETECTORS
from fourfold.schema.retention_score import FADED, is_outdated, retention_score
from fourfold.stores.records import Filter
from fourfold.text.words import to_nfc

_MOST_NOTES = 20
_MOST_PATHS = 20
#: The kinds that say how to work. They are searched separately, so that commits cannot crowd them
#: out.
_GUIDANCE = KINDS.names(lambda kind: kind.is_guidance)
#: How many of each domain's newest guidance notes are checked against the task's files.
_MOST_GUIDANCE = 500
#: The least score of a guidance note. It is what makes a question count as answerable.
_RELEVANT = 0.2
_MOST_HOLDS = 3


@dataclass(frozen=True, slots=True)
class PackSources:
    notes: list[tuple[Note, Brief]]
    """Best first."""
    findings: list[Finding]
    values: Sequence[RepeatedValue]
    outdated: set[str]
    """The ids of the notes about code that is gone or rewritten."""


def sources_for_task(
    context: QueryContext, task: str, paths: Sequence[str], thread: str | None
) -> PackSources:
    """Return the notes and findings that are relevant to a task and its files."""
    view = context.view
    query = context.query(task, "task") if task.strip() else None
    answer = task_notes(context, query, paths[:_MOST_PATHS])
    found = {note.id: note for note in _matching_guidance(view, query)} if query else {}
    for note in _guidance(view):
        own = note.kind == "blocker" and thread is not None and thread in note.strings("thread")
        if own or _covers(context, note, paths, thread):
            found.setdefault(note.id, brief(note))
    found |= {note.id: note for note in answer.notes}
    notes = [(note, found[id]) for id, note in view.notes(found).items()]
    files = [n for path in paths[:_MOST_PATHS] for n in find_notes(view, path, context.repo)]
    values = repeated_values(view, query, files) if query else []
    return _sources(context, notes, list(answer.findings), thread, values)


def sources_for_session_start(
    context: QueryContext, aside: View, thread: str | None
) -> PackSources:
    """Return the notes and findings to show before any task is known.

    `aside` has the same scope, but also sees the notes that searches skip, such as holds.
    """
    view = context.view
    ids = [
        id
        for domain in view.scope.domains
        for id in view.newest(Filter(domain, ("hold",)), _MOST_GUIDANCE)
    ]
    holds = [n for n in aside.notes(ids).values() if n.current and n.repo == context.repo]
    holds.sort(key=lambda hold: (hold.title == thread, hold.at), reverse=True)
    # A client reads its own instruction files, and a rule for particular files is shown with them.
    general = [
        note
        for note in _guidance(view)
        if KINDS[note.kind].always_at_start
        or (not note.path and any(not p.paths for p in _places_here(context, note, thread)))
    ]
    findings = [f for f in view.findings(None) if f.state == "open" and DETECTORS[f.type].is_urgent]
    findings.sort(key=lambda finding: finding.since, reverse=True)
    sources = _sources(context, [(n, brief(n)) for n in general], findings[:_MOST_NOTES], thread)
    sources.notes[:0] = [(hold, brief(hold)) for hold in holds[:_MOST_HOLDS]]
    return sources


def _sources(
    context: QueryContext,
    notes: list[tuple[Note, Brief]],
    findings: list[Finding],
    thread: str | None,
    values: Sequence[RepeatedValue] = (),
) -> PackSources:
    kept = [(note, shown) for note, shown in notes if _applies(context, note, thread)]
    entries = context.view.stamped
    outdated = {note.id for note, _ in kept if is_outdated(entries[note.id].entry, context.now)}
    return PackSources(kept, findings, values, outdated)


def _matching_guidance(view: View, query: Query) -> list[Brief]:
    wheres = [Filter(domain, _GUIDANCE) for domain in view.scope.domains]
    hits = score(view, query, find_candidates(view, query, wheres, _MOST_NOTES)).values()
    good = sorted((h for h in hits if h.relevant and h.score >= _RELEVANT), key=lambda h: -h.score)
    return [brief(hit.note, term_weights(query), hit.passage) for hit in good]


def _guidance(view: View) -> list[Note]:
    notes = view.notes(
        id
        for domain in view.scope.domains
        for id in view.newest(view.limit_to_scope(Filter(domain, _GUIDANCE)), _MOST_GUIDANCE)
    )
    return sorted(notes.values(), key=lambda note: note.at, reverse=True)


def _covers(context: QueryContext, note: Note, paths: Sequence[str], thread: str | None) -> bool:
    """Return whether a note is about one of these files, or about a folder above one."""
    own = tuple(
        f"{to_nfc(path).rstrip('/')}/"
        for place in _places_here(context, note, thread)
        if place.repo == context.repo or None in (place.repo, context.repo)
        for path in place.paths
    )
    return any(f"{to_nfc(path)}/".startswith(own) for path in paths)


def _applies(context: QueryContext, note: Note, thread: str | None) -> bool:
    """Return whether a note is current, has not faded, and applies to this repository and
    thread."""
    alive = (
        retention_score(context.view.stamped[note.id].entry, context.forgetting, context.now)
        >= FADED
    )
    return note.current and alive and bool(_places_here(context, note, thread))


def _places_here(context: QueryContext, note: Note, thread: str | None) -> list[Applicability]:
    places = places_of(note)
    if len(places) > 1:  # A listed repository may have been joined with another since.
        places = [place.but(repo=context.view.repository(place.repo)) for place in places]
    return [
        place
        for place in places
        if place.scope not in ("task", "repository") or place.repo == context.repo
        if place.scope != "task" or thread in note.strings("thread")
    ]
