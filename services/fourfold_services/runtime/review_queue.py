"""The review queue that `fourfold review` and the web page both show."""

from typing import Literal

from fourfold.errors import AccessError
from fourfold.memory import MemoryAPI
from fourfold.model.records import Finding, Link, Record
from fourfold.model.replies import Brief
from fourfold.retention.reports import Dispute
from fourfold.retrieval.briefs import brief
from fourfold.retrieval.surveys.review_queue import Topic

QueueTopic = Topic | Literal["dispute"]


class PendingReview(Record):
    topic: QueueTopic
    notes: tuple[Brief, ...]
    """A finding's note and those against it, the pair of a link or dispute, or a suggestion."""
    finding: Finding | None = None
    link: Link | None = None
    reason: str | None = None
    """For a dispute, why a dream cannot settle it."""


class PendingReviews(Record):
    matters: tuple[PendingReview, ...]
    """Most important first."""
    counts: dict[QueueTopic, int]
    """How many items of each topic are waiting, whatever topic and limit were asked for."""


def pending_reviews(
    memory: MemoryAPI, topic: QueueTopic | None = None, *, limit: int = 50
) -> PendingReviews:
    """The library's ranked queue, with the disputes placed right after the findings.

    A dispute ranks there because, like a finding, it means that two current notes disagree.

    Args:
        memory: The memory to read, limited to what the caller may see.
        topic: Return only the items of this topic.
        limit: Return at most this many items.

    Raises:
        InputError: The limit is out of range.
    """
    ranked = memory.agenda(None if topic == "dispute" else topic, limit=limit)
    disputes = open_disputes(memory)
    items = [PendingReview(**dict(item)) for item in ranked.matters if topic != "dispute"]
    if topic in (None, "dispute"):
        findings = sum(item.topic == "finding" for item in items)
        items[findings:findings] = [_as_item(memory, one) for one in disputes[: limit - findings]]
    counts: dict[QueueTopic, int] = {"dispute": len(disputes)} if disputes else {}
    counts.update(ranked.counts.items())
    return PendingReviews(matters=tuple(items[:limit]), counts=counts)


def open_disputes(memory: MemoryAPI) -> tuple[Dispute, ...]:
    """The pairs of notes that a dream would leave for a person to settle."""
    try:
        return memory.dream(apply=False).queued
    except AccessError:  # A token that is limited to domains or subjects cannot plan a dream.
        return ()


def _as_item(memory: MemoryAPI, dispute: Dispute) -> PendingReview:
    notes = tuple(map(brief, memory.get(dispute.notes)))
    return PendingReview(topic="dispute", notes=notes, reason=dispute.reason)
