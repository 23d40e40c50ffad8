"""Taking a port, and serving on it."""

import ipaddress
import os
import socket
import sys
from collections.abc import Sequence

import uvicorn

from fourfold import InputError
from fourfold_services.http.app import build_app
from fourfold_services.keeper import Keeper
from fourfold_services.mcp.server import ServerName

#: Within the ten seconds that Docker allows before it kills.
_SHUTDOWN_SECONDS = 5


def serve_http(
    keeper: Keeper, names: Sequence[ServerName], host: str, port: int, *, cross_domain: bool
) -> None:
    listener = _listen(host, port, keeper.workspace.settings.allow_unauthenticated)
    address, port = listener.getsockname()[:2]
    named = f"[{address}]" if ":" in address else address
    own = "" if ipaddress.ip_address(address).is_unspecified else named
    app = build_app(keeper, names, cross_domain=cross_domain, host=own)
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


def _listen(host: str, port: int, anywhere: bool) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InputError(f"--host: {host!r} is not an address or a known name") from None
    # `localhost` has an address of each family, and clients try IPv4 more often.
    family, kind, protocol, _, address = min(found, key=lambda one: one[0] != socket.AF_INET)
    if not anywhere and not ipaddress.ip_address(address[0]).is_loopback:
        raise InputError(
            f"--host: whoever can reach {host} could read and write the memory, since the server "
            "asks for no token. If something else guards the port, pass --allow-unauthenticated."
        )
    try:
        bound = socket.create_server(address, family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"cannot listen on {host}, port {port}: {cause}") from None
    # asyncio turns off Nagle's delay only on a socket that names its protocol.
    return socket.socket(family, kind, protocol, bound.detach())
