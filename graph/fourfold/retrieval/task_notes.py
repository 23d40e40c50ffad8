"""Finds the notes that explain a task, or its files, and leaves out those that only pad."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace

from fourfold.graph.note_names import find_notes
from fourfold.graph.view import View
from fourfold.model.records import Link, Note
from fourfold.model.replies import Answer, Brief
from fourfold.retrieval import question_starts
from fourfold.retrieval import starts as starting
from fourfold.retrieval.briefs import brief
from fourfold.retrieval.query import Query, QueryContext
from fourfold.retrieval.scoring import is_record
from fourfold.retrieval.starts import Starts
from fourfold.retrieval.traversal import TraversalOptions, follow_links
from fourfold.schema.domains.architecture import OUTCOME_HEADING
from fourfold.schema.domains.declaration import MUTED_TAGS
from fourfold.text.pieces import sentence_spans, text_after_heading
from fourfold.text.quoting import QUOTE_CHARACTERS
from fourfold.text.words import replace_surrogates

_MOST_NOTES = 12
#: A note is in a pack for its own words only if it has this share of the best one's score.
_SHARE_OF_BEST = 0.6
_NEXT_HEADING = re.compile(r"\S[^\n]*\n+(?=#{1,6} )")


def task_notes(context: QueryContext, query: Query | None, paths: Sequence[str]) -> Answer:
    """Return the notes for a task, best first, and after them those that govern its files.

    Paths only add: their notes rank higher for the task, and their history comes only if the task
    finds nothing.
    """
    view = context.view
    for_task = Answer(notes=())
    if query:
        named = tuple(posixpath.normpath(replace_surrogates(path)) for path in paths)
        query = replace(query, seeks_reason=True, paths=named, is_task=True)
        starts = question_starts.from_question(context, query, view.scope.domains, _MOST_NOTES)
        for_task = _without_padding(view, starts, query)
    for_files = _without_padding(view, _file_starts(context, paths), query)
    shown = {note.id: note for note in for_task.notes}
    for note in for_files.notes:
        if not for_task.notes or note.caveats or is_record(view.notes([note.id])[note.id]):
            shown.setdefault(note.id, note)
    # The best decision constrains the work, so it comes before what describes it.
    first = next((id for id, note in shown.items() if note.kind == "decision"), None)
    shown = {first: shown[first]} | shown if first else shown
    notes = view.notes(shown)
    return Answer(
        notes=tuple(_with_outcome(notes[id], one) for id, one in shown.items()),
        findings=tuple({f.id: f for f in (*for_task.findings, *for_files.findings)}.values()),
    )


def _file_starts(context: QueryContext, paths: Sequence[str]) -> Starts:
    view, starts = context.view, Starts()
    for path in paths:
        files = find_notes(view, path, context.repo)
        around = (
            starting.from_note(view, files[0])
            if files
            else starting.from_path(view, path, context.repo)
        )
        starts.links += around.links
        starts.hits |= around.hits
    return starts


def _without_padding(view: View, starts: Starts, query: Query | None) -> Answer:
    """Follow links, and keep the notes that match well, and those that explain them."""
    best = max((hit.score for hit in starts.hits.values()), default=0)
    matching = {
        id for id, hit in starts.hits.items() if hit.named or hit.score >= _SHARE_OF_BEST * best
    }
    answer = follow_links(view, starts, query, TraversalOptions(limit=_MOST_NOTES))
    notes = view.notes(note.id for note in answer.notes)
    kept = {id for id in matching & notes.keys() if MUTED_TAGS.isdisjoint(notes[id].tags)}
    while more := {
        link.other(end)
        for link in answer.links
        for end in link.ends & kept
        if link.other(end) not in kept and _explains(link, notes[end], notes[link.other(end)])
    }:
        kept |= more
    findings = (f for f in answer.findings if not kept.isdisjoint([f.note, *f.against]))
    return Answer(notes=tuple(n for n in answer.notes if n.id in kept), findings=tuple(findings))


def _explains(link: Link, here: Note, there: Note) -> bool:
    """Return whether a link makes its other end part of the story, and not only a neighbour."""
    if link.state != "accepted" or not MUTED_TAGS.isdisjoint(there.tags):
        return False
    # Records cite their siblings, and one commit may write several unrelated ones.
    only_beside = here.kind == there.kind == "decision" or there.path in here.strings("paths")
    return link.type != "relates_to" or not only_beside


def _with_outcome(note: Note, shown: Brief) -> Brief:
    """Quote what a decision decided. Its best match is often the problem that it has solved."""
    outcome = text_after_heading(note.content, OUTCOME_HEADING) if note.kind == "decision" else ""
    if section_end := _NEXT_HEADING.search(outcome):
        outcome = outcome[: section_end.end()]
    # The section opens with the choice, so the quote starts there.
    ends = [end for _, end in sentence_spans(outcome)]
    fitting = [end for end in ends if end <= QUOTE_CHARACTERS] or ends[:1]
    return brief(note, {}, outcome[: fitting[-1]]) if fitting else shown
