"""Following links from the best starting notes, and returning the path."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self, get_args

from fourfold.errors import InputError
from fourfold.model.records import Link, Note
from fourfold.model.replies import Answer
from fourfold.model.vocabulary import DOMAIN_NAMES, LAYERS, DomainName, Layer, LinkType
from fourfold.retrieval import starts as starting
from fourfold.retrieval.naming import named, resolve
from fourfold.retrieval.query import MAX_LIMIT, Asker, Query, check_among, check_range
from fourfold.retrieval.question import kinds_wanted
from fourfold.retrieval.scoring import Hit, brief, score
from fourfold.retrieval.search import behind_successors
from fourfold.retrieval.starts import Starts
from fourfold.view import View

MAX_DEPTH = 6
#: Links are followed from this many of the best matches.
_STARTS = 5
#: Links of one type and direction followed from a note. A hub's weakest ones are left.
_FANOUT = 8
#: What passes along a link, for each step away from the start.
_PASSED: dict[LinkType, float] = {
    "relates_to": 0.7,
    "deployed_in": 0.7,
    "supersedes": 0.85,
    "conflicts_with": 0.85,
}
_USUALLY_PASSED = 0.8
_PROPOSED = 0.7
#: A note that both matches and is reached scores its better part, and this much of the other.
_BOTH = 0.35
_WANTED = 1.12
#: Each further note of a kind adds less to an answer: a path crosses domains.
_REPEATED = {"commit": 0.85, "module": 0.85}
#: A reply is not padded: a note must reach this share of the best one's score.
_SHARE_OF_BEST = 0.42


@dataclass(frozen=True, slots=True)
class Route:
    limit: int = 8
    depth: int = 3
    domains: tuple[DomainName, ...] = DOMAIN_NAMES
    types: tuple[LinkType, ...] = get_args(LinkType)

    @classmethod
    def checked(
        cls,
        limit: int,
        depth: int,
        domains: Collection[DomainName],
        layers: Collection[Layer],
        types: Collection[LinkType],
    ) -> Self:
        check_range("limit", limit, 1, MAX_LIMIT)
        check_range("depth", depth, 0, MAX_DEPTH)
        check_among("domains", domains, DOMAIN_NAMES)
        check_among("layers", layers, LAYERS)
        check_among("types", types, get_args(LinkType))
        chosen = dict.fromkeys([*types, *(type for layer in layers for type in LAYERS[layer])])
        return cls(
            limit, depth, tuple(domains) or DOMAIN_NAMES, tuple(chosen) or get_args(LinkType)
        )


def traverse(asker: Asker, question: str | None, start: str | None, route: Route) -> Answer:
    view = asker.view
    if question is None and start is None:
        raise InputError("give a question, or a note to start from")
    query = None
    starts = _by_name(asker, question if start is None else start, required=start is not None)
    if question is not None and (start is not None or starts is None):
        query = asker.query(question, "question")
        starts = starts or starting.from_question(asker, query, route.domains, route.limit)
    return follow(view, starts or Starts(), query, route).but(
        notices=tuple(dict.fromkeys(asker.notices))
    )


def _by_name(asker: Asker, name: str | None, *, required: bool) -> Starts | None:
    name = (name or "").strip()
    notes = named(asker.view, name, asker.repo)
    if not notes and name and (starts := starting.from_path(asker.view, name, asker.repo)).hits:
        return starts if required or "/" in name or "." in name else None
    if len(notes) == 1 or required:
        return starting.from_note(asker.view, resolve(asker.view, name, asker.repo))
    return None


def follow(view: View, starts: Starts, query: Query | None, route: Route) -> Answer:
    ranked = sorted(starts.hits.values(), key=lambda hit: (-hit.score, hit.note.id))
    if not ranked:
        return Answer(notes=())
    origins = {hit.note.id: hit.score for hit in ranked[:_STARTS]}
    links = [link for link in starts.links if link.type in route.types]
    fanout = max(_FANOUT, route.limit if query is None else 0)
    links += view.store.walk(view.scope, origins, route.types, min(route.depth, 1), fanout)
    reach = _Reach(origins)
    for step in range(route.depth):
        if step:  # Go on only from where enough is left to matter.
            frontier = reach.frontier(
                _SHARE_OF_BEST * ranked[0].score * (1 if query else 0.3), 2 * route.limit
            )
            links += view.store.walk(view.scope, frontier, route.types, 1, fanout)
        links = list({link.key: link for link in view.visible(links)}.values())
        reach.spread(view, links)
    hits = dict(starts.hits)
    unscored = [id for id in reach.best if id not in hits]
    if query:
        hits |= score(view, query, unscored)
        for id in unscored:
            hits[id].score *= starting.worth(query, hits[id].note) * starts.timeliness(
                hits[id].note
            )
    else:
        hits |= {id: Hit(note, 0) for id, note in view.notes(unscored).items()}
    wanted = kinds_wanted(query.text) if query else frozenset()
    totals = {}
    for id, hit in hits.items():
        own, inherited = hit.score, reach.best.get(id, (0, ""))[0] * starts.timeliness(hit.note)
        totals[id] = (max(own, inherited) + _BOTH * min(own, inherited)) * (
            _WANTED if hit.note.kind in wanted else 1
        )
    totals[ranked[0].note.id] = (
        max(totals.values())
        if ranked[0].words == 0 or ranked[0].score >= 1
        else totals[ranked[0].note.id]
    )
    notes = _choose(view, hits, totals, reach, route, ranked[0].note.id, padded=query is None)
    return _answer(view, notes, hits, query, links, route)


class _Reach:
    """The most that each note inherits from another, and the neighbour that passed it on."""

    def __init__(self, origins: dict[str, float]) -> None:
        self._origins = origins
        self._from: dict[str, dict[str, float]] = defaultdict(dict)
        for id, weight in origins.items():
            self._from[id][id] = weight
        self._walked = set(origins)
        self.best: dict[str, tuple[float, str]] = {}

    def spread(self, view: View, links: list[Link]) -> None:
        before = {id: dict(held) for id, held in self._from.items()}
        for link in links:
            passed = _PASSED.get(link.type, _USUALLY_PASSED) * (0.5 + link.confidence / 2)
            passed *= _PROPOSED if link.state == "proposed" else 1
            for end in sorted(link.ends & before.keys()):
                other, through = link.other(end), view.notes([end])[end]
                for origin, weight in before[end].items():
                    # A deploy ships unrelated things together, so no path runs through one.
                    if origin != other and (through.kind != "deploy" or origin == end):
                        self._offer(other, origin, weight * passed, end)

    def frontier(self, floor: float, most: int) -> list[str]:
        fresh = [
            id
            for id, (weight, _) in self.best.items()
            if weight >= floor and id not in self._walked
        ]
        chosen = sorted(fresh, key=lambda id: (-self.best[id][0], id))[:most]
        self._walked.update(chosen)
        return chosen

    def _offer(self, id: str, origin: str, weight: float, via: str) -> None:
        if weight > self._from[id].get(origin, 0):
            self._from[id][origin] = weight
        if weight > self.best.get(id, (0, ""))[0]:
            self.best[id] = weight, via


def _choose(
    view: View,
    hits: dict[str, Hit],
    totals: dict[str, float],
    reach: _Reach,
    route: Route,
    first: str,
    *,
    padded: bool,
) -> list[Note]:
    floor = 0 if padded else _SHARE_OF_BEST * min(max(totals.values()), 1)
    open_ = {
        id for id, hit in hits.items() if hit.note.domain in route.domains and totals[id] >= floor
    }
    chosen: dict[str, Note] = {}
    kinds: Counter[str] = Counter()
    while open_ and len(chosen) < route.limit:
        id = max(
            open_,
            key=lambda id: (
                totals[id] * _REPEATED.get(hits[id].note.kind, 1) ** kinds[hits[id].note.kind],
                id == first,
                id,
            ),
        )
        open_.remove(id)
        inherited, via = reach.best.get(id, (0, ""))
        # A note that is here for its link needs the note that it hangs from.
        steps = (
            [via, id]
            if inherited > hits[id].score and via in open_ and len(chosen) + 2 <= route.limit
            else [id]
        )
        for step in steps:
            open_.discard(step)
            chosen[step] = hits[step].note
            kinds[hits[step].note.kind] += 1
    return behind_successors(view, chosen.values())[: route.limit]


def _answer(
    view: View,
    notes: list[Note],
    hits: dict[str, Hit],
    query: Query | None,
    walked: list[Link],
    route: Route,
) -> Answer:
    ids = {note.id for note in notes}
    around = view.visible(
        k for k in view.store.walk(view.scope, ids, route.types, 1, 4 * _FANOUT) if k.ends <= ids
    )
    between = sorted(
        {k.key: k for k in [*walked, *around] if k.ends <= ids}.values(),
        key=lambda k: (k.state != "accepted", -k.confidence, k.key),
    )
    groups = {id: {id} for id in ids}
    links = []
    for link in between:
        # A doubtful link is shown only where it alone holds the path together.
        if link.state == "accepted" or link.target not in groups[link.source]:
            links.append(link)
            joined = groups[link.source] | groups[link.target]
            groups |= dict.fromkeys(joined, joined)
    findings = [
        f
        for f in view.findings(ids)
        if f.state == "open" and (f.note in ids or f.type == "conflict")
    ]
    return Answer(
        notes=tuple(
            brief(note, query, hits[note.id].passage if note.id in hits else "") for note in notes
        ),
        links=tuple(links),
        findings=tuple(findings[: route.limit]),
    )
