"""Limits how many requests each caller may make in a minute. Each process counts for itself."""

import math
import time

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fourfold_services.server.callers import STATE

#: The status of a webhook delivery that was stored.
_STORED = 202


class RateLimitMiddleware:
    """Answers 429 with `Retry-After` to a caller who has used up this minute's requests.

    A caller is a token, or an address if there is no valid token. The minute begins with the
    caller's first request, and all of its requests may come at once. A limit of 0 means none.
    """

    def __init__(self, app: ASGIApp, each_minute: int) -> None:
        self._app = app
        self._limit = RateLimitItemPerMinute(each_minute)
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not self._limit.amount or scope["path"] == "/healthz":
            await self._app(scope, receive, send)
            return
        grant = getattr(scope.get(STATE), "grant", None)
        is_webhook = scope["path"].startswith("/webhooks/")
        who = (grant.id, grant.name) if grant else (scope.get("client") or [None])[0]
        key = repr((who, is_webhook))
        if not self._limiter.test(self._limit, key):
            await self._too_many_requests(key)(scope, receive, send)
            return

        async def count_if_refused(message: Message) -> None:
            # GitHub does not retry a delivery, so one that is stored must never use up the limit.
            if message.get("status", _STORED) != _STORED:
                self._limiter.hit(self._limit, key)
            await send(message)

        if not is_webhook:
            self._limiter.hit(self._limit, key)
        await self._app(scope, receive, count_if_refused if is_webhook else send)

    def _too_many_requests(self, key: str) -> JSONResponse:
        reset = self._limiter.get_window_stats(self._limit, key).reset_time
        seconds = max(1, math.ceil(reset - time.time()))
        error = (
            f"over {self._limit.amount:,} requests a minute (rate_limit): try again in {seconds} s"
        )
        return JSONResponse(
            {"error": error, "type": "RateLimit"}, 429, {"Retry-After": str(seconds)}
        )
