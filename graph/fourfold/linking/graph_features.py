"""Features of a pair that come from the two notes' other links."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from fourfold.linking.pair_features import Pair
from fourfold.linking.profiles import Profile
from fourfold.model.kinds import KINDS
from fourfold.model.records import Link, Note
from fourfold.stores.records import Vectors

#: Only this many of a note's strongest links are used.
_STRONGEST = 6
_MIN_PROBABILITY = 0.1
#: The product of two links' probabilities, each of which is likelier than not.
_PROBABLY_BOTH = 0.3
_BUNDLES = frozenset(KINDS.names(lambda kind: kind.bundles_unrelated))


class GraphFeatures:
    """Computes a pair's features from the known links and the first-pass probabilities."""

    def __init__(
        self,
        profiles: Mapping[str, Profile],
        stated: Iterable[Link],
        pairs: Sequence[Pair],
        probabilities: Iterable[float],
    ) -> None:
        self._profiles = profiles
        self._strengths: dict[str, dict[str, float]] = defaultdict(dict)
        self._stated: dict[tuple[str, str], set[str]] = defaultdict(set)
        for pair, likelihood in zip(pairs, probabilities, strict=True):
            if likelihood > _MIN_PROBABILITY:
                self._set_strength(pair.a.note.id, pair.b.note.id, likelihood)
        for link in stated:
            if link.source in profiles and link.target in profiles:
                self._set_strength(
                    link.source, link.target, link.confidence if link.state == "accepted" else 0
                )
                for end in link.ends if link.state == "accepted" else ():
                    self._stated[end, profiles[link.other(end)].role].add(link.other(end))
        self._strongest = {
            # A deploy ships unrelated things together, so it is no evidence that they are related.
            id: sorted(
                ((w, o) for o, w in strengths.items() if profiles[o].note.kind not in _BUNDLES),
                reverse=True,
            )[:_STRONGEST]
            for id, strengths in self._strengths.items()
        }
        self._sums: dict[str, Vectors] = {}

    def signals(self, pair: Pair) -> dict[str, float]:
        """Return a pair's features, by the names that `weights.json` gives them.

        "rival" is the strength of a competing link. "spoken for" counts the ends that already have
        a stated link to another note of that role. "surroundings" is the cosine of the blended
        vectors. "other links" is the total strength of an end's links to other notes.
        """
        rivals = sorted(
            (self._competing_strength(pair.a, pair.b), self._competing_strength(pair.b, pair.a))
        )
        linked_elsewhere = sum(
            bool(
                self._stated[end.note.id, other.role]
                - {other.note.id}
                - self._strengths[other.note.id].keys()
            )
            for end, other in ((pair.a, pair.b), (pair.b, pair.a))
        )
        a, b = pair.a.note.id, pair.b.note.id
        others = sorted(
            sum([weight for weight, id in self._strongest.get(end, ()) if id != other])
            for end, other in ((a, b), (b, a))
        )
        return {
            "other links 1": others[0],
            "other links 2": others[1],
            "common neighbour": self._common_neighbour(pair)[0],
            "rival 1": rivals[0],
            "rival 2": rivals[1],
            "spoken for": linked_elsewhere,
            "surroundings": self._blended_cosine(pair),
        }

    def shared_neighbour(self, pair: Pair) -> Note | None:
        """Return a note that both of the pair are probably linked to."""
        strength, id = self._common_neighbour(pair)
        return self._profiles[id].note if strength >= _PROBABLY_BOTH else None

    def _common_neighbour(self, pair: Pair) -> tuple[float, str]:
        a, b = pair.a.note.id, pair.b.note.id
        shared = [
            (weight * self._strengths[other].get(middle, 0), middle)
            for end, other in (() if _has_bundle(pair) else ((a, b), (b, a)))
            for weight, middle in self._strongest.get(end, ())
            if middle != other
        ]
        return max(shared, default=(0, ""))

    def _competing_strength(self, end: Profile, other: Profile) -> float:
        """Return the strength of `end`'s best link to another note with `other`'s role.

        A link counts for less the more that note is itself linked to `other`.
        """
        strengths = self._strengths[other.note.id]
        return max(
            (
                weight * (1 - strengths.get(id, 0))
                for weight, id in self._strongest.get(end.note.id, ())
                if id != other.note.id and self._profiles[id].role == other.role
            ),
            default=0,
        )

    def _set_strength(self, a: str, b: str, weight: float) -> None:
        self._strengths[a][b] = self._strengths[b][a] = weight

    def _blended_cosine(self, pair: Pair) -> float:
        """Return the cosine of two notes, each blended with its neighbours but not with the
        other."""
        ours, theirs = self._blended_vector(pair.a, pair.b), self._blended_vector(pair.b, pair.a)
        if ours is None or theirs is None or _has_bundle(pair):
            return pair.signals["meaning"]
        return float(ours @ theirs) / max(float((ours @ ours) * (theirs @ theirs)) ** 0.5, 1e-9)

    def _blended_vector(self, end: Profile, without: Profile) -> Vectors | None:
        if end.vector is None or without.vector is None:
            return None
        id = end.note.id
        strongest = self._strongest.get(id, ())
        if id not in self._sums:
            near = [w * v for w, o in strongest if (v := self._profiles[o].vector) is not None]
            self._sums[id] = np.sum([end.vector, *near], axis=0, dtype=np.float32)
        own = next((w for w, o in strongest if o == without.note.id), 0)
        return self._sums[id] - np.float32(own) * without.vector


def _has_bundle(pair: Pair) -> bool:
    """A deploy's links lead everywhere, so they say nothing about its own words."""
    return pair.a.note.kind in _BUNDLES or pair.b.note.kind in _BUNDLES
