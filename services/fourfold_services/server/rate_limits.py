"""How often one caller may ask. Each process counts for itself."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fourfold_services.server.callers import STATE

#: A few megabytes. The caller who is forgotten, having been quiet the longest, begins afresh.
_MOST_CALLERS = 20_000
_STORED = 202


class Allowances:
    """A caller may spend a minute's requests at once, and gets them back evenly over a minute."""

    def __init__(self, each_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._most, self._clock = each_minute, clock
        self._left: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()

    def wait(self, caller: Hashable) -> float:
        """The seconds until it has one."""
        return max(0, 1 - self._now_left(caller)) * 60 / self._most

    def spend(self, caller: Hashable) -> None:
        self._left[caller] = max(0, self._now_left(caller) - 1), self._clock()
        self._left.move_to_end(caller)
        if len(self._left) > _MOST_CALLERS:
            self._left.popitem(last=False)

    def _now_left(self, caller: Hashable) -> float:
        left, then = self._left.get(caller, (self._most, self._clock()))
        return min(self._most, left + (self._clock() - then) * self._most / 60)


class RateLimitMiddleware:
    """By token, or failing that by address."""

    def __init__(self, app: ASGIApp, each_minute: int) -> None:
        self._app, self._most = app, each_minute
        self._allowances = Allowances(each_minute)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not self._most or scope["path"] == "/healthz":
            await self._app(scope, receive, send)
            return
        grant = getattr(scope.get(STATE), "grant", None)
        delivering = scope["path"].startswith("/webhooks/")
        who = (grant.id, grant.name) if grant else (scope.get("client") or [None])[0]
        caller = who, delivering
        if seconds := math.ceil(self._allowances.wait(caller)):
            said = f"over {self._most:,} requests a minute (rate_limit): try again in {seconds} s"
            refusal = JSONResponse({"error": said, "type": "RateLimit"}, 429)
            refusal.headers["Retry-After"] = str(seconds)
            await refusal(scope, receive, send)
            return

        async def charging(message: Message) -> None:
            # GitHub sends a delivery once, so only those that are refused count.
            if message.get("status", _STORED) != _STORED:
                self._allowances.spend(caller)
            await send(message)

        if not delivering:
            self._allowances.spend(caller)
        await self._app(scope, receive, charging if delivering else send)
