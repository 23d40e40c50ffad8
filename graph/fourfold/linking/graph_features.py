"""What the two notes' other links say about a pair."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from fourfold.linking.pair_features import Pair
from fourfold.linking.profiles import Profile
from fourfold.model.kinds import KINDS
from fourfold.model.records import Link
from fourfold.stores.interface import Vectors

#: A note's strongest links stand for its surroundings.
_STRONGEST = 6
_FAINT = 0.1
_BUNDLES = frozenset(KINDS.names(lambda kind: kind.bundles_unrelated))


class GraphFeatures:
    def __init__(
        self,
        profiles: Mapping[str, Profile],
        stated: Iterable[Link],
        pairs: Sequence[Pair],
        odds: Iterable[float],
    ) -> None:
        self._profiles = profiles
        self._ties: dict[str, dict[str, float]] = defaultdict(dict)
        self._stated: dict[tuple[str, str], set[str]] = defaultdict(set)
        for pair, likelihood in zip(pairs, odds, strict=True):
            if likelihood > _FAINT:
                self._tie(pair.a.note.id, pair.b.note.id, likelihood)
        for link in stated:
            if link.source in profiles and link.target in profiles:
                self._tie(
                    link.source, link.target, link.confidence if link.state == "accepted" else 0
                )
                for end in link.ends if link.state == "accepted" else ():
                    self._stated[end, profiles[link.other(end)].role].add(link.other(end))
        self._strongest = {
            # A deploy ships unrelated things together, so it vouches for none of them.
            id: sorted(
                ((w, o) for o, w in ties.items() if profiles[o].note.kind not in _BUNDLES),
                reverse=True,
            )[:_STRONGEST]
            for id, ties in self._ties.items()
        }
        self._sums: dict[str, Vectors] = {}

    def signals(self, pair: Pair) -> dict[str, float]:
        a, b = pair.a.note.id, pair.b.note.id
        shared = {
            middle: weight * self._ties[other].get(middle, 0)
            for end, other in ((a, b), (b, a))
            for weight, middle in self._strongest.get(end, ())
            if middle != other
        }
        rivals = sorted((self._rival(pair.a, pair.b), self._rival(pair.b, pair.a)))
        # What a deploy shipped leads everywhere, and says nothing about the deploy's own words.
        bundle = pair.a.note.kind in _BUNDLES or pair.b.note.kind in _BUNDLES
        shared = {} if bundle else shared
        spoken_for = sum(
            bool(
                self._stated[end.note.id, other.role]
                - {other.note.id}
                - self._ties[other.note.id].keys()
            )
            for end, other in ((pair.a, pair.b), (pair.b, pair.a))
        )
        return {
            "common neighbour": max(shared.values(), default=0),
            "common neighbours": min(2, sum(shared.values())),
            "rival 1": rivals[0],
            "rival 2": rivals[1],
            "spoken for": spoken_for,
            "surroundings": pair.signals["meaning"] if bundle else self._alike(pair),
        }

    def _rival(self, end: Profile, other: Profile) -> float:
        """How taken the end is with another note of that role, unless those two belong together."""
        ties = self._ties[other.note.id]
        return max(
            (
                weight * (1 - ties.get(id, 0))
                for weight, id in self._strongest.get(end.note.id, ())
                if id != other.note.id and self._profiles[id].role == other.role
            ),
            default=0,
        )

    def _tie(self, a: str, b: str, weight: float) -> None:
        self._ties[a][b] = self._ties[b][a] = weight

    def _alike(self, pair: Pair) -> float:
        """The cosine of the two notes, each blended with its neighbours but not with the other."""
        ours, theirs = self._blended(pair.a, pair.b), self._blended(pair.b, pair.a)
        if ours is None or theirs is None:
            return pair.signals["meaning"]
        return float(ours @ theirs) / max(float((ours @ ours) * (theirs @ theirs)) ** 0.5, 1e-9)

    def _blended(self, end: Profile, without: Profile) -> Vectors | None:
        if end.vector is None or without.vector is None:
            return None
        id = end.note.id
        strongest = self._strongest.get(id, ())
        if id not in self._sums:
            near = [w * v for w, o in strongest if (v := self._profiles[o].vector) is not None]
            self._sums[id] = np.sum([end.vector, *near], axis=0, dtype=np.float32)
        own = next((w for w, o in strongest if o == without.note.id), 0)
        return self._sums[id] - np.float32(own) * without.vector
