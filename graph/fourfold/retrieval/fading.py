"""What fading does to the order of a reply."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from fourfold.graph.view import View
from fourfold.schema.retention_policy import Forgetting
from fourfold.schema.retention_score import FADED, STALE, retention_score

#: What is left of the relevance of a note that has faded altogether. It then trails any note that
#: matches half as well, and is still found when nothing else answers.
_LEAST_WEIGHT = 0.45


def retention_scores(
    view: View, ids: Iterable[str], policy: Forgetting, now: datetime
) -> dict[str, float]:
    """Of those that have begun to fade, among notes that the view has already read."""
    found = {id: retention_score(view.stamped[id].entry, policy, now) for id in ids}
    return {id: left for id, left in found.items() if left < 1}


def weight(left: float) -> float:
    return _LEAST_WEIGHT + (1 - _LEAST_WEIGHT) * left


def with_stale_share(
    ranked: Sequence[str], fading: Mapping[str, float], limit: int, share: float
) -> list[str]:
    """The first `limit`, whose last places go to notes that would soon fade unseen."""
    stale = [id for id in ranked if FADED <= fading.get(id, 1) < STALE]
    kept = set(stale[: min(limit - 1, int(limit * share + 1e-9))])
    kept.update([id for id in ranked if id not in kept][: limit - len(kept)])
    return [id for id in ranked if id in kept]
