"""Turns the stored deliveries into notes."""

from collections.abc import Collection

from fourfold.memory import MemoryAPI
from fourfold.model.deliveries import ParsedDelivery
from fourfold_services.config.settings import Settings

#: Deliveries per batch: few enough to be read and stored well before their lease expires.
_BATCH = 100
#: During a flood of deliveries, notes are linked after this many batches.
_BATCHES = 10


def process_inbox(memory: MemoryAPI, settings: Settings) -> list[str]:
    """Process the waiting deliveries, link their notes, and post new findings.

    Returns notices for the operator.
    """
    outcomes: list[ParsedDelivery] = []
    for _ in range(_BATCHES):
        outcomes += (batch := process_deliveries(memory, settings))
        if len(batch) < _BATCH:
            break
    notices = [f"Delivery {r.delivery} failed: {r.reason}" for r in outcomes if r.fate == "failed"]
    if outcomes:
        notices += memory.catch_up(wait=False)
    return notices + _notify(memory, settings)


def process_deliveries(
    memory: MemoryAPI, settings: Settings, ids: Collection[str] = ()
) -> list[ParsedDelivery]:
    """Store the notes of these deliveries, or of a batch of the oldest, and return each outcome."""
    if not (deliveries := memory.take_deliveries(len(ids) or _BATCH, ids)):
        return []
    from fourfold_services.sources.events.providers import PROVIDERS
    from fourfold_services.webhooks.counters import READ
    from fourfold_services.webhooks.parsing import parse_delivery

    outcomes = memory.file_deliveries(
        [parse_delivery(delivery, settings) for delivery in deliveries]
    )
    for delivery, outcome in zip(deliveries, outcomes, strict=True):
        provider = delivery.provider if delivery.provider in PROVIDERS else "other"
        READ.labels(provider, outcome.fate).inc()
    return outcomes


def status_rows(memory: MemoryAPI, settings: Settings) -> dict[str, object]:
    """Return the rows that `fourfold status` shows about deliveries, if there have been any."""
    inbox = memory.deliveries()
    counts = inbox.tally.fates | {"waiting": inbox.waiting, "failed": len(inbox.failed)}
    rows = {
        "deliveries": {name: count for name, count in counts.items() if count},
        "unmapped_services": sorted(
            n for n in inbox.tally.services if not settings.service_for_alias(n)
        ),
    }
    return {name: row for name, row in rows.items() if row}


def _notify(memory: MemoryAPI, settings: Settings) -> list[str]:
    if settings.notify_url is None:
        return []
    from fourfold_services.webhooks.notifications import notify

    return notify(memory, settings.project, settings.notify_url.get_secret_value())
