"""Builds the HTTP application from its routes, middleware and background tasks.

A process keeps no sessions, so any number of them can serve one store.
"""

import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from urllib.parse import urlsplit

import anyio
import anyio.to_thread
from fastapi import FastAPI
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from fourfold import FourfoldError, InputError, NotFoundError, StaleVerdictError
from fourfold.admin.hosting import Host
from fourfold.errors import AccessError
from fourfold.memory import MemoryAPI, context_of
from fourfold_services import vault
from fourfold_services.ingest import scheduled_pulls
from fourfold_services.mcp.server import ServerName, build_server
from fourfold_services.runtime.memory_provider import MemoryProvider, PeriodicTask
from fourfold_services.server.authentication import AuthenticationMiddleware, Authenticator
from fourfold_services.server.callers import STATE, UnknownCallerError, get_caller
from fourfold_services.server.hosts import HostCheckMiddleware
from fourfold_services.server.monitoring import MonitoringMiddleware, metrics
from fourfold_services.server.oidc import METADATA, OidcProvider
from fourfold_services.server.rate_limits import RateLimitMiddleware
from fourfold_services.server.remote_routes import remote_routes
from fourfold_services.server.web.routes import web_routes
from fourfold_services.server.webhook_routes import webhook_routes
from fourfold_services.webhooks.worker import process_inbox

_log = logging.getLogger(__name__)

#: `/healthz` must answer before a probe gives up, although the database driver retries for longer.
_HEALTH_SECONDS = 4
#: The largest note, with every character escaped. The SDK's own limit would refuse that.
MAX_MCP_BODY = 16 * 2**20
_DELIVERY_SECONDS = 0.5
_VAULT_SECONDS = 5
#: At shutdown, how long to go on linking stored notes. The rest wait for the next process.
_FINISHING_SECONDS = 5
_STATUSES = (
    (UnknownCallerError, 401),
    (AccessError, 403),
    (NotFoundError, 404),
    (StaleVerdictError, 409),
    (InputError, 400),
)


def build_app(
    provider: MemoryProvider,
    names: Sequence[ServerName],
    *,
    cross_domain: bool = True,
    host: str = "",
    authenticator: Authenticator | None = None,
) -> FastAPI:
    """Build the application.

    Args:
        provider: Opens the store that is served.
        names: The MCP servers to mount. With "all" among them, the webhooks, the remote calls and
            the web page are served too.
        cross_domain: Whether the MCP servers have the `cross_domain_*` tools.
        host: One more host name by which the server may be called.
        authenticator: By default, one that takes the store's tokens and those of OIDC.
    """
    settings, authenticator = provider.project.settings, authenticator or Authenticator(provider)
    transports = {
        name: StreamableHTTPSessionManager(
            build_server(provider, name, cross_domain=cross_domain, caller=get_caller),
            stateless=True,
            json_response=True,
            max_request_body_size=MAX_MCP_BODY,
        )
        for name in names
    }
    serves_everything = "all" in names
    deliveries = PeriodicTask(
        "deliveries", partial(process_inbox, settings=settings), _DELIVERY_SECONDS, True
    )
    vault_cleanup = PeriodicTask("vault", partial(_clean_vault, provider), _VAULT_SECONDS, True)
    tasks = [deliveries, vault_cleanup] if serves_everything else []
    if serves_everything and scheduled_pulls.create_sources(provider.project):
        every = 60 * settings.pull_minutes
        tasks.append(PeriodicTask("pull", partial(_pull, provider), every, creates_store=True))
    provider.catch_up_task.at_exit = True

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            stack.enter_context(provider.running(tasks, _projects, _FINISHING_SECONDS))
            for transport in transports.values():
                await stack.enter_async_context(transport.run())
            yield

    routes: list[BaseRoute] = [
        *(
            Route(f"/mcp/{n}", _RequireCaller(StreamableHTTPASGIApp(t)))
            for n, t in transports.items()
        ),
        Route("/healthz", partial(_health, provider)),
        Route("/metrics", metrics),
        *(_metadata_routes(authenticator.oidc, names) if authenticator.oidc else ()),
    ]
    if serves_everything:
        routes += [*remote_routes(), *webhook_routes(provider), *web_routes()]
    public = urlsplit(settings.public_url or "").hostname
    return FastAPI(
        # `web_routes` serves the description. FastAPI's own pages would load scripts from a CDN.
        openapi_url=None,
        # Its traces and logs could hold queries and the text of notes.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        routes=routes,
        middleware=[
            Middleware(MonitoringMiddleware),
            Middleware(
                HostCheckMiddleware, extra=[*settings.allowed_hosts, *filter(None, [host, public])]
            ),
            Middleware(AuthenticationMiddleware, authenticator=authenticator),
            Middleware(RateLimitMiddleware, each_minute=settings.rate_limit),
        ],
        exception_handlers={
            FourfoldError: partial(_error_response, authenticator.oidc),
            HTTPException: _plain_error,
        },
        lifespan=lifespan,
    )


class _RequireCaller:
    """Refuses an unknown caller at once: an MCP client expects its 401 on the handshake."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        get_caller(Request(scope))
        await self._app(scope, receive, send)


def _projects(memory: MemoryAPI) -> list[MemoryAPI]:
    """The server's own project, and those that its tokens are bound to."""
    return Host(memory).projects()


def _clean_vault(provider: MemoryProvider, _: MemoryAPI) -> list[str]:
    """Remove withdrawn notes from the vault, which holds only the server's own project."""
    return vault.remove_withdrawn(provider.memory(), provider.project)


def _pull(provider: MemoryProvider, memory: MemoryAPI) -> list[str]:
    """Pull into the server's own project: the settings and the tokens are not those of another."""
    is_own = context_of(memory).project == provider.project.settings.project
    return scheduled_pulls.pull_due_sources(memory, provider.project) if is_own else []


def _metadata_routes(oidc: OidcProvider, names: Sequence[ServerName]) -> list[Route]:
    paths = ["", *(f"/mcp/{name}" for name in names)]
    return [
        Route(METADATA + path, JSONResponse(oidc.metadata(path)), methods=["GET"]) for path in paths
    ]


async def _error_response(
    oidc: OidcProvider | None, request: Request, error: Exception
) -> JSONResponse:
    status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 503)
    message, headers = str(error), {}
    if status == 401:
        where = f', resource_metadata="{oidc.metadata_url(request.url.path)}"' if oidc else ""
        invalid = ', error="invalid_token"' if "authorization" in request.headers else ""
        headers["WWW-Authenticate"] = f'Bearer realm="fourfold"{invalid}{where}'
    elif status == 503 and error is request.scope.get(STATE):
        # The message names the store, and the caller is not authenticated, so only log it.
        _log.warning("%s", error)
        message = "the server cannot check tokens now; its log says why"
    text = message.encode(errors="replace").decode()
    return JSONResponse({"error": text, "type": type(error).__name__}, status, headers)


async def _plain_error(_: Request, error: HTTPException) -> PlainTextResponse:
    """The answer to an unknown path or method."""
    return PlainTextResponse(error.detail, error.status_code, error.headers)


async def _health(provider: MemoryProvider, _: Request) -> JSONResponse:
    with anyio.move_on_after(_HEALTH_SECONDS):
        if await anyio.to_thread.run_sync(_is_store_reachable, provider, abandon_on_cancel=True):
            return JSONResponse({"status": "ok"})
    return JSONResponse({"status": "store unavailable"}, status_code=503)


def _is_store_reachable(provider: MemoryProvider) -> bool:
    try:
        provider.memory(create=True).bookmarks("healthz")  # The cheapest read that there is.
    except FourfoldError as error:
        _log.warning("%s", error)
        return False
    return True
