"""Scores how well a note answers a query. A store only finds candidates."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress, pairwise
from typing import NamedTuple

from fourfold.graph.view import EVERY_NOTE, View
from fourfold.model.entries import Passage
from fourfold.model.kinds import KINDS
from fourfold.model.records import Note
from fourfold.retrieval.passage_scores import WORDS, PassageScores, score_passages
from fourfold.retrieval.query import Query
from fourfold.schema.domains.declaration import MUTED_TAGS
from fourfold.stores.records import Filter
from fourfold.text.sections import is_conclusion

#: How much the whole of a long note counts beside its best passage.
_WHOLE = 0.4
#: The best of many passages matches well by luck; the score falls with this power of their number.
_LUCK = 0.04
#: A note with none of the query's words and a smaller cosine than this is unrelated to it.
_UNRELATED = 0.27
#: A term in more than this share of a large domain is left out of the search for candidates: it is
#: slow, and selects too much to help.
_COMMON, _LARGE = 0.1, 1_000
#: If the view drops candidates, the store is asked for this many times more, up to a limit.
_WIDENING, _MOST_CANDIDATES = 4, 2_000
#: These multiply the score of a typo fix or a bot's commit, and of a note that is not current.
_MUTED = 0.55
_PAST = 0.9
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
    """Its best passages, best first, and then a record's conclusions."""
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
    if not notes:
        return {}
    weights = term_weights(query)
    scored = score_passages([passages[id] for id in notes], weights, query.vector)
    return dict(zip(notes, _hits(notes.values(), scored, [*weights]), strict=True))


def term_weights(query: Query) -> dict[str, float]:
    """Return weights that sum to one. A word that no note uses still counts against every note."""
    rarity = {term: query.counts.rarity(term) for term in query.terms}
    total = sum(rarity.values())
    return {term: value / total for term, value in rarity.items()}


def _hits(notes: Iterable[Note], scored: PassageScores, terms: list[str]) -> Iterator[Hit]:
    scores, words, cosines = scored.scores.tolist(), scored.words.tolist(), scored.cosines.tolist()
    wholes = scored.held.tolist(), scored.whole_words.tolist(), scored.about.tolist()
    for note, (start, end), held, whole_words, about in zip(
        notes, pairwise(scored.bounds), *wholes, strict=True
    ):
        order = sorted(range(start, end), key=scores.__getitem__, reverse=True)[:_BEST_PASSAGES]
        if end - start > _BEST_PASSAGES and is_record(note):
            rest = (n for n in range(start, end) if n not in order)
            order += [n for n in rest if is_conclusion(scored.passages[n].text)]
        top = [Match(scores[n], words[n], cosines[n], scored.passages[n]) for n in order]
        if not top:
            yield Hit(note, 0, 0, held)
            continue
        best = top[0].score
        if len(top) > 1:
            near = sorted(cosines[start:end])[-3:]
            meaning = sum(near) / len(near) if any(near) else whole_words
            whole = WORDS * whole_words + (1 - WORDS) * meaning
            best = (best + _WHOLE * (whole - best)) * (end - start) ** -_LUCK
        hit = Hit(note, best * standing(note), top[0].meaning, held, top[0].passage.text)
        hit.matches, hit.about = top, [*compress(terms, about)]
        yield hit


def is_record(note: Note) -> bool:
    """Return whether a note is a decision, a requirement or an incident: it has one subject."""
    return KINDS[note.kind].is_reason or note.kind == "incident"


def standing(note: Note) -> float:
    """Return the factor that lowers a typo fix, a bot's note, or one that no longer holds."""
    return (1 if MUTED_TAGS.isdisjoint(note.tags) else _MUTED) * (1 if note.current else _PAST)
