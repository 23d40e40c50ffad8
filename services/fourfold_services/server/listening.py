"""Taking a port, and serving on it."""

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

#: For requests. With the keeper's last round, within the ten seconds that Docker allows.
_SHUTDOWN_SECONDS = 4


def serve_http(
    keeper: MemoryProvider,
    names: Sequence[ServerName],
    host: str,
    port: int,
    *,
    cross_domain: bool,
    ready: Callable[[str], None] | None = None,
    owner: OwnerKeys | None = None,
) -> None:
    """`ready` is given the server's URL once connections will be answered."""
    if keeper.workspace.service:
        raise InputError(
            f"--http needs a file or a Neo4j as its store, and {keeper.workspace.store_name} is "
            "a service already"
        )
    family, place = _resolve(host, port)
    exposed = not ipaddress.ip_address(place[0]).is_loopback
    gate = Authenticator(keeper, owner)
    if exposed and not keeper.workspace.settings.allow_unauthenticated:
        gate.insist(host)
    listener = _listen(family, place, host)
    address, port = listener.getsockname()[:2]
    named = f"[{address}]" if ":" in address else address
    own = "" if ipaddress.ip_address(address).is_unspecified else named
    app = build_app(keeper, names, cross_domain=cross_domain, host=own, gate=gate)
    if ready:
        ready(f"http://{named}:{port}")
    else:
        sys.stderr.write("".join(f"Serving http://{named}:{port}/mcp/{name}\n" for name in names))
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
    family, *_, place = min(found, key=lambda one: one[0] != socket.AF_INET)
    return family, place


def _listen(family: socket.AddressFamily, place: tuple[Any, ...], host: str) -> socket.socket:
    try:
        bound = socket.create_server(place, family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"cannot listen on {host}, port {place[1]}: {cause}") from None
    # asyncio turns off Nagle's delay only on a socket that names its protocol.
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, bound.detach())
