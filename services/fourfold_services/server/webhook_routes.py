"""The webhook routes, which verify a delivery's raw bytes, store it and answer at once.

A background task turns stored deliveries into notes later.
"""

from functools import partial

import anyio.to_thread
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import BaseRoute, Route

from fourfold import FourfoldError, InputError
from fourfold.errors import AccessError
from fourfold_services.runtime.memory_provider import MemoryProvider
from fourfold_services.server.bodies import read_limited_body
from fourfold_services.server.callers import UnknownCallerError, get_caller
from fourfold_services.sources.events.provider import EventProvider
from fourfold_services.sources.events.providers import PROVIDERS
from fourfold_services.webhooks.counters import RECEIVED
from fourfold_services.webhooks.receiving import parse_body, receive, signing_secret

_ERROR_OUTCOMES = (
    (UnknownCallerError, "unauthenticated"),
    (AccessError, "forbidden"),
    (InputError, "malformed"),
    (FourfoldError, "unavailable"),
)


def webhook_routes(memories: MemoryProvider) -> list[BaseRoute]:
    return [
        Route(
            f"/webhooks/{name}", partial(_receive_and_count, memories, provider), methods=["POST"]
        )
        for name, provider in PROVIDERS.items()
    ]


async def _receive_and_count(
    memories: MemoryProvider, provider: EventProvider, request: Request
) -> JSONResponse:
    try:
        outcome, reply = await _receive(memories, provider, request)
    except FourfoldError as error:
        outcome = next(name for kind, name in _ERROR_OUTCOMES if isinstance(error, kind))
        RECEIVED.labels(provider.name, outcome).inc()
        raise
    RECEIVED.labels(provider.name, outcome).inc()
    return reply


async def _receive(
    memories: MemoryProvider, provider: EventProvider, request: Request
) -> tuple[str, JSONResponse]:
    """Verify and store one delivery. Returns the outcome for the metric, and the response."""
    settings = memories.project.settings
    secret = signing_secret(provider, settings)
    sender = memories if secret else _token_holder(provider, request)
    if (sent := await read_limited_body(request, settings.webhook_max_bytes)) is None:
        cause = f"the body is longer than {settings.webhook_max_bytes:,} bytes"
        return "oversized", JSONResponse({"error": cause}, 413, {"Connection": "close"})

    def store() -> tuple[str, JSONResponse]:
        raw, headers, verify = bytes(sent), request.headers, provider.verify
        if secret and verify and not verify(headers, raw, secret):
            raise UnknownCallerError("the signature is missing, or does not fit the body")
        body = parse_body(raw)
        receipt, known = receive(sender.memory(create=True), settings, provider, headers, body)
        outcome = "duplicate" if receipt.duplicate else "stored" if known else "unknown"
        return outcome, JSONResponse({"delivery": receipt.id, "status": outcome}, 202)

    return await anyio.to_thread.run_sync(store)


def _token_holder(provider: EventProvider, request: Request) -> MemoryProvider:
    try:
        return get_caller(request)
    except UnknownCallerError as error:
        if not provider.verify:
            raise
        variable = f"FOURFOLD_{provider.name.upper()}_SECRET"
        raise UnknownCallerError(f"{variable} is not set on the server, and {error}") from None
