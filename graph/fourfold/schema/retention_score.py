"""Scores how far a note has faded. The score depends on the clock, so no job has to update it."""

from datetime import datetime, timedelta

from fourfold.model.captures import CAPTURE
from fourfold.model.entries import Entry
from fourfold.model.lifecycle import Lifecycle, Phase
from fourfold.model.records import Version
from fourfold.model.vocabulary import ASIDE_KINDS
from fourfold.schema.domains.declaration import GENERAL_KINDS
from fourfold.schema.retention_policy import STRONGEST, WEAKEST, DecayCurve, Forgetting
from fourfold.text.code_names import names_code

# With the default half-life, a note that nobody uses passes these after 4.5, 10 and 20 days: it
# outlasts a long weekend in full, and a week's holiday in packs.
#: Below this a note is stale: about to fade.
STALE = 0.35
#: Below this it has faded out of packs, and is up for review.
FADED = 0.1
#: Below this a dream archives it.
ARCHIVE_BELOW = 0.01

#: The trigger of the revision that marks a note whose file or symbol is gone or rewritten.
OUTDATED = "outdated"

_BURST_USES, _BURST = 5, timedelta(days=14)
_STEADY_USES, _STEADY_DAYS, _STEADY_SCORE = 3, 2, 0.65
_DAY = timedelta(days=1)
_NEVER_USED = Lifecycle()


def retention_score(entry: Entry, policy: Forgetting, now: datetime) -> float:
    """Return a note's decay score, capped at 1.0. A note that does not fade has 1.0.

    An outdated note has at most the least score that keeps it in a pack.
    """
    score, most = decay_score(entry, policy, now), FADED if is_outdated(entry, now) else 1.0
    return most if score is None else min(most, score)


def is_outdated(entry: Entry, now: datetime) -> bool:
    """Whether the code that a note is about is gone or rewritten."""
    return any(
        r.trigger == OUTDATED and not r.undone and r.at <= now and not (r.until and r.until <= now)
        for r in entry.revisions
    )


def ages_with_code(version: Version, kind: str) -> bool:
    """Whether a note is a remark on the code as it was, which no source keeps up to date."""
    stated = kind in GENERAL_KINDS or (version.source == CAPTURE and kind not in ASIDE_KINDS)
    return stated and version.path is None


def decay_score(entry: Entry, policy: Forgetting, now: datetime) -> float | None:
    """Return uses^β · exp(-λ · idle time) · strength, or None for a note that does not fade.

    A note about a file or symbol does not go stale until it is outdated.
    """
    life, curve = entry.life or _NEVER_USED, policy.curve(entry.domain, entry.kind)
    if not curve.working or entry.latest.source not in curve.sources or entry.pinned:
        return None
    if life.phase_at(entry.latest.recorded, now) == "promoted":
        return None
    uses = 1 + sum(use.weight for use in life.uses if use.at <= now)
    idle = max(0.0, (now - life.touched(entry.latest.recorded, now)) / _DAY)
    score = float(uses**curve.beta * 0.5 ** (idle / curve.half_life_days) * _strength(entry, curve))
    return STALE if score < STALE and _is_held_by_code(entry, now) else score


def phase_due(entry: Entry, policy: Forgetting, now: datetime) -> Phase:
    """Return the phase that a dream would give the note now."""
    life = entry.life or _NEVER_USED
    kept, score = life.phase_at(entry.latest.recorded), decay_score(entry, policy, now)
    if kept == "promoted" or score is None:
        return "promoted" if kept == "promoted" else "active"
    if _deserves_promotion(life, score):
        return "promoted"
    if score < ARCHIVE_BELOW:
        return "archived"
    return "review" if score < FADED else "stale" if score < STALE else "active"


def _is_held_by_code(entry: Entry, now: datetime) -> bool:
    about_code = entry.latest.strings("paths") or names_code(entry.latest.content)
    return bool(about_code) and not is_outdated(entry, now)


def _deserves_promotion(life: Lifecycle, score: float) -> bool:
    """Return whether a note was used often enough, or steadily enough, to stop fading."""
    times = [use.at for use in life.uses]
    spans = zip(times, times[_BURST_USES - 1 :], strict=False)
    if any(last - first <= _BURST for first, last in spans):
        return True
    days = {at.date() for at in times}
    return score >= _STEADY_SCORE and len(times) >= _STEADY_USES and len(days) >= _STEADY_DAYS


def _strength(entry: Entry, curve: DecayCurve) -> float:
    own = entry.latest.attributes.get("strength")
    if isinstance(own, bool) or not isinstance(own, int | float):
        return curve.strength
    return min(STRONGEST, max(WEAKEST, own))
