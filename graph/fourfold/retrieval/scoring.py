"""Scores how well a note answers a query. A store only finds candidates."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import itemgetter

import numpy as np

from fourfold.graph.view import EVERY_NOTE, View
from fourfold.model.entries import Passage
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
#: For a "why" question, a passage that gives reasons is shown if it has this share of the best
#: score.
_NEARLY = 0.85
REASONS = re.compile(
    r"\b(?:because|so that|in order to|rationale|trade-?offs?|instead of"
    r"|rather than|we (?:chose|decided|will))\b",
    re.IGNORECASE,
)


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
    weights, why = term_weights(query), query.text.lstrip().lower().startswith("why")
    return {id: _score_note(note, passages[id], query, weights, why) for id, note in notes.items()}


def term_weights(query: Query) -> dict[str, float]:
    """Return weights that sum to one. A word that no note uses still counts against every note."""
    rarity = {term: query.counts.rarity(term) for term in query.terms}
    total = sum(rarity.values())
    return {term: value / total for term, value in rarity.items()}


def _score_note(
    note: Note, passages: Sequence[Passage], query: Query, weights: dict[str, float], why: bool
) -> Hit:
    about: dict[str, int] = {}
    body = []
    for passage in passages:
        if passage.position >= 0:
            body.append(passage)
        elif held := _term_counts(passage, weights):
            about |= dict.fromkeys(held, 1)
    everywhere = about.copy()
    scored, length = [], 0
    for passage in body:
        counts, size = (
            _term_counts(passage, weights),
            passage.terms.count(" ") + bool(passage.terms),
        )
        for term, count in counts.items():
            everywhere[term] = everywhere.get(term, 0) + count
        length += size
        words = _bm25(about | counts, size / _USUAL_LENGTH, weights) if about or counts else 0
        cosine = _cosine(query, passage.vector)
        meaning = words if cosine is None else cosine
        scored.append((WORDS * words + (1 - WORDS) * meaning, cosine or 0, passage.text))
    best, meaning, text = scored[0] if scored else (0, 0, "")
    if len(body) > 1:
        best, meaning, text = max(scored, key=itemgetter(0))
        if why:
            close = (row for row in sorted(scored, reverse=True) if row[0] >= _NEARLY * best)
            text = next((row[2] for row in close if REASONS.search(row[2])), text)
        words = _bm25(everywhere, math.sqrt(length / _USUAL_LENGTH), weights)
        top = sorted((row[1] for row in scored), reverse=True)[:3]
        whole = WORDS * words + (1 - WORDS) * (sum(top) / len(top) if any(top) else words)
        best = (best + _WHOLE * (whole - best)) * len(body) ** -_LUCK
    if not MUTED_TAGS.isdisjoint(note.tags):
        best *= _MUTED
    return Hit(
        note,
        best * (1 if note.current else _PAST),
        meaning,
        sum(map(weights.__getitem__, everywhere)),
        text,
    )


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


def _cosine(query: Query, vector: bytes | None) -> float | None:
    if query.vector is None or vector is None or len(vector) != query.vector.nbytes:
        return None
    return float(query.vector.dot(np.frombuffer(vector, _STORED)))
