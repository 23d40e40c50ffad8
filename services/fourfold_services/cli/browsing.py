"""The command that opens the web page: ui."""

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
    workspace: "ProjectContext",
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="By default, any free one.")
    ] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    as_json: AsJson = False,
) -> None:
    """Open the page on which people ask why, and review the graph."""
    import webbrowser

    from fourfold_services.cli import terminal

    def announce(url: str) -> None:
        if as_json:
            terminal.show_json([{"url": url}])
        else:
            sys.stdout.write(f"{url}\n")
            sys.stdout.flush()

    if workspace.service:
        announce(url := workspace.store_name.rstrip("/") + "/")
        if not no_browser:
            webbrowser.open(url)
        return

    from fourfold_services.runtime.memory_provider import MemoryProvider
    from fourfold_services.server.listening import serve_http
    from fourfold_services.server.owner_keys import OwnerKeys

    keeper, keys = MemoryProvider(workspace), OwnerKeys()

    def ready(base: str) -> None:
        announce(f"{base}/#/?key={keys.printed}")
        terminal.notify("The page is served until you press Ctrl-C.")
        threading.Thread(target=_warm, args=(keeper,), daemon=True).start()
        if not no_browser:  # Some browsers do not return until they are closed.
            url = f"{base}/#/?key={keys.launched}"
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    serve_http(keeper, ["all"], "127.0.0.1", port, cross_domain=True, ready=ready, owner=keys)
    os._exit(0)  # As `serve` does: a thread may still be inside the model.


def _warm(keeper: "MemoryProvider") -> None:
    """Load the model and the vectors while the first question is being typed."""
    from fourfold import FourfoldError

    # The page will say what is wrong.
    with suppress(FourfoldError):
        keeper.memory().search("first question", limit=1)
