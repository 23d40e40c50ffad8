"""The command that runs the MCP servers."""

import gc
import logging
import os
import signal
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli.options import DOMAINS, one_of

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext

_HOST = "127.0.0.1"
_PORT = 8000
#: Settings that keep callers out. Tokens are kept in the store.
_GUARDS = ("store", "oidc_issuer", "oidc_audience", "oidc_write_scope")


def serve(
    workspace: "ProjectContext",
    domain: Annotated[str | None, Argument(help=f"{DOMAINS}; by default, all.")] = None,
    no_cross_domain: Annotated[
        bool, Option("--no-cross-domain", help="Leave out the cross_domain tools.")
    ] = False,
    http: Annotated[bool, Option("--http", help="Serve at /mcp/DOMAIN, not on stdio.")] = False,
    host: Annotated[str | None, Option(help=f"Where to listen; by default {_HOST}.")] = None,
    port: Annotated[
        int | None, Option(min=0, max=65535, metavar="N", help=f"By default {_PORT}.")
    ] = None,
    allow_unauthenticated: Annotated[
        bool,
        Option(
            "--allow-unauthenticated", help="Let --host be other than loopback, with no tokens."
        ),
    ] = False,
) -> None:
    """Run an MCP server for an agent, or with --http the team's service."""
    # Loading the SDK is most of the wait for a handshake, and it leaves little garbage to collect.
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
    if http and (guards := [name for name in workspace.ignored if name in _GUARDS]):
        raise InputError(f"not serving: without {guards[0]}, the service could let anybody in")
    if allow_unauthenticated:
        allowed = workspace.settings.model_copy(update={"allow_unauthenticated": True})
        workspace = replace(workspace, settings=allowed)
    if not http:
        logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    # Python's own handler would wait for the thread that reads stdin. No write is left half done.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    keeper = MemoryProvider(workspace)
    if http:
        from fourfold_services.server.listening import serve_http
        from fourfold_services.server.monitoring import log_as_json

        log_as_json()
        names = [name] if domain else SERVER_NAMES
        port = _PORT if port is None else port
        serve_http(keeper, names, host or _HOST, port, cross_domain=not no_cross_domain)
    else:
        with keeper.running():
            anyio.run(serve_stdio, build_server(keeper, name, cross_domain=not no_cross_domain))
    # A thread may still be inside the model, which aborts if the interpreter is torn down under it.
    sys.stderr.flush()
    os._exit(0)
