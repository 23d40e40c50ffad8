"""Search: scores by words and meaning, then applies each domain's ranking."""

from collections.abc import Iterable
from datetime import timedelta

from fourfold.graph.note_names import find_by_parsed_name, looks_like_id
from fourfold.graph.view import View
from fourfold.model.records import Note
from fourfold.model.replies import Answer
from fourfold.model.vocabulary import DomainName
from fourfold.retrieval.briefs import brief
from fourfold.retrieval.fading import fading_weight, retention_scores, with_stale_share
from fourfold.retrieval.query import MAX_LIMIT, Query, QueryContext, SearchFilters, check_range
from fourfold.retrieval.scoring import Hit, find_candidates, score, term_weights
from fourfold.retrieval.threads import boost_thread_neighbours
from fourfold.schema.domains import DOMAINS
from fourfold.schema.link_types import types_in
from fourfold.stores.records import Filter
from fourfold.text.mentions import Name, names_in
from fourfold.text.reasons import reason_strength
from fourfold.text.words import to_nfc

_CANDIDATES = 30
#: A reply is not padded: a note must reach this share of the best one's score.
_SHARE_OF_BEST = 0.4
#: In a domain that ranks by hops: how many best matches to start from, and links to follow from
#: each.
_HOP_STARTS, _HOP_LINKS = 3, 8


def search(context: QueryContext, text: str, search_filters: SearchFilters, limit: int) -> Answer:
    check_range("limit", limit, 1, MAX_LIMIT)
    view, query = context.view, context.query(text)
    wheres = search_filters.filters(view)
    hits = score(view, query, find_candidates(view, query, wheres, max(_CANDIDATES, 2 * limit)))
    hits |= exact_hits(context, query)
    boost_thread_neighbours(view, query, hits)
    hits = {id: hit for id, hit in hits.items() if hit.relevant}
    for domain in search_filters.domains:
        _apply_ranking(context, query, domain, hits)
    wanted = [hit for hit in hits.values() if any(_passes(hit.note, where) for where in wheres)]
    ranked = sorted(wanted, key=lambda hit: (-hit.score, hit.note.id))
    good = [hit for hit in ranked if hit.score >= _SHARE_OF_BEST * min(1, ranked[0].score)]
    notes = [
        n
        for n in with_successors_first(view, _top_notes(context, good, limit))
        if any(_passes(n, where) for where in wheres)
    ]
    briefs = (
        brief(n, term_weights(query), hits[n.id].passage if n.id in hits else "")
        for n in notes[:limit]
    )
    return Answer(notes=tuple(briefs), notices=tuple(context.notices))


def _top_notes(context: QueryContext, good: list[Hit], limit: int) -> list[Note]:
    """Return the best notes, ranking faded ones lower. A note asked for by name is not lowered."""
    unnamed = (hit.note.id for hit in good if not (hit.named and hit.score >= 1))
    fading = retention_scores(context.view, unnamed, context.forgetting, context.now)
    if not fading:
        return [hit.note for hit in good[:limit]]
    scores = {hit.note.id: hit.score * fading_weight(fading.get(hit.note.id, 1)) for hit in good}
    ranked = sorted(scores, key=lambda id: (-scores[id], id))
    chosen = with_stale_share(ranked, fading, limit, context.forgetting.share)
    return list(context.view.notes(chosen).values())


def exact_hits(context: QueryContext, query: Query) -> dict[str, Hit]:
    """Return top-scoring hits for the notes that the query names by ref, sha or path."""
    names = list(dict.fromkeys(name for name, _ in names_in(query.text)))[:5]
    if looks_like_id(query.text):
        names.append(Name("sha", query.text.strip().lower()))
    hits = score(
        context.view,
        query,
        (n.id for name in names for n in find_by_parsed_name(context.view, name, context.repo)),
    )
    for hit in hits.values():
        hit.score, hit.named = max(1.0, hit.score + 0.3), True
    return hits


def with_successors_first(view: View, notes: Iterable[Note]) -> list[Note]:
    """Return the notes with each one's successors inserted just before it."""
    ordered: dict[str, Note] = {}

    def place(note: Note, through: frozenset[str]) -> None:
        for successor in view.notes(note.superseded_by).values():
            if successor.id not in through and successor.id not in ordered:
                place(successor, through | {note.id})
        ordered.setdefault(note.id, note)

    for note in notes:
        place(note, frozenset())
    return list(ordered.values())


def _apply_ranking(
    context: QueryContext, query: Query, domain: DomainName, hits: dict[str, Hit]
) -> None:
    """Adjust the scores of one domain's hits by that domain's `Ranking`."""
    ranking = DOMAINS[domain].ranking
    own = sorted(
        (h for h in hits.values() if h.note.domain == domain), key=lambda h: (-h.score, h.note.id)
    )
    if not own:
        return
    half_life = timedelta(days=ranking.half_life_days)
    newest, best = max(hit.note.at for hit in own), own[0].note
    words = to_nfc(query.text).casefold()
    for hit in own:
        note = hit.note
        together = 0.5 ** (abs(note.at - best.at) / half_life)
        same_service = bool(set(note.strings("service")) & set(best.strings("service")))
        hit.score *= (
            1
            - ranking.recency * (1 - 0.5 ** ((newest - note.at) / half_life))
            + ranking.paths
            * any(
                to_nfc(p).casefold().rpartition("/")[2] in words
                for p in note.strings("paths")[:20]
                if "." in p
            )
            + ranking.rationale * (ranking.rationale and reason_strength(hit.passage))
            + ranking.same_episode * (max(together, same_service) - 1)
        )
    if ranking.hops:
        _boost_linked(context.view, query, own[:_HOP_STARTS], ranking.hops, hits)


def _boost_linked(
    view: View, query: Query, starts: list[Hit], share: float, hits: dict[str, Hit]
) -> None:
    """Raise the scores of notes in the same domain that are up to two links from the best hits."""
    types = types_in("structure", "meaning")
    first = {hit.note.id for hit in starts}
    second = {end for link in view.hops(first, types, _HOP_LINKS) for end in link.ends}
    links = view.hops(first | second, types, _HOP_LINKS)
    reach = {hit.note.id: hit.score * share for hit in starts}
    for _ in range(2):
        before = dict(reach)
        for link in (link for link in links if link.state == "accepted"):
            for end, other in ((link.source, link.target), (link.target, link.source)):
                if end in before:
                    reach[other] = max(reach.get(other, 0), before[end] * link.confidence)
    same_domain = [
        id for id, note in view.notes(reach).items() if note.domain == starts[0].note.domain
    ]
    hits |= score(view, query, [id for id in same_domain if id not in hits])
    for id in same_domain:
        hits[id].score = max(hits[id].score, reach[id])


def _passes(note: Note, where: Filter) -> bool:
    return (
        note.domain == where.domain
        and (not where.kinds or note.kind in where.kinds)
        and (where.ids is None or note.id in where.ids)
        and (where.after is None or note.at >= where.after)
        and (where.before is None or note.at <= where.before)
    )
