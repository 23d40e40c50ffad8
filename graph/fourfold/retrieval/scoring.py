"""Scores how well a note answers a query. A store only finds candidates."""

import heapq
import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from fourfold.graph.view import EVERY_NOTE, View
from fourfold.model.entries import Passage
from fourfold.model.kinds import KINDS
from fourfold.model.records import Note
from fourfold.retrieval.query import Query
from fourfold.schema.domains.declaration import MUTED_TAGS
from fourfold.stores.records import Filter

#: The share of words in a score; meaning has the rest. Chosen on the tuning questions.
WORDS = 0.45
#: How much the whole of a long note counts beside its best passage.
_WHOLE = 0.4
#: The best of many passages matches well by luck; the score falls with this power of their number.
_LUCK = 0.04
#: BM25's saturation and length normalisation, and the length in terms that counts as usual.
_K1, _B, _USUAL_LENGTH = 0.9, 0.5, 40
#: A note with none of the query's words and a smaller cosine than this is unrelated to it.
_UNRELATED = 0.27
#: A term in more than this share of a large domain is left out of the search for candidates: it is
#: slow, and selects too much to help.
_COMMON, _LARGE = 0.1, 1_000
#: If the view drops candidates, the store is asked for this many times more, up to a limit.
_WIDENING, _MOST_CANDIDATES = 4, 2_000
#: What BM25 gives a short passage that holds every word once.
_FULL_MATCH = 1.3
#: These multiply the score of a typo fix or a bot's commit, and of a note that is not current.
_MUTED = 0.55
_PAST = 0.9
_STORED = np.dtype("<f4")
#: The share of its word score that a passage of bare code gets in place of a cosine.
_BARE_CODE = 0.4
#: How many of a note's best passages are kept, for `explanations` to choose from.
_BEST_PASSAGES = 8


class Match(NamedTuple):
    """How well one passage matches a query."""

    score: float
    words: float
    """Its BM25, with the words of its note's title and keywords."""
    meaning: float
    """Its cosine, or 0 if it or the query has no vector."""
    passage: Passage


@dataclass(slots=True)
class Hit:
    note: Note
    score: float
    meaning: float = 0
    words: float = 0
    """The weighted share of the query's terms that the note holds."""
    passage: str = ""
    named: bool = False
    """True if it was found by its name, its time or its place in a thread, whatever its words."""
    matches: Sequence[Match] = ()
    """Its best passages, best first."""
    about: Collection[str] = ()
    """The query's terms that its title, keywords and revisions hold."""
    second: str = ""
    """A further passage of a file that answers nearly as well."""

    @property
    def relevant(self) -> bool:
        return self.named or self.words > 0 or self.meaning >= _UNRELATED


def find_candidates(view: View, query: Query, wheres: Iterable[Filter], k: int) -> list[str]:
    """Return candidates by vector and by words, for each filter separately so none is crowded
    out."""
    sources: list[Callable[[int], list[list[str]]]] = []
    for where in map(view.limit_to_scope, wheres):
        notes = query.counts.of(EVERY_NOTE, where.domain)
        if not notes and view.scope.viewer is None:
            continue
        if query.vector is not None:
            sources.append(partial(view.nearest, where, query.vector[None]))
        distinctive = [
            t
            for t in query.terms
            if query.counts.of(t, where.domain) <= max(_LARGE, _COMMON * notes)
        ]
        sources.append(partial(view.matching, where, [distinctive or query.terms]))
    found = [source(k)[0] for source in sources]
    view.notes(id for ids in found for id in ids)  # In one read, which scoring then needs.
    return [
        id for pair in zip(sources, found, strict=True) for id in _fill_candidates(view, *pair, k)
    ]


def _fill_candidates(
    view: View, source: Callable[[int], list[list[str]]], ids: list[str], k: int
) -> list[str]:
    """Fetch more candidates until `k` are visible.

    A store also returns archived or suppressed notes.
    """
    asked = k
    while len(seen := view.notes(ids)) < k and len(ids) == asked < _MOST_CANDIDATES:
        asked *= _WIDENING
        ids = source(asked)[0]
    return list(seen)[:k]


def score(view: View, query: Query, ids: Iterable[str]) -> dict[str, Hit]:
    """Return a hit for each of the notes, scored by words and meaning."""
    notes = view.notes(ids)
    passages = view.passages(notes)
    if view.scope.as_of:
        passages = {
            id: [p for p in own if p.position < 0 or p.text in notes[id].content]
            for id, own in passages.items()
        }
    weights = term_weights(query)
    return {id: _score_note(note, passages[id], query, weights) for id, note in notes.items()}


def term_weights(query: Query) -> dict[str, float]:
    """Return weights that sum to one. A word that no note uses still counts against every note."""
    rarity = {term: query.counts.rarity(term) for term in query.terms}
    total = sum(rarity.values())
    return {term: value / total for term, value in rarity.items()}


def _score_note(
    note: Note, passages: Sequence[Passage], query: Query, weights: dict[str, float]
) -> Hit:
    about: dict[str, int] = {}
    body = []
    for passage in passages:
        if passage.position >= 0:
            body.append(passage)
        elif held := _term_counts(passage, weights):
            about |= dict.fromkeys(held, 1)
    everywhere = about.copy()
    matches, length = [], 0
    for passage, cosine in zip(body, _cosines(query, body), strict=True):
        words, size = 0.0, passage.terms.count(" ") + bool(passage.terms)
        length += size
        if counts := _term_counts(passage, weights):
            for term, count in counts.items():
                everywhere[term] = everywhere.get(term, 0) + count
        if counts or about:
            words = _bm25(about | counts, size / _USUAL_LENGTH, weights)
        # Bare code has no vector, and must not match better for that.
        unembedded = words if passage.position == 0 or query.vector is None else _BARE_CODE * words
        meaning = unembedded if cosine is None else cosine
        matches.append(Match(WORDS * words + (1 - WORDS) * meaning, words, cosine or 0, passage))
    if not matches:
        return Hit(note, 0, 0, sum(map(weights.__getitem__, everywhere)))
    top = heapq.nlargest(_BEST_PASSAGES, matches, key=attrgetter("score"))
    best = top[0].score
    if len(body) > 1:
        words = _bm25(everywhere, math.sqrt(length / _USUAL_LENGTH), weights)
        near = heapq.nlargest(3, [match.meaning for match in matches])
        whole = WORDS * words + (1 - WORDS) * (sum(near) / len(near) if any(near) else words)
        best = (best + _WHOLE * (whole - best)) * len(body) ** -_LUCK
    held_share = sum(map(weights.__getitem__, everywhere))
    return Hit(
        note,
        best * standing(note),
        top[0].meaning,
        held_share,
        top[0].passage.text,
        matches=top,
        about=about,
    )


def is_record(note: Note) -> bool:
    """Return whether a note is a decision, a requirement or an incident: it has one subject."""
    return KINDS[note.kind].is_reason or note.kind == "incident"


def standing(note: Note) -> float:
    """Return the factor that lowers a typo fix, a bot's note, or one that no longer holds."""
    return (1 if MUTED_TAGS.isdisjoint(note.tags) else _MUTED) * (1 if note.current else _PAST)


def _term_counts(passage: Passage, weights: dict[str, float]) -> dict[str, int]:
    """Count the query's terms in a passage. Most passages have none, and are never split."""
    if not (likely := [term for term in weights if term in passage.terms]):
        return {}
    stems = passage.terms.split()
    return {term: count for term in likely if (count := stems.count(term))}


def _bm25(counts: dict[str, int], length: float, weights: dict[str, float]) -> float:
    damping = _K1 * (1 - _B + _B * length)
    total = 0.0
    for term, n in counts.items():
        total += weights[term] * n * (1 + _K1) / (n + damping)
    return total / _FULL_MATCH


def _cosines(query: Query, passages: Sequence[Passage]) -> list[float | None]:
    found: list[float | None] = [None] * len(passages)
    if query.vector is not None:
        size = query.vector.nbytes
        vectors = {
            n: p.vector for n, p in enumerate(passages) if p.vector and len(p.vector) == size
        }
        matrix = np.frombuffer(b"".join(vectors.values()), _STORED).reshape(-1, len(query.vector))
        for number, cosine in zip(vectors, (matrix @ query.vector).tolist(), strict=True):
            found[number] = cosine
    return found
