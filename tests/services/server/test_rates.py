"""How often a caller may ask, and how much each route will read."""

import time
from types import SimpleNamespace

import pytest
from limits.storage import memory as limit_storage
from starlette.responses import Response
from starlette.testclient import TestClient

from fourfold_services.config.settings import Settings
from fourfold_services.mcp.server import SERVER_NAMES
from fourfold_services.remote import calls, client
from fourfold_services.runtime.memory_provider import MemoryProvider
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.server import rate_limits
from fourfold_services.server.app import build_app
from fourfold_services.server.web.api import router
from tests.services.server.service import bearer, in_thread, token
from tests.services.webhooks import payloads, sending
from tests.support.command import add, refusal, run

MCP = {"accept": "application/json, text/event-stream", "content-type": "application/json"}


def served(**settings):
    app = build_app(MemoryProvider(ProjectContext.find(**settings)), SERVER_NAMES)
    return TestClient(app, base_url="http://127.0.0.1")


@pytest.mark.anyio
async def test_the_default_lets_a_burst_of_thousands_through():
    limited = rate_limits.RateLimitMiddleware(Response(), Settings().rate_limit)
    statuses = []

    async def send(message):
        statuses.extend(filter(None, [message.get("status")]))

    for _ in range(12_001):
        await limited({"type": "http", "path": "/", "client": ("192.0.2.1", 1)}, None, send)
    assert statuses == [200] * 12_000 + [429]


def test_each_token_has_its_own_and_strangers_share_their_address():
    ada, bob, http = token("ada"), token("bob"), served(rate_limit=2)

    def thrice(*tokens):
        return [http.get("/metrics", headers=bearer(one)) for one in tokens]

    replies = thrice(ada, ada, ada)
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert 1 <= int(replies[2].headers["retry-after"]) <= 60
    assert "rate_limit" in replies[2].json()["error"]
    assert [reply.status_code for reply in thrice("x", "y", "z", bob)] == [401, 401, 429, 200]
    assert http.get("/healthz").status_code == 200


@pytest.mark.filterwarnings("ignore:You should not use the 'timeout'")
def test_signed_deliveries_are_never_counted_and_forged_ones_are(monkeypatch):
    monkeypatch.setenv("FOURFOLD_GITHUB_SECRET", sending.SECRET)
    http = served(rate_limit=2)

    def deliver(number, **options):
        event = payloads.issue(number, 1)
        return sending.post("", event, client=http, **options).status_code

    assert [http.get("/").status_code for _ in range(3)] == [200, 200, 429]
    assert {deliver(number) for number in range(20)} == {202}
    assert [deliver(1, secret="guess") for _ in range(3)] == [401, 401, 429]


@pytest.mark.slow
def test_a_client_waits_for_the_next_minute_and_at_last_gives_up(monkeypatch):
    add("code", "Tabs, not spaces.")
    ahead = [0.0]

    def clock():
        return time.time() + ahead[0]

    def sleep(seconds):
        ahead[0] += seconds

    for module in (rate_limits, limit_storage):
        monkeypatch.setattr(module, "time", SimpleNamespace(time=clock))
    monkeypatch.setattr(client, "time", SimpleNamespace(monotonic=clock, sleep=sleep))
    with in_thread(rate_limit=1) as url:
        assert "Tabs" in run("search", "tabs", "--store", url)
        assert "Tabs" in run("search", "tabs", "--store", url) and ahead[0] > 30
        monkeypatch.setattr(client, "_PATIENCE_SECONDS", 5)
        assert "requests a minute" in refusal("search", "tabs", "--store", url)


@pytest.mark.anyio
async def test_every_route_stops_reading_an_endless_body(monkeypatch):
    monkeypatch.setattr(calls, "MAX_BODY", 2**22)
    app, piece = served().app, b" " * 2**20
    paths = ["/mcp/all", "/rpc/v1/search", "/webhooks/generic"]
    async with app.router.lifespan_context(app):
        for path in paths + [one.path for one in router.routes if "POST" in one.methods]:
            sent, statuses = [], []

            async def receive(sent=sent):
                sent.append(1)
                assert len(sent) < 30
                return {"type": "http.request", "body": piece, "more_body": True}

            async def send(message, statuses=statuses):
                statuses.append(message.get("status"))

            headers = [(k.encode(), v.encode()) for k, v in (MCP | {"host": "127.0.0.1"}).items()]
            scope = {"type": "http", "method": "POST", "path": path, "query_string": b""}
            await app(scope | {"headers": headers}, receive, send)
            assert statuses[0] == 413, path
