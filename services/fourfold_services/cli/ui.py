"""`fourfold ui`: serves the web page on this machine and opens it."""

import logging
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from typer import Option

from fourfold_services.cli.options import AsJson

if TYPE_CHECKING:
    from fourfold_services.runtime.memory_provider import MemoryProvider
    from fourfold_services.runtime.project import ProjectContext


def ui(
    project: "ProjectContext",
    port: Annotated[
        int,
        Option(
            min=0,
            max=65535,
            metavar="N",
            show_default=False,
            help="The port to listen on. The default is any free one.",
        ),
    ] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    as_json: AsJson = False,
) -> None:
    """Open the web page, on which people ask why and review the graph.

    It serves the page on loopback until you press Ctrl-C. The printed address holds a key, with
    which the page also shows your private notes. If the store is a service's URL, it only opens
    that address.
    """
    import webbrowser

    from fourfold_services.cli import terminal

    def announce(url: str) -> None:
        if as_json:
            terminal.show_json([{"url": url}])
        else:
            sys.stdout.write(f"{url}\n")
            sys.stdout.flush()

    if project.service:
        announce(url := project.store_name.rstrip("/") + "/")
        if not no_browser:
            webbrowser.open(url)
        return

    from fourfold_services.runtime.memory_provider import MemoryProvider
    from fourfold_services.server.listening import serve_http
    from fourfold_services.server.owner_keys import OwnerKeys

    provider, keys = MemoryProvider(project), OwnerKeys()

    def ready(base: str) -> None:
        announce(f"{base}/#/?key={keys.printed}")
        terminal.notify("The page is served until you press Ctrl-C.")
        threading.Thread(target=_warm_up, args=(provider,), daemon=True).start()
        if not no_browser:  # Some browsers do not return until they are closed.
            url = f"{base}/#/?key={keys.launched}"
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    serve_http(provider, ["all"], "127.0.0.1", port, cross_domain=True, ready=ready, owner=keys)
    os._exit(0)  # As in `serve`: a thread may still be running the model.


def _warm_up(provider: "MemoryProvider") -> None:
    """Load the model and the vectors while the first question is being typed."""
    from fourfold import FourfoldError

    # The page reports any error when the user asks.
    with suppress(FourfoldError):
        provider.memory().search("first question", limit=1)
