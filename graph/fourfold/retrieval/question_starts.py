"""Finds where a question's traversal starts: its best matches, and the event that it names."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from fourfold.graph.note_names import files_named
from fourfold.graph.view import View, kind_term
from fourfold.model.kinds import KINDS
from fourfold.model.records import Note
from fourfold.model.source_lines import has_lines
from fourfold.model.vocabulary import DomainName
from fourfold.retrieval.answerability import is_answerable
from fourfold.retrieval.explanations import ExplanationRanker
from fourfold.retrieval.passage_features import TEST_FILE
from fourfold.retrieval.query import Query, QueryContext
from fourfold.retrieval.question import (
    ASKING,
    NamedEvent,
    Period,
    asks_for_reason,
    event_in,
    files_in,
    period_in,
)
from fourfold.retrieval.scoring import Hit, find_candidates, score
from fourfold.retrieval.search import exact_hits
from fourfold.retrieval.starts import Starts, add_history
from fourfold.retrieval.threads import boost_thread_neighbours
from fourfold.schema.domains import DOMAINS
from fourfold.schema.domains.declaration import BARE_DEPLOY, MUTED_TAGS
from fourfold.schema.keys import touches_key
from fourfold.stores.records import Filter
from fourfold.text.words import terms

_CANDIDATES = 24
#: The comments of one discussion match alike and fill a short list, so with this many reviews it is
#: longer. Chosen on one tracker's questions.
_MANY_REVIEWS, _CANDIDATES_AMONG_REVIEWS = 1_000, 75
#: The best of many notes matches well by luck, so its score is cut by this share for each tenfold
#: increase in their number above `_UNCROWDED`.
_CROWDING = 0.09
_UNCROWDED = 100
#: These replace the kind's `match_weight` for a fact that is a whole file, and for a test file.
_DOCUMENT_WEIGHT, _TEST_FILE_WEIGHT = 0.88, 0.72
#: The most files that a question is read for, and the most of their newest notes that are searched.
_MOST_FILES, _MOST_TOUCHING = 5, 2_000
#: The stems with which a question asks about a file as a whole.
_ABOUT_A_FILE = frozenset(terms("file module script added written need keep"))
#: A named event, such as "the last deploy", scores this many times the best match by words.
_EVENT_BOOST = 1.6


def prepare(context: QueryContext, query: Query) -> Query:
    """Return a question's query with what it seeks, and with the files that it names."""
    if not asks_for_reason(query.text):
        return query
    files = files_in(query.text)[:_MOST_FILES]
    paths = [n.path for name in files for n in files_named(context.view, name, context.repo)]
    subject = tuple(term for term in query.terms if term not in ASKING) or query.terms
    named = tuple(dict.fromkeys(filter(None, paths)))
    return replace(query, terms=subject, seeks_reason=True, paths=named)


def candidate_hits(view: View, query: Query, wheres: list[Filter], limit: int) -> dict[str, Hit]:
    """Return the notes that match best, overall and among those that concern the query's paths."""
    keys = [touches_key(path) for path in query.paths]
    touching = view.lookup(keys, _MOST_TOUCHING).values() if keys else ()
    if ids := frozenset(id for found in touching for id in found):
        wheres = [*wheres, *(Filter(d, ids=ids) for d in dict.fromkeys(w.domain for w in wheres))]
    reviews = query.counts.of(kind_term("review"), "code")
    least = _CANDIDATES_AMONG_REVIEWS if reviews > _MANY_REVIEWS else _CANDIDATES
    return score(view, query, find_candidates(view, query, wheres, max(least, 3 * limit)))


def _rescore_by_kind(query: Query, hits: Iterable[Hit]) -> dict[str, Hit]:
    return {h.note.id: replace(h, score=h.score * _kind_weight(query, h.note)) for h in hits}


def _is_from_repository(query: Query, hits: Iterable[Hit]) -> bool:
    """Return whether there are files, or many commits. Those mostly mention what they do not
    explain, unlike notes that were written to be kept."""
    commits = query.counts.of(kind_term("commit"), "code")
    return commits > _UNCROWDED or any(has_lines(hit.note) for hit in hits)


def from_question(
    context: QueryContext, query: Query, domains: Sequence[DomainName], limit: int
) -> Starts:
    view = context.view
    wheres = domain_filters(query, domains)
    event = event_in(query.text)
    anchor = _find_event(context, event) if event else None
    period = _period(context, query, event, anchor)
    if period:
        wheres += [replace(where, after=period.start, before=period.end) for where in wheres]
    hits = candidate_hits(view, query, wheres, limit)
    if not is_answerable(context, query, hits):
        if not (anchor or period or _named_hits(context, query)):
            return Starts()
        hits = {}
    boost_thread_neighbours(view, query, hits)
    by_passage = bool(hits) and query.seeks_reason and _is_from_repository(query, hits.values())
    rescore = (
        ExplanationRanker(query, hits.values()).rescore
        if by_passage
        else partial(_rescore_by_kind, query)
    )
    hits = rescore(hits.values())
    starts = Starts(hits, period=period, by_passage=by_passage, rescore=rescore)
    for hit in hits.values():
        hit.score *= starts.timeliness(hit.note)
    if period and not hits:
        recent = [
            id
            for w in wheres
            if w.after or w.before
            for id in view.newest(view.limit_to_scope(w), limit)
        ]
        hits |= {
            id: Hit(n, 0.3 * _kind_weight(query, n), named=True)
            for id, n in view.notes(recent).items()
            if _asks_what_happened(query)
        }
    exact = _named_hits(context, query)
    hits |= exact
    starts.anchor = anchor.id if anchor else min(exact, default=None)
    if anchor:
        best = max((hit.score for hit in hits.values()), default=0)
        hits[anchor.id] = Hit(anchor, max(0.5, _EVENT_BOOST * best), named=True)
    for hit in [hit for hit in exact.values() if hit.note.kind == "module"]:
        add_history(view, starts, hit.note.path or "", hit.note, hit.score)
    return starts


def _named_hits(context: QueryContext, query: Query) -> dict[str, Hit]:
    """Return the notes that a question names, which head its answer.

    A file does not when the question asks for the reason of something in it.
    """
    exact = exact_hits(context, query)
    others = set(query.terms).difference(*map(terms, query.paths), _ABOUT_A_FILE)
    if query.seeks_reason and others:
        return {id: hit for id, hit in exact.items() if hit.note.path not in query.paths}
    return exact


def _kind_weight(query: Query, note: Note) -> float:
    """Return the factor for a note's score that depends on its kind, and on how common that is."""
    crowded = KINDS[note.kind].is_code
    penalty = _size_penalty(query.counts.of(kind_term(note.kind), note.domain)) if crowded else 0
    return _match_weight(note) * (1 - penalty)


def _size_penalty(notes: int) -> float:
    return _CROWDING * math.log10(notes / _UNCROWDED) if notes > _UNCROWDED else 0


def _match_weight(note: Note) -> float:
    if note.kind == "module" and TEST_FILE.search(note.path or ""):
        return _TEST_FILE_WEIGHT
    return _DOCUMENT_WEIGHT if note.kind == "fact" and note.path else KINDS[note.kind].match_weight


def _asks_what_happened(query: Query) -> bool:
    return query.text.lower().lstrip().startswith(("what", "which")) and len(query.terms) <= 4


def domain_filters(query: Query, domains: Sequence[DomainName]) -> list[Filter]:
    return [where for domain in domains for where in _domain_filters(query, domain)]


def _domain_filters(query: Query, domain: DomainName) -> list[Filter]:
    """Return the filters to search in a domain. A large kind gets its own, so it hides no other."""
    kinds = DOMAINS[domain].kinds
    large = [k for k in kinds if query.counts.of(kind_term(k), domain) > _CANDIDATES]
    rest = tuple(kind for kind in kinds if kind not in large)
    return [Filter(domain, (kind,)) for kind in large] + [Filter(domain, rest if large else ())]


def _find_event(context: QueryContext, event: NamedEvent) -> Note | None:
    """Return the newest note of the event's kind, among those that best fit the words for it."""
    view = context.view
    notes = view.notes(
        view.newest(
            Filter(event.domain, (event.kind,), before=context.now if view.scope.as_of else None),
            200,
        )
    )
    # A tag says too little to head an answer, but it can date one.
    muted = MUTED_TAGS - {BARE_DEPLOY} if event.side else MUTED_TAGS
    real = [n for n in notes.values() if muted.isdisjoint(n.tags) and n.status != "retired"]
    if event.which:
        hits = score(view, context.query(event.which), [note.id for note in real])
        most = max((hit.words for hit in hits.values()), default=0)
        if not most:
            return None
        real = [note for note in real if hits[note.id].words >= most]
    serious = [n for n in real if not {"minor", "non-production"} & set(n.tags)]
    return next(iter(serious or real), None)


def _period(
    context: QueryContext, query: Query, event: NamedEvent | None, anchor: Note | None
) -> Period | None:
    if event and anchor and event.side:
        return Period(None, anchor.at) if event.side == "before" else Period(anchor.at, None)
    if period_in(query.text, context.now, context.now) is None:
        return None
    view = context.view
    newest = view.notes(id for domain in DOMAINS for id in view.newest(Filter(domain), 1))
    return period_in(
        query.text, context.now, max((n.at for n in newest.values()), default=context.now)
    )
