"""A delivery from outside, and what came of it."""

from typing import Literal

from pydantic import Field

from fourfold.model.drafts import Draft
from fourfold.model.records import Record, Version
from fourfold.model.times import Moment
from fourfold.model.vocabulary import DOMAIN_NAMES, DomainName

#: The `source` of a note that an event reported begins with this.
REPORTED = "webhook/"

Fate = Literal["recorded", "skipped", "unknown", "failed"]


def is_reported(note: Draft | Version) -> bool:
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
    """Those that its sender may write."""
    error: str | None = None
    """Why it failed. It then waits to be replayed."""


class Receipt(Record):
    id: str
    duplicate: bool


class ParsedDelivery(Record):
    """What a delivery said."""

    delivery: str
    fate: Fate
    drafts: tuple[Draft, ...] = ()
    reason: str = ""
    """Why it was not recorded, or what of it was not."""
    services: tuple[str, ...] = ()
    """As the sender spelled them."""


class DeliveryCounts(Record):
    """All that is kept of the deliveries that have been read."""

    fates: dict[str, int] = Field(default_factory=dict)
    """A failure counts only once it has been replayed, as whatever it then came to."""
    reasons: dict[str, int] = Field(default_factory=dict)
    services: dict[str, int] = Field(default_factory=dict)


class InboxStatus(Record):
    tally: DeliveryCounts
    waiting: int
    failed: tuple[Delivery, ...]
    """Oldest first, and without their bodies."""
