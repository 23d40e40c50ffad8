"""Refuses requests for a foreign host name, which is the defence against DNS rebinding."""

from collections.abc import Sequence

from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


class HostCheckMiddleware:
    """Checks Host and Origin on every route; the MCP SDK would check only its own routes."""

    def __init__(self, app: ASGIApp, extra: Sequence[str]) -> None:
        # Any port is allowed, because a container's port may be published under another number.
        hosts = [host + port for host in (*_LOOPBACK, *extra) for port in ("", ":*")]
        origins = [f"{scheme}://{host}" for scheme in ("http", "https") for host in hosts]
        self._app = app
        self._check = TransportSecurityMiddleware(
            TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None
        if scope["type"] == "http":
            refusal = await self._check.validate_request(Request(scope))
        await (refusal or self._app)(scope, receive, send)
