"""How relevance spreads from the starting notes along their links."""

from collections import defaultdict
from collections.abc import Iterable

from fourfold.graph.view import View
from fourfold.model.kinds import KINDS
from fourfold.model.records import Link, LinkKey, Note
from fourfold.schema.link_types import LINKS

# These were chosen on the tuning questions.
#: A proposed link passes this much, and less the further its confidence is below a fair doubt.
_PROPOSED, _FAIR_DOUBT = 0.8, 0.35
_PAST = 0.85


class ScorePropagation:
    """The most that each note inherits from another, and the neighbour that passed it on."""

    def __init__(self, starts: dict[str, float]) -> None:
        top = max(*starts.values(), 1e-9)
        self._held: dict[str, dict[str, float]] = defaultdict(dict)
        for id, weight in starts.items():
            # A start passes on less the further it trails the best one.
            self._held[id][id] = weight * (max(weight, 0) / top)
        self._walked: set[str] = set()
        self._gained: set[str] = set()
        self._crossed: set[LinkKey] = set()
        self.best: dict[str, tuple[float, str]] = {}

    def inherited(self, id: str) -> float:
        return self.best.get(id, (0, ""))[0]

    def frontier(self, floor: float, most: int) -> list[str]:
        """The notes to go on from: those that hold enough to matter, once each."""
        fresh = {
            id: max(held.values(), default=0)
            for id, held in self._held.items()
            if id not in self._walked
        }
        chosen = sorted((id for id in fresh if fresh[id] >= floor), key=lambda id: (-fresh[id], id))
        self._walked.update(chosen[:most])
        return chosen[:most]

    def spread(self, view: View, links: Iterable[Link]) -> None:
        """One hop further. A start inherits from other starts, never from itself."""
        before = {id: dict(held) for id, held in self._held.items()}
        # What has crossed a link once would gain nothing by crossing it again.
        gained, self._gained = self._gained, set()
        for link in links:
            fresh = before.keys() if link.key not in self._crossed else gained
            if link.source not in fresh and link.target not in fresh:
                continue
            self._crossed.add(link.key)
            first, second = view.notes(sorted((link.source, link.target))).values()
            for here, there in ((first, second), (second, first)):
                if here.id in fresh and (held := before.get(here.id)):
                    passed, bundles = _passed(link, here, there), _bundles(link, here, there)
                    for start, weight in held.items():
                        if start != there.id and (start == here.id or not bundles):
                            self._offer(there.id, start, weight * passed, here.id)

    def _offer(self, id: str, start: str, weight: float, via: str) -> None:
        if weight > self._held[id].get(start, 0):
            self._held[id][start] = weight
            self._gained.add(id)
            if weight > self.inherited(id):
                self.best[id] = weight, via


def _bundles(link: Link, here: Note, there: Note) -> bool:
    """A deploy ships unrelated things together, and a commit may write unrelated records."""
    if here.kind == "commit" and link.type == "relates_to" and there.path:
        return there.path in here.strings("paths")
    return KINDS[here.kind].bundles_unrelated


def _passed(link: Link, here: Note, there: Note) -> float:
    spec = LINKS[link.type]
    share = KINDS[there.kind].arrival_weight * (0.5 + link.confidence / 2) * spec.traversal_weight
    if link.state == "proposed":
        share *= _PROPOSED * min(1, link.confidence / _FAIR_DOUBT)
    if here.kind == there.kind and here.path and there.path:
        share *= spec.sibling_weight
    return share * (_PAST if there.status in ("superseded", "retired", "rejected") else 1)
