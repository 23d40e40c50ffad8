"""Ranks faded notes lower in a reply, and reserves some places for those about to fade."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from fourfold.graph.view import View
from fourfold.schema.retention_policy import Forgetting
from fourfold.schema.retention_score import FADED, STALE, retention_score

#: Multiplies the score of a fully faded note. It then ranks below any note that matches half as
#: well, but is still found when nothing else answers.
_LEAST_WEIGHT = 0.45


def retention_scores(
    view: View, ids: Iterable[str], policy: Forgetting, now: datetime
) -> dict[str, float]:
    """Return the scores of those notes that have begun to fade. The view must have read them."""
    found = {id: retention_score(view.stamped[id].entry, policy, now) for id in ids}
    return {id: retention for id, retention in found.items() if retention < 1}


def fading_weight(retention: float) -> float:
    """Return the factor for the search score of a note with this retention score."""
    return _LEAST_WEIGHT + (1 - _LEAST_WEIGHT) * retention


def with_stale_share(
    ranked: Sequence[str], fading: Mapping[str, float], limit: int, share: float
) -> list[str]:
    """Return the first `limit` ids, giving the last places to notes that would soon fade unseen."""
    stale = [id for id in ranked if FADED <= fading.get(id, 1) < STALE]
    kept = set(stale[: min(limit - 1, int(limit * share + 1e-9))])
    kept.update([id for id in ranked if id not in kept][: limit - len(kept)])
    return [id for id in ranked if id in kept]
