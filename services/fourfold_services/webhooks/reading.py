"""From a stored delivery to drafts, or to the reason why there are none."""

import json
import logging

from fourfold import Draft, InputError
from fourfold.errors import validating
from fourfold.model.deliveries import REPORTED, Delivery, ParsedDelivery
from fourfold_services.config.settings import Settings
from fourfold_services.sources.events.provider import Event, Handler, Skip
from fourfold_services.sources.events.providers import PROVIDERS

_log = logging.getLogger(__name__)


def read(delivery: Delivery, settings: Settings) -> ParsedDelivery:
    provider, id = PROVIDERS.get(delivery.provider), delivery.id
    if not provider or not (handler := provider.handlers.get(delivery.event)):
        reason = f"{delivery.provider}: unknown event {delivery.event or 'with no name'}"
        return ParsedDelivery(delivery=id, fate="unknown", reason=reason)
    event = Event(delivery.event, json.loads(delivery.body), delivery.received, settings)
    reason = ""
    try:
        drafts = drafts_of(handler, event)
    except Skip as skip:
        drafts, reason = list(skip.withdrawn), f"{provider.name}: {skip}"
    except InputError as error:
        return ParsedDelivery(delivery=id, fate="failed", reason=str(error))
    except Exception as error:  # One odd payload must not hold up those behind it.
        _log.exception("Delivery %s could not be read", id)
        return ParsedDelivery(delivery=id, fate="failed", reason=f"{error!r:.200}")
    if barred := {draft.domain for draft in drafts} - set(delivery.domains):
        reason = f"its token may not write {', '.join(sorted(barred))}"
        return ParsedDelivery(delivery=id, fate="failed", reason=reason)
    origin = {"source": REPORTED + provider.name} | (
        {} if provider.verify else {"author": delivery.sender}
    )
    return ParsedDelivery(
        delivery=id,
        fate="skipped" if reason else "recorded",
        reason=reason or next((f"{provider.name}: {doubt}" for doubt in event.doubts), ""),
        drafts=tuple(draft.model_copy(update=origin) for draft in drafts),
        services=tuple(event.services),
    )


def drafts_of(handler: Handler, event: Event) -> list[Draft]:
    with validating():
        return list(handler.read(event))
