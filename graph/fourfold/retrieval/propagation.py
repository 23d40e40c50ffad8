"""Spreads relevance from the starting notes along their links."""

from collections import defaultdict
from collections.abc import Iterable

from fourfold.graph.view import View
from fourfold.model.kinds import KINDS
from fourfold.model.records import Link, LinkKey, Note
from fourfold.schema.link_types import LINKS

#: A proposed link passes this share, and less still if its confidence is below the second figure.
#: These and `_PAST` were chosen on the tuning questions.
_PROPOSED, _FULL_CONFIDENCE = 0.8, 0.35
_PAST = 0.85


class ScorePropagation:
    """Tracks the best score that each note inherits, and the neighbour that passed it on."""

    def __init__(self, starts: dict[str, float]) -> None:
        top = max(*starts.values(), 1e-9)
        self._scores: dict[str, dict[str, float]] = defaultdict(dict)
        for id, weight in starts.items():
            # The further a start's score is below the best one, the less it passes on.
            self._scores[id][id] = weight * (max(weight, 0) / top)
        self._walked: set[str] = set()
        self._gained: set[str] = set()
        self._crossed: set[LinkKey] = set()
        self.best: dict[str, tuple[float, str]] = {}

    def inherited(self, id: str) -> float:
        return self.best.get(id, (0, ""))[0]

    def frontier(self, floor: float, most: int) -> list[str]:
        """Return the next notes to expand: those with a score of at least `floor`, each only
        once."""
        fresh = {
            id: max(scores.values(), default=0)
            for id, scores in self._scores.items()
            if id not in self._walked
        }
        chosen = sorted((id for id in fresh if fresh[id] >= floor), key=lambda id: (-fresh[id], id))
        self._walked.update(chosen[:most])
        return chosen[:most]

    def spread(self, view: View, links: Iterable[Link]) -> None:
        """Pass scores one hop further. A start may inherit from other starts, but not from
        itself."""
        before = {id: dict(scores) for id, scores in self._scores.items()}
        # A link is crossed again only from a note whose score has risen since.
        gained, self._gained = self._gained, set()
        for link in links:
            fresh = before.keys() if link.key not in self._crossed else gained
            if link.source not in fresh and link.target not in fresh:
                continue
            self._crossed.add(link.key)
            first, second = view.notes(sorted((link.source, link.target))).values()
            for here, there in ((first, second), (second, first)):
                if here.id in fresh and (scores := before.get(here.id)):
                    passed, bundles = (
                        _share_passed(link, here, there),
                        _is_bundle(link, here, there),
                    )
                    for start, weight in scores.items():
                        if start != there.id and (start == here.id or not bundles):
                            self._offer(there.id, start, weight * passed, here.id)

    def _offer(self, id: str, start: str, weight: float, via: str) -> None:
        if weight > self._scores[id].get(start, 0):
            self._scores[id][start] = weight
            self._gained.add(id)
            if weight > self.inherited(id):
                self.best[id] = weight, via


def _is_bundle(link: Link, here: Note, there: Note) -> bool:
    """Return whether `here` groups unrelated notes, so that scores must not pass through it.

    A deploy ships unrelated things together, and a commit may write unrelated documents.
    """
    if here.kind == "commit" and link.type == "relates_to" and there.path:
        return there.path in here.strings("paths")
    return KINDS[here.kind].bundles_unrelated


def _share_passed(link: Link, here: Note, there: Note) -> float:
    spec = LINKS[link.type]
    share = KINDS[there.kind].arrival_weight * (0.5 + link.confidence / 2) * spec.traversal_weight
    if link.state == "proposed":
        share *= _PROPOSED * min(1, link.confidence / _FULL_CONFIDENCE)
    if here.kind == there.kind and here.path and there.path:
        share *= spec.sibling_weight
    return share * (_PAST if there.status in ("superseded", "retired", "rejected") else 1)
