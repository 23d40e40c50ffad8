"""Webhook deliveries, and the results of processing them."""

from typing import Literal

from pydantic import Field

from fourfold.model.drafts import Draft
from fourfold.model.records import Record, Version
from fourfold.model.times import Moment
from fourfold.model.vocabulary import DOMAIN_NAMES, DomainName

#: The prefix of the `source` of a note that came from a webhook event.
REPORTED = "webhook/"

Fate = Literal["recorded", "skipped", "unknown", "failed"]


def is_reported(note: Draft | Version) -> bool:
    """Return whether a note came from a webhook event."""
    return (note.source or "").startswith(REPORTED)


class Delivery(Record):
    id: str
    provider: str
    event: str
    body: str
    """JSON, with its secrets masked."""
    received: Moment
    sender: str | None = None
    domains: tuple[DomainName, ...] = DOMAIN_NAMES
    """The domains that its sender may write to."""
    error: str | None = None
    """Why it failed. It then waits to be replayed."""


class Receipt(Record):
    id: str
    duplicate: bool


class ParsedDelivery(Record):
    """The drafts that were read from a delivery, or the reason why there are none."""

    delivery: str
    fate: Fate
    drafts: tuple[Draft, ...] = ()
    reason: str = ""
    """Why the delivery, or a part of it, was not recorded."""
    services: tuple[str, ...] = ()
    """The services that it names, as the sender spelled them."""


class DeliveryCounts(Record):
    """Counts of the processed deliveries. Nothing else is kept of them."""

    fates: dict[str, int] = Field(default_factory=dict)
    """Counts by outcome. A failed delivery is counted only after a replay, under its new
    outcome."""
    reasons: dict[str, int] = Field(default_factory=dict)
    services: dict[str, int] = Field(default_factory=dict)


class InboxStatus(Record):
    tally: DeliveryCounts
    waiting: int
    failed: tuple[Delivery, ...]
    """Oldest first, and without their bodies."""
