"""Binds a port and runs the HTTP application on it."""

import ipaddress
import os
import socket
import sys
from collections.abc import Callable, Sequence
from typing import Any

import uvicorn

from fourfold import InputError
from fourfold_services.mcp.server import ServerName
from fourfold_services.runtime.memory_provider import MemoryProvider
from fourfold_services.server.app import build_app
from fourfold_services.server.authentication import Authenticator
from fourfold_services.server.owner_keys import OwnerKeys

#: How long requests in flight may take at shutdown. Together with the last round of linking, it
#: fits in the ten seconds that Docker allows.
_SHUTDOWN_SECONDS = 4


def serve_http(
    provider: MemoryProvider,
    names: Sequence[ServerName],
    host: str,
    port: int,
    *,
    cross_domain: bool,
    ready: Callable[[str], None] | None = None,
    owner: OwnerKeys | None = None,
) -> None:
    """Serve until a signal stops the process.

    `ready` is called with the server's URL once the port is bound. With `owner`, whoever holds one
    of its keys counts as the local user.
    """
    if provider.project.service:
        raise InputError(
            f"--http needs a file or a Neo4j as its store, and {provider.project.store_name} is "
            "a service already"
        )
    family, socket_address = _resolve(host, port)
    exposed = not ipaddress.ip_address(socket_address[0]).is_loopback
    authenticator = Authenticator(provider, owner)
    if exposed and not provider.project.settings.allow_unauthenticated:
        authenticator.check_safe_to_expose(host)
    listener = _listen(family, socket_address, host)
    address, port = listener.getsockname()[:2]
    url_host = f"[{address}]" if ":" in address else address
    allowed_host = "" if ipaddress.ip_address(address).is_unspecified else url_host
    app = build_app(
        provider, names, cross_domain=cross_domain, host=allowed_host, authenticator=authenticator
    )
    if ready:
        ready(f"http://{url_host}:{port}")
    else:
        sys.stderr.write(
            "".join(f"Serving http://{url_host}:{port}/mcp/{name}\n" for name in names)
        )
    config = uvicorn.Config(
        app,
        lifespan="on",
        ws="none",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    uvicorn.Server(config).run([listener])


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, tuple[Any, ...]]:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InputError(f"--host: {host!r} is not an address or a known name") from None
    # `localhost` has an address of each family, and clients try IPv4 more often.
    family, *_, socket_address = min(found, key=lambda one: one[0] != socket.AF_INET)
    return family, socket_address


def _listen(
    family: socket.AddressFamily, socket_address: tuple[Any, ...], host: str
) -> socket.socket:
    try:
        bound = socket.create_server(socket_address, family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"cannot listen on {host}, port {socket_address[1]}: {cause}") from None
    # asyncio turns off Nagle's delay only on a socket that names its protocol.
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, bound.detach())
