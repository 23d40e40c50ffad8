"""Working off the deliveries that have been stored."""

from collections.abc import Collection

from fourfold import Memory
from fourfold.model.deliveries import ParsedDelivery
from fourfold_services.config.settings import Settings

#: Few enough to be read and stored well within their lease.
_BATCH = 100
#: Under a flood, linking gets its turn after so many.
_BATCHES = 10


def work(memory: Memory, settings: Settings) -> list[str]:
    """One round. Returns what the operator should be told."""
    fared: list[ParsedDelivery] = []
    for _ in range(_BATCHES):
        fared += (batch := file(memory, settings))
        if len(batch) < _BATCH:
            break
    notices = [f"Delivery {r.delivery} failed: {r.reason}" for r in fared if r.fate == "failed"]
    if fared:
        notices += memory.catch_up(wait=False)
    return notices + _notify(memory, settings)


def file(memory: Memory, settings: Settings, ids: Collection[str] = ()) -> list[ParsedDelivery]:
    """Store the notes of these deliveries, or of a batch of the oldest, and say how each fared."""
    if not (deliveries := memory.take_deliveries(len(ids) or _BATCH, ids)):
        return []
    from fourfold_services.sources.events.providers import PROVIDERS
    from fourfold_services.webhooks.counters import READ
    from fourfold_services.webhooks.reading import read

    fared = memory.file_deliveries([read(delivery, settings) for delivery in deliveries])
    for delivery, reading in zip(deliveries, fared, strict=True):
        provider = delivery.provider if delivery.provider in PROVIDERS else "other"
        READ.labels(provider, reading.fate).inc()
    return fared


def status_rows(memory: Memory, settings: Settings) -> dict[str, object]:
    """Nothing until there has been a delivery."""
    bag = memory.deliveries()
    counts = bag.tally.fates | {"waiting": bag.waiting, "failed": len(bag.failed)}
    rows = {
        "deliveries": {name: count for name, count in counts.items() if count},
        "unmapped_services": sorted(
            n for n in bag.tally.services if not settings.service_called(n)
        ),
    }
    return {name: row for name, row in rows.items() if row}


def _notify(memory: Memory, settings: Settings) -> list[str]:
    if settings.notify_url is None:
        return []
    from fourfold_services.webhooks.notifying import notify

    return notify(memory, settings.project, settings.notify_url.get_secret_value())
