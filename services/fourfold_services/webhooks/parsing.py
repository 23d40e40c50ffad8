"""Turns a stored delivery into drafts, or into the reason why there are none."""

import json
import logging

from fourfold import InputError
from fourfold.model.deliveries import Delivery, ParsedDelivery
from fourfold_services.config.settings import Settings
from fourfold_services.sources.events.mapping import map_event
from fourfold_services.sources.events.provider import Event
from fourfold_services.sources.events.providers import PROVIDERS

_log = logging.getLogger(__name__)


def parse_delivery(delivery: Delivery, settings: Settings) -> ParsedDelivery:
    provider, id = PROVIDERS.get(delivery.provider), delivery.id
    if not provider or delivery.event not in provider.handlers:
        reason = f"{delivery.provider}: unknown event {delivery.event or 'with no name'}"
        return ParsedDelivery(delivery=id, fate="unknown", reason=reason)
    event = Event(delivery.event, json.loads(delivery.body), delivery.received, settings)
    try:
        mapped = map_event(provider, event)
    except InputError as error:
        return ParsedDelivery(delivery=id, fate="failed", reason=str(error))
    except Exception as error:  # One odd payload must not hold up those behind it.
        _log.exception("Delivery %s could not be read", id)
        return ParsedDelivery(delivery=id, fate="failed", reason=f"{error!r:.200}")
    if forbidden := {draft.domain for draft in mapped.drafts} - set(delivery.domains):
        reason = f"its token may not write {', '.join(sorted(forbidden))}"
        return ParsedDelivery(delivery=id, fate="failed", reason=reason)
    # The sender of a signed webhook is a service, not the author.
    author = {} if provider.verify else {"author": delivery.sender}
    remark = mapped.skip_reason or next(iter(mapped.doubts), "")
    return ParsedDelivery(
        delivery=id,
        fate="skipped" if mapped.skip_reason else "recorded",
        reason=remark and f"{provider.name}: {remark}",
        drafts=tuple(draft.model_copy(update=author) for draft in mapped.drafts),
        services=mapped.services,
    )
