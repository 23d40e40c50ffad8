"""The routes. A process keeps no sessions, so any number can serve one store."""

import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

import anyio
import anyio.to_thread
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from fourfold import FourfoldError
from fourfold_services.http.hosts import KnownHosts
from fourfold_services.keeper import Keeper
from fourfold_services.mcp.server import ServerName, build_server
from fourfold_services.web.routes import web_routes
from fourfold_services.webhooks.routes import webhook_routes

_log = logging.getLogger(__name__)

#: A probe should hear "no" before it gives up, and the database's driver retries for longer.
_HEALTH_SECONDS = 4


def build_app(
    keeper: Keeper, names: Sequence[ServerName], *, cross_domain: bool = True, host: str = ""
) -> Starlette:
    """`host` is one more name by which the server may be called."""
    transports = {
        name: StreamableHTTPSessionManager(
            build_server(keeper, name, cross_domain=cross_domain),
            stateless=True,
            json_response=True,
        )
        for name in names
    }

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            stack.enter_context(keeper.running())
            for transport in transports.values():
                await stack.enter_async_context(transport.run())
            yield

    async def health(_: Request) -> JSONResponse:
        with anyio.move_on_after(_HEALTH_SECONDS):
            if await anyio.to_thread.run_sync(_store_answers, keeper, abandon_on_cancel=True):
                return JSONResponse({"status": "ok"})
        return JSONResponse({"status": "store unavailable"}, status_code=503)

    routes = [Route(f"/mcp/{name}", StreamableHTTPASGIApp(t)) for name, t in transports.items()]
    hosts = [*keeper.workspace.settings.allowed_hosts, *filter(None, [host])]
    return Starlette(
        routes=[*routes, Route("/healthz", health), *webhook_routes(keeper), *web_routes(keeper)],
        middleware=[Middleware(KnownHosts, extra=hosts)],
        lifespan=lifespan,
    )


def _store_answers(keeper: Keeper) -> bool:
    try:
        keeper.memory(create=True).bookmarks("healthz")  # The cheapest read that there is.
    except FourfoldError as error:
        _log.warning("%s", error)
        return False
    return True
