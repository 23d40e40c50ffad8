"""The judge that needs no API key. It links by references, then by a small model of similarity."""

from collections.abc import Sequence
from dataclasses import dataclass

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.linking.attribute_links import attribute_links
from fourfold.linking.candidates import CandidateFinder
from fourfold.linking.graph_features import GraphFeatures
from fourfold.linking.judges import branches, thresholds
from fourfold.linking.judges.implied_targets import boost_dropping_feedback, put_supersessions
from fourfold.linking.judges.similarity_links import decide, is_similarity_link
from fourfold.linking.judges.stated_links import put_stated
from fourfold.linking.judges.weights import confidence, load_weights
from fourfold.linking.neighbourhood import Neighbourhood
from fourfold.linking.pair_features import Pair, pairs_to_judge
from fourfold.linking.profiles import profiles_of
from fourfold.linking.references import reference_links
from fourfold.model.logistic import logistic_probability
from fourfold.model.records import Link, Note
from fourfold.model.vocabulary import ASIDE_KINDS, LINK_TYPES

_KNOWN_LINKS = 12
#: Confidence is stored to two places.
_MIN_CONFIDENCE = 0.005


@dataclass(frozen=True, slots=True)
class JudgedBatch:
    """A neighbourhood, its pairs to judge, and the links in it that are already known."""

    neighbourhood: Neighbourhood
    pairs: list[Pair]
    stated: list[Link]

    def graph_features(self, probabilities: Sequence[float]) -> GraphFeatures:
        profiles = {
            id: p for group in self.neighbourhood.members.values() for id, p in group.items()
        }
        return GraphFeatures(profiles, self.stated, self.pairs, probabilities)


class LocalJudge:
    def __init__(self, *, settled: bool = False) -> None:
        """`settled` says that no notes other than those it is given are waiting to be judged."""
        self._finder = CandidateFinder(settled=settled)

    def rule(self, work: UnitOfWork, ids: list[str]) -> None:
        batch = list(work.view.notes(ids).values())
        project_thresholds = thresholds.of_project(work.view)
        weights = load_weights()
        branches.drop_unmerged_links(work, batch)
        for prepared in self.prepare(work, batch):
            alone = [
                pair.fixed_confidence
                or logistic_probability(weights.alone[pair.family], pair.signals)
                for pair in prepared.pairs
            ]
            features = prepared.graph_features(alone)
            judged = [
                (p, p.fixed_confidence or confidence(weights.together[p.family], p, features))
                for p in prepared.pairs
            ]
            boosted = boost_dropping_feedback(work, judged)
            decide(work, prepared.neighbourhood, boosted, project_thresholds, features)
            put_supersessions(work, prepared.neighbourhood, judged)
        branches.mark_unmerged_links(work, batch)

    def prepare(self, work: UnitOfWork, batch: list[Note]) -> list[JudgedBatch]:
        """Add the links that need no judging, and return the pairs that do."""
        view = work.view
        work.load_links(note.id for note in batch)
        put_stated(work, batch, [*reference_links(view, batch), *attribute_links(view, batch)])
        return [
            self._prepare_pairs(work, neighbourhood)
            for neighbourhood in self._finder.neighbourhoods(view, batch)
        ]

    def _prepare_pairs(self, work: UnitOfWork, neighbourhood: Neighbourhood) -> JudgedBatch:
        view = work.view
        if neighbourhood.is_everything:
            work.load_links(id for group in neighbourhood.members.values() for id in group)
        near = set().union(*neighbourhood.searched.values()) - neighbourhood.batch
        known = {k.key: k for k in view.hops(near, LINK_TYPES, _KNOWN_LINKS)}
        owners = (
            [id for group in neighbourhood.members.values() for id in group]
            if neighbourhood.is_everything
            else neighbourhood.batch
        )
        known |= {link.key: link for id in owners for link in work.links_at(id)}
        stated = [k for k in known.values() if k.origin != "local" or k.type == "supersedes"]
        cited = {
            end
            for link in stated
            if not neighbourhood.batch.isdisjoint(link.ends)
            for end in link.ends
        }
        judged = [id for id, n in view.notes(sorted(cited)).items() if n.kind not in ASIDE_KINDS]
        neighbourhood.add(profiles_of(view, judged).values())
        linked = {
            k.ends: max(k.confidence, _MIN_CONFIDENCE)
            for k in known.values()
            if is_similarity_link(k)
        }
        return JudgedBatch(neighbourhood, pairs_to_judge(neighbourhood, linked), stated)
