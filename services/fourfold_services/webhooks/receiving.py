"""Stores an event from an authenticated sender, for the worker to read later."""

import json
import os
from typing import NoReturn
from urllib.parse import unquote_to_bytes

from fourfold import InputError
from fourfold.memory import MemoryAPI
from fourfold.model import times
from fourfold.model.deliveries import Receipt
from fourfold.model.identity import digest
from fourfold.text.words import replace_surrogates
from fourfold_services.config.settings import Settings
from fourfold_services.sources.events.mapping import map_event
from fourfold_services.sources.events.provider import Body, Event, EventProvider, Headers

#: GitHub's default content type is a form, with the JSON in this one field.
_FORM = b"payload="


def signing_secret(provider: EventProvider, settings: Settings) -> str | None:
    """Return the secret in FOURFOLD_<NAME>_SECRET, if it is set and the provider signs events."""
    if not provider.verify:
        return None
    setting = f"{provider.name}_secret"
    if secret := getattr(settings, setting, None):
        return str(secret.get_secret_value())
    # A provider does not have to declare a setting of its own.
    return os.environ.get(f"FOURFOLD_{setting.upper()}", "").strip() or None


def parse_body(raw: bytes) -> Body:
    """Parse a request's body. Raises InputError unless it is a JSON object, plain or in a form."""
    if raw.startswith(_FORM):
        raw = unquote_to_bytes(raw.removeprefix(_FORM).replace(b"+", b" "))
    try:
        body = json.loads(raw, parse_constant=_refuse_constant)
    except ValueError as error:
        raise InputError(f"the body is not JSON: {error}") from None
    except RecursionError:
        raise InputError("the body is nested too deep") from None
    if not isinstance(body, dict):
        raise InputError("the body is not a JSON object")
    return body


def receive(
    memory: MemoryAPI, settings: Settings, provider: EventProvider, headers: Headers, body: Body
) -> tuple[Receipt, bool]:
    """Store an event as a delivery.

    Returns:
        The receipt, and whether the provider has a handler for the event.

    Raises:
        InputError: The provider checks its events at once, and this one is invalid.
    """
    body = provider.unwrap(body)
    name = provider.event_of(headers, body)
    handler = provider.handlers.get(name)
    if provider.checked_at_once:
        if not name:
            raise InputError(f"type: give one of {', '.join(provider.handlers)}")
        if handler:
            map_event(provider, Event(name, body, times.now(), settings))
    receipt = memory.deliver(
        provider.name,
        replace_surrogates(name),
        # An unknown event is only counted, so a hash that detects its redelivery is enough.
        json.dumps(body if handler else {"digest": digest(body)}),
        key=provider.key_of(headers, body),
        domains=[handler.domain] if handler and handler.domain else [],
    )
    return receipt, handler is not None


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")
