"""The judge that needs no key: references first, then a small fitted model of similarity."""

from collections.abc import Sequence
from dataclasses import dataclass

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.linking.attribute_links import attribute_links
from fourfold.linking.candidates import CandidateFinder
from fourfold.linking.graph_features import GraphFeatures
from fourfold.linking.judges import branches, thresholds
from fourfold.linking.judges.deciding import by_similarity, decide, put_supersessions
from fourfold.linking.judges.stated import put_stated
from fourfold.linking.judges.weights import confidence, fitted, likelihood
from fourfold.linking.neighbourhood import Neighbourhood
from fourfold.linking.pair_features import Pair, pairs
from fourfold.linking.profiles import profiles_of
from fourfold.linking.references import reference_links
from fourfold.model.records import Link, Note
from fourfold.model.vocabulary import ASIDE_KINDS, LINK_TYPES

_KNOWN_LINKS = 12
#: Confidence is stored to two places.
_LEAST = 0.005


@dataclass(frozen=True, slots=True)
class JudgedBatch:
    """A neighbourhood, with the links that are already known in it."""

    hood: Neighbourhood
    pairs: list[Pair]
    stated: list[Link]

    def surroundings(self, odds: Sequence[float]) -> GraphFeatures:
        profiles = {id: p for group in self.hood.members.values() for id, p in group.items()}
        return GraphFeatures(profiles, self.stated, self.pairs, odds)


class LocalJudge:
    def __init__(self, *, settled: bool = False) -> None:
        """If `settled`, no notes but those that it is given are waiting to be judged."""
        self._scout = CandidateFinder(settled=settled)

    def rule(self, space: UnitOfWork, ids: list[str]) -> None:
        batch = list(space.view.notes(ids).values())
        cuts = thresholds.of_project(space.view)
        weights = fitted()
        branches.withdraw(space, batch)
        for case in self.cases(space, batch):
            alone = [
                pair.standing or likelihood(weights.alone[pair.family], pair.signals)
                for pair in case.pairs
            ]
            around = case.surroundings(alone)
            judged = [
                (p, p.standing or confidence(weights.together[p.family], p, around.signals(p)))
                for p in case.pairs
            ]
            decide(space, case.hood, judged, cuts)
            put_supersessions(space, case.hood, judged)
        branches.mark(space, batch)

    def cases(self, space: UnitOfWork, batch: list[Note]) -> list[JudgedBatch]:
        """Puts the links that need no judging, and returns what does."""
        view = space.view
        space.load_links(note.id for note in batch)
        put_stated(space, batch, [*reference_links(view, batch), *attribute_links(view, batch)])
        return [self._case(space, hood) for hood in self._scout.slices(view, batch)]

    def _case(self, space: UnitOfWork, hood: Neighbourhood) -> JudgedBatch:
        view = space.view
        if hood.is_everything:
            space.load_links(id for group in hood.members.values() for id in group)
        near = set().union(*hood.searched.values()) - hood.batch
        known = {k.key: k for k in view.hops(near, LINK_TYPES, _KNOWN_LINKS)}
        owners = (
            [id for group in hood.members.values() for id in group]
            if hood.is_everything
            else hood.batch
        )
        known |= {link.key: link for id in owners for link in space.links_at(id)}
        stated = [k for k in known.values() if k.origin != "local" or k.type == "supersedes"]
        cited = {
            end for link in stated if not hood.batch.isdisjoint(link.ends) for end in link.ends
        }
        judged = [id for id, n in view.notes(sorted(cited)).items() if n.kind not in ASIDE_KINDS]
        hood.add(profiles_of(view, judged).values())
        linked = {k.ends: max(k.confidence, _LEAST) for k in known.values() if by_similarity(k)}
        return JudgedBatch(hood, pairs(hood, linked), stated)
