import os
import socket
import threading
from contextlib import ExitStack

import pytest
import uvicorn

from tests.services.server.web import chromium, site
from tests.services.server.web.shop import build


@pytest.fixture
def empty(tmp_path):
    """A server whose store does not exist yet."""
    with site.serving(tmp_path / "site.db") as served:
        yield served


@pytest.fixture
def served(empty):
    site.fill(empty.memory)
    return empty


@pytest.fixture
def shop(repository, tmp_path, request):
    """An ingested checkout, and the server that runs in it. Name this fixture before `visit`."""
    built = build(repository, tmp_path / "site.db")
    built.site = request.getfixturevalue("empty")
    return built


@pytest.fixture(scope="module")
def port():
    """One listening server for a module. Each test puts its own app behind it."""

    class Port:
        app = None

        async def __call__(self, scope, receive, send):
            await self.app(scope, receive, send)

    port, listener = Port(), socket.create_server(("127.0.0.1", 0))
    port.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    config = uvicorn.Config(port, lifespan="off", ws="none", log_config=None, interface="asgi3")
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    yield port
    server.should_exit = True
    thread.join()


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright runs, its thread can run no other event loop."""
    if not chromium.find():
        required = os.environ.get("FOURFOLD_TEST_REQUIRE_BROWSER") == "1"
        (pytest.fail if required else pytest.skip)(
            "no Chromium: install it, or set FOURFOLD_TEST_BROWSER"
        )
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)  # A busy CI machine is slow, not wrong.
    with sync_playwright() as playwright, chromium.launch(playwright) as browser:
        yield browser


@pytest.fixture
def visit(browser, port, empty):
    """Opens a view in a new page. Any script error, refusal by the page's policy, dialog or
    request to another server fails the test."""
    port.app, troubles = empty.app, []

    def note(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            troubles.append(message.text)

    with ExitStack() as stack:

        def visit(view, **options):
            context = stack.enter_context(browser.new_context(base_url=port.url, **options))
            page = context.new_page()
            page.on("console", note)
            page.on("pageerror", troubles.append)
            page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
            page.on("request", lambda r: port.url in r.url[:40] or troubles.append(r.url))
            assert page.goto(f"/#/{view}").ok
            page.wait_for_selector(chromium.DRAWN)
            return page

        yield visit
    assert troubles == []
