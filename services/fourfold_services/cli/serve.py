"""`fourfold serve`: runs an MCP server on stdio, or the team service over HTTP."""

import gc
import logging
import os
import signal
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli import choices
from fourfold_services.cli.choices import one_of
from fourfold_services.cli.options import (
    DOMAINS,
)

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext

_HOST = "127.0.0.1"
_PORT = 8000
#: The settings that decide who may call the service. `store` is one because it holds the tokens.
_ACCESS_SETTINGS = ("store", "oidc_issuer", "oidc_audience", "oidc_write_scope")


def serve(
    project: "ProjectContext",
    domain: Annotated[
        str | None,
        Argument(
            help=f"The server to run: {DOMAINS}, or all (the default).",
            autocompletion=lambda: (*choices.domains(), "all"),
        ),
    ] = None,
    no_cross_domain: Annotated[
        bool,
        Option(
            "--no-cross-domain",
            help="Leave out the cross_domain tools, for a client that mounts several servers.",
        ),
    ] = False,
    http: Annotated[
        bool,
        Option(
            "--http",
            help="Run the team service: MCP at /mcp/DOMAIN, webhooks and the web page. With a "
            "domain, serve only its MCP route.",
        ),
    ] = False,
    host: Annotated[
        str | None,
        Option(
            metavar="ADDRESS",
            help=f"With --http, the address to listen on. The default is {_HOST}.",
        ),
    ] = None,
    port: Annotated[
        int | None,
        Option(
            min=0,
            max=65535,
            metavar="N",
            help=f"With --http, the port. The default is {_PORT}; 0 takes a free one.",
        ),
    ] = None,
    allow_unauthenticated: Annotated[
        bool,
        Option(
            "--allow-unauthenticated",
            help="Allow a --host other than loopback although the store has no token.",
        ),
    ] = False,
) -> None:
    """Run an MCP server for an agent on stdio, or the team service over HTTP."""
    gc.disable()
    try:
        from fourfold_services.mcp.server import SERVER_NAMES, build_server, serve_stdio
    finally:
        gc.enable()
    import anyio

    from fourfold import InputError
    from fourfold_services.runtime.memory_provider import MemoryProvider

    name = one_of(SERVER_NAMES, "DOMAIN", domain or "all")
    if not http and (host or port is not None or allow_unauthenticated):
        raise InputError("--host, --port and --allow-unauthenticated go with --http")
    if http and (guards := [name for name in project.ignored if name in _ACCESS_SETTINGS]):
        raise InputError(f"not serving: without {guards[0]}, the service could let anybody in")
    if allow_unauthenticated:
        allowed = project.settings.model_copy(update={"allow_unauthenticated": True})
        project = replace(project, settings=allowed)
    if not http:
        logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    # Python's own Ctrl-C handler would wait for the thread that reads stdin. Exiting at once is
    # safe, because every write is a transaction.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    provider = MemoryProvider(project)
    if http:
        from fourfold_services.server.listening import serve_http
        from fourfold_services.server.monitoring import log_as_json

        log_as_json()
        names = [name] if domain else SERVER_NAMES
        port = _PORT if port is None else port
        serve_http(provider, names, host or _HOST, port, cross_domain=not no_cross_domain)
    else:
        with provider.running():
            anyio.run(serve_stdio, build_server(provider, name, cross_domain=not no_cross_domain))
    # A thread may still be running the model, which aborts if the interpreter shuts down normally.
    sys.stderr.flush()
    os._exit(0)
