"""Finds where a question's traversal starts: its best matches, and the event that it names."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from fourfold.graph.view import kind_term
from fourfold.model.kinds import KINDS
from fourfold.model.records import Note
from fourfold.model.vocabulary import DomainName
from fourfold.retrieval.query import Query, QueryContext
from fourfold.retrieval.question import NamedEvent, Period, event_in, period_in
from fourfold.retrieval.scoring import Hit, find_candidates, score
from fourfold.retrieval.search import exact_hits
from fourfold.retrieval.starts import Starts, add_history
from fourfold.retrieval.threads import boost_thread_neighbours
from fourfold.schema.domains import DOMAINS
from fourfold.schema.domains.declaration import BARE_DEPLOY, MUTED_TAGS
from fourfold.stores.records import Filter
from fourfold.text.words import terms

_CANDIDATES = 24
#: The best of many notes matches well by luck, so its score is cut by this share for each tenfold
#: increase in their number above `_UNCROWDED`.
_CROWDING = 0.09
_UNCROWDED = 100
#: These replace the kind's `match_weight` for a fact that is a whole file, and for a test file.
_DOCUMENT_WEIGHT, _TEST_FILE_WEIGHT = 0.88, 0.72
_TEST_FILE = re.compile(r"(?:^|/)(?:__)?(?:tests?|specs?)(?:__)?[/_]|[._](?:test|spec)\.|Tests?\.")
#: Below this, the best match is no better than the best match of a question about something else.
_ANSWERABLE, _ANSWERABLE_WITHOUT_ITS_NAME = 0.2, 0.36
_PROPER_NAME = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z0-9]{2,}")
#: A named event, such as "the last deploy", scores this many times the best match by words.
_EVENT_BOOST = 1.6


def from_question(
    context: QueryContext, query: Query, domains: Sequence[DomainName], limit: int
) -> Starts:
    view = context.view
    wheres = [where for domain in domains for where in _domain_filters(query, domain)]
    event = event_in(query.text)
    anchor = _find_event(context, event) if event else None
    period = _period(context, query, event, anchor)
    if period:
        wheres += [replace(where, after=period.start, before=period.end) for where in wheres]
    hits = score(view, query, find_candidates(view, query, wheres, max(_CANDIDATES, 3 * limit)))
    if not _is_answerable(context, query, hits):
        hits = {}
    boost_thread_neighbours(view, query, hits)
    starts = Starts(hits, period=period)
    for hit in hits.values():
        hit.score *= kind_weight(query, hit.note) * starts.timeliness(hit.note)
    if period and not hits:
        recent = [
            id
            for w in wheres
            if w.after or w.before
            for id in view.newest(view.limit_to_scope(w), limit)
        ]
        hits |= {
            id: Hit(n, 0.3 * kind_weight(query, n), named=True)
            for id, n in view.notes(recent).items()
            if _asks_what_happened(query)
        }
    exact = exact_hits(context, query)
    hits |= exact
    starts.anchor = anchor.id if anchor else min(exact, default=None)
    if anchor:
        best = max((hit.score for hit in hits.values()), default=0)
        hits[anchor.id] = Hit(anchor, max(0.5, _EVENT_BOOST * best), named=True)
    for hit in [hit for hit in exact.values() if hit.note.kind == "module"]:
        add_history(view, starts, hit.note.path or "", hit.note, hit.score)
    return starts


def kind_weight(query: Query, note: Note) -> float:
    """Return the factor for a note's score that depends on its kind, and on how common that is."""
    crowded = KINDS[note.kind].is_code
    penalty = _size_penalty(query.counts.of(kind_term(note.kind), note.domain)) if crowded else 0
    return _match_weight(note) * (1 - penalty)


def _size_penalty(notes: int) -> float:
    return _CROWDING * math.log10(notes / _UNCROWDED) if notes > _UNCROWDED else 0


def _match_weight(note: Note) -> float:
    if note.kind == "module" and _TEST_FILE.search(note.path or ""):
        return _TEST_FILE_WEIGHT
    return _DOCUMENT_WEIGHT if note.kind == "fact" and note.path else KINDS[note.kind].match_weight


def _is_answerable(context: QueryContext, query: Query, hits: dict[str, Hit]) -> bool:
    """Return whether the best match is good enough to be an answer.

    Some note is always nearest. If the question has a name that no note uses, the match must be
    better.
    """
    best = max((hit.score for hit in hits.values() if hit.relevant), default=0)
    unknown = [
        name
        for name in dict.fromkeys(_PROPER_NAME.findall(query.text))
        if (stems := terms(name)) and not any(map(query.counts.of, stems))
        if not any(
            name.lower() in f"{hit.note.text} {hit.note.context}".lower() for hit in hits.values()
        )
        if period_in(f"in {name}", context.now, context.now) is None
    ]
    if unknown:
        context.notices.append(f"No note mentions {', '.join(unknown[:5])}.")
    if query.vector is None:
        return best > 0
    return best >= (_ANSWERABLE_WITHOUT_ITS_NAME if unknown else _ANSWERABLE)


def _asks_what_happened(query: Query) -> bool:
    return query.text.lower().lstrip().startswith(("what", "which")) and len(query.terms) <= 4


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
