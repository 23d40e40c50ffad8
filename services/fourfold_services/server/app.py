"""The routes. A process keeps no sessions, so any number can serve one store."""

import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from urllib.parse import urlsplit

import anyio
import anyio.to_thread
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from fourfold import FourfoldError, InputError, Memory, NotFoundError
from fourfold.admin.hosting import Host
from fourfold.errors import AccessError
from fourfold_services import vault
from fourfold_services.mcp.server import ServerName, build_server
from fourfold_services.runtime.memory_provider import MemoryProvider, PeriodicTask
from fourfold_services.server.authentication import AuthenticationMiddleware, Authenticator
from fourfold_services.server.callers import STATE, UnknownCallerError, caller
from fourfold_services.server.hosts import HostCheckMiddleware
from fourfold_services.server.monitoring import MonitoringMiddleware, metrics
from fourfold_services.server.oidc import METADATA, OidcProvider
from fourfold_services.server.rate_limits import RateLimitMiddleware
from fourfold_services.server.remote_routes import remote_routes
from fourfold_services.server.web.routes import web_routes
from fourfold_services.server.webhook_routes import webhook_routes
from fourfold_services.webhooks.worker import work

_log = logging.getLogger(__name__)

#: A probe should hear "no" before it gives up, and the database's driver retries for longer.
_HEALTH_SECONDS = 4
#: The largest note, with every character escaped. The SDK's own limit would refuse that.
MAX_MCP_BODY = 16 * 2**20
_DELIVERY_SECONDS = 0.5
_VAULT_SECONDS = 5
#: For what was stored and is not yet linked. Whatever is left then waits in the store.
_FINISHING_SECONDS = 5
_STATUSES = ((UnknownCallerError, 401), (AccessError, 403), (NotFoundError, 404), (InputError, 400))


def build_app(
    keeper: MemoryProvider,
    names: Sequence[ServerName],
    *,
    cross_domain: bool = True,
    host: str = "",
    gate: Authenticator | None = None,
) -> Starlette:
    """`host` is one more name by which the server may be called."""
    settings, gate = keeper.workspace.settings, gate or Authenticator(keeper)
    transports = {
        name: StreamableHTTPSessionManager(
            build_server(keeper, name, cross_domain=cross_domain, caller=caller),
            stateless=True,
            json_response=True,
            max_request_body_size=MAX_MCP_BODY,
        )
        for name in names
    }
    whole = "all" in names
    deliveries = PeriodicTask(
        "deliveries", partial(work, settings=settings), _DELIVERY_SECONDS, True
    )
    withdrawals = PeriodicTask("vault", partial(_clear_vault, keeper), _VAULT_SECONDS, True)
    keeper.catching_up.at_exit = True

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            chores = [deliveries, withdrawals] if whole else []
            stack.enter_context(keeper.running(chores, _projects, _FINISHING_SECONDS))
            for transport in transports.values():
                await stack.enter_async_context(transport.run())
            yield

    routes: list[BaseRoute] = [
        *(Route(f"/mcp/{n}", _ForCallers(StreamableHTTPASGIApp(t))) for n, t in transports.items()),
        Route("/healthz", partial(_health, keeper)),
        Route("/metrics", metrics),
        *(_metadata_routes(gate.provider, names) if gate.provider else ()),
    ]
    if whole:
        routes += [*remote_routes(), *webhook_routes(keeper), *web_routes()]
    public = urlsplit(settings.public_url or "").hostname
    return Starlette(
        routes=routes,
        middleware=[
            Middleware(MonitoringMiddleware),
            Middleware(
                HostCheckMiddleware, extra=[*settings.allowed_hosts, *filter(None, [host, public])]
            ),
            Middleware(AuthenticationMiddleware, gate=gate),
            Middleware(RateLimitMiddleware, each_minute=settings.rate_limit),
        ],
        exception_handlers={FourfoldError: partial(_refusal, gate.provider)},
        lifespan=lifespan,
    )


class _ForCallers:
    """MCP wants its 401 on the handshake, before any tool is called."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        caller(Request(scope))
        await self._app(scope, receive, send)


def _projects(memory: Memory) -> list[Memory]:
    """The server's own, and those that its tokens are bound to."""
    return Host(memory).projects()


def _clear_vault(keeper: MemoryProvider, _: Memory) -> list[str]:
    """The vault shows the server's own project only."""
    return vault.remove_withdrawn(keeper.memory(), keeper.workspace)


def _metadata_routes(provider: OidcProvider, names: Sequence[ServerName]) -> list[Route]:
    paths = ["", *(f"/mcp/{name}" for name in names)]
    return [
        Route(METADATA + path, JSONResponse(provider.metadata(path)), methods=["GET"])
        for path in paths
    ]


def _refusal(provider: OidcProvider | None, request: Request, error: Exception) -> JSONResponse:
    status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 503)
    message, headers = str(error), {}
    if status == 401:
        where = (
            f', resource_metadata="{provider.metadata_url(request.url.path)}"' if provider else ""
        )
        invalid = ', error="invalid_token"' if "authorization" in request.headers else ""
        headers["WWW-Authenticate"] = f'Bearer realm="fourfold"{invalid}{where}'
    elif status == 503 and error is request.scope.get(STATE):
        # It names the store, and nobody knows yet who is asking.
        _log.warning("%s", error)
        message = "the server cannot check tokens now; its log says why"
    text = message.encode(errors="replace").decode()
    return JSONResponse({"error": text, "type": type(error).__name__}, status, headers)


async def _health(keeper: MemoryProvider, _: Request) -> JSONResponse:
    with anyio.move_on_after(_HEALTH_SECONDS):
        if await anyio.to_thread.run_sync(_store_answers, keeper, abandon_on_cancel=True):
            return JSONResponse({"status": "ok"})
    return JSONResponse({"status": "store unavailable"}, status_code=503)


def _store_answers(keeper: MemoryProvider) -> bool:
    try:
        keeper.memory(create=True).bookmarks("healthz")  # The cheapest read that there is.
    except FourfoldError as error:
        _log.warning("%s", error)
        return False
    return True
