"""Fits a project's link thresholds to the verdicts that its users have given."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.linking.judges import thresholds
from fourfold.linking.judges.thresholds import Thresholds
from fourfold.model.identity import digest
from fourfold.model.records import Link
from fourfold.model.replies import Tuning
from fourfold.model.vocabulary import LinkType
from fourfold.schema.link_types import LINKS
from fourfold.stores.records import Change, Job

VERDICT = "verdict "
EARLIER = "earlier thresholds"
#: With fewer verdicts than this, chance decides which threshold looks best.
FEWEST_VERDICTS = 20
_FOLDS = 5
_CANDIDATE_THRESHOLDS = [threshold / 100 for threshold in range(25, 96, 5)]


@dataclass(frozen=True, slots=True)
class Example:
    confidence: float
    right: bool


def record_verdict(work: UnitOfWork, link: Link, accepted: bool, type: LinkType | None) -> None:
    """Record the judge's confidence in a link and the verdict on it, which replaces the link."""
    if LINKS[link.type].by_rule_only or not (accepted or type in (None, link.type)):
        return
    key = VERDICT + digest(sorted(link.ends))
    if link.origin == "local":
        work.state[key] = json.dumps([link.confidence, accepted])
    elif earlier := work.view.state(key).get(key):
        work.state[key] = json.dumps([json.loads(earlier)[0], accepted])


def check_state(key: str, value: str) -> None:
    """Check an imported tuning value, since a malformed one would make all judging fail.

    Raises:
        ValidationError: The value is not one that this module writes.
    """
    if key.startswith(VERDICT):
        TypeAdapter(tuple[float, bool]).validate_json(value)
    elif key in (thresholds.STATE, EARLIER):
        Thresholds.model_validate_json(value)


def tune(view: View, *, apply: bool) -> Tuning:
    """Find the best threshold, and adopt it only if it does better in cross-validation."""
    stored = view.state(VERDICT)
    examples = [Example(*json.loads(value)) for _, value in sorted(stored.items())]
    current = thresholds.of_project(view)
    before = _count_correct(examples, current.accept)
    after, best = before, current.accept
    if len(examples) >= FEWEST_VERDICTS:
        best = _best_threshold(examples, current.accept)
        after = sum(
            _count_correct(
                examples[fold::_FOLDS],
                _best_threshold(
                    [e for n, e in enumerate(examples) if n % _FOLDS != fold], current.accept
                ),
            )
            for fold in range(_FOLDS)
        )
    applied = apply and after > before
    if applied:
        _adopt(view, Thresholds(accept=best, propose=min(Thresholds().propose, best)), current)
    return Tuning(
        verdicts=len(examples),
        needed=FEWEST_VERDICTS,
        threshold_before=current.accept,
        threshold_after=best if after > before else current.accept,
        right_before=before,
        right_after=after,
        applied=applied,
    )


def untune(view: View) -> float | None:
    """Go back to the threshold before the last tuning, and return it."""
    earlier = view.state(EARLIER).get(EARLIER)
    if earlier is None:
        return None
    restored = Thresholds.model_validate_json(earlier)
    _adopt(view, restored, None)
    return restored.accept


def _count_correct(examples: Sequence[Example], threshold: float) -> int:
    return sum((example.confidence >= threshold) == example.right for example in examples)


def _best_threshold(examples: Sequence[Example], current: float) -> float:
    return max(
        _CANDIDATE_THRESHOLDS,
        key=lambda threshold: (_count_correct(examples, threshold), -abs(threshold - current)),
    )


def _adopt(view: View, adopted: Thresholds, earlier: Thresholds | None) -> None:
    """Store new thresholds, and queue for judging the notes whose links they may change."""
    low, high = sorted((adopted.accept, thresholds.of_project(view).accept))
    links = view.all_stored_links()
    moved = {
        k.source for k in links if k.origin == "local" and low - 0.05 <= k.confidence <= high + 0.05
    }
    state = {
        thresholds.STATE: adopted.model_dump_json(),
        EARLIER: earlier.model_dump_json() if earlier else None,
    }
    queued = [Job(id, "link") for id in sorted(moved)]
    view.commit(Change(state=state, queued=queued))
