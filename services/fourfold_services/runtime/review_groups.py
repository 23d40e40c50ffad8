"""Gives one verdict on the items of a group that a listing showed."""

from collections.abc import Sequence

from fourfold import InputError, NotFoundError, StaleVerdictError
from fourfold.memory import MemoryAPI
from fourfold.model.identity import digest
from fourfold.model.verdicts import FINGERPRINT_DIGITS, Action, Choice, Given
from fourfold.retrieval.surveys.review_queue import ReviewItem


def group_actions(item: ReviewItem) -> tuple[Action, Action]:
    return ("resolve", "dismiss") if item.finding else ("accept", "reject")


def group_fingerprint(items: Sequence[ReviewItem]) -> str:
    return digest(sorted(item.seen for item in items))[:FINGERPRINT_DIGITS]


def settle_group(memory: MemoryAPI, group: str, action: str, limit: int, seen: str) -> Given:
    """Give a verdict on a group's first `limit` items, if they are the ones that were seen."""
    items = memory.agenda(group=group, limit=limit).matters
    if not items:
        raise NotFoundError(f"nothing is waiting in the group {group!r:.60}")
    if action not in (actions := group_actions(items[0])):
        raise InputError(f"ACTION: for this group, give {' or '.join(actions)}")
    if seen != group_fingerprint(items):
        raise StaleVerdictError(
            "the group has changed after you saw it. Your verdict was not applied. List it again "
            f"with `fourfold review --group {group}`."
        )
    return memory.give_verdict([_choice(item, action) for item in items])


def _choice(item: ReviewItem, action: Action) -> Choice:
    if link := item.link:
        return Choice(
            action=action, source=link.source, target=link.target, type=link.type, seen=item.seen
        )
    return Choice(action=action, id=item.id, seen=item.seen)
