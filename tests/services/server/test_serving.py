import os
import socket
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from starlette.testclient import TestClient

from fourfold.model.vocabulary import DOMAIN_NAMES
from fourfold_services.runtime.memory_provider import MemoryProvider
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.server.app import build_app
from tests.services.mcp.agent import MODES, connect
from tests.support.command import start

LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@contextmanager
def serving(*arguments):
    with start("serve", *arguments, "--http", "--port", 0) as server:
        try:
            yield urlsplit(server.stderr.readline().split()[1]).netloc
        finally:
            server.terminate()
            printed, log = server.communicate(timeout=20)
    assert printed == ""
    assert "Traceback" not in log


def status_of(address, path):
    connection = HTTPConnection(address, timeout=30)
    try:
        connection.request("GET", path)
        return connection.getresponse().status
    finally:
        connection.close()


def refusal(*arguments):
    with start("serve", *arguments) as server:
        _, said = server.communicate(timeout=60)
    assert server.returncode == 1
    assert said.count("\n") == 1
    return said


def client(**settings):
    app = build_app(MemoryProvider(ProjectContext.find(**settings)), ["code"])
    return TestClient(app, "http://127.0.0.1:8000", headers={"Accept": "application/json"})


@pytest.mark.slow
@pytest.mark.anyio
async def test_every_server_has_a_route_on_loopback_and_all_share_the_store():
    with serving() as address:
        assert address.startswith("127.0.0.1:")
        assert status_of(address, "/healthz") == 200
        for mode in MODES:
            for domain in DOMAIN_NAMES:
                async with connect(f"http://{address}/mcp/{domain}", mode) as agent:
                    note = await agent.add(domain, f"Carts in {domain} mode {mode}")
                async with connect(f"http://{address}/mcp/all", mode) as agent:
                    assert note in await agent.find(f"{domain}_search", query="carts")


@pytest.mark.slow
def test_one_domain_is_served_alone():
    with serving("code") as address:
        statuses = [status_of(address, path) for path in ("/mcp/code", "/mcp/all", "/")]
    assert statuses == [405, 404, 404]


def test_a_call_needs_no_session():
    with client() as http:
        reply = http.post("/mcp/code", json=LIST)
    assert reply.json()["result"]["tools"]
    assert "mcp-session-id" not in reply.headers


@pytest.mark.parametrize("path", ["/mcp/code", "/healthz"])
def test_a_foreign_host_or_origin_is_refused(path):
    with client() as http:
        for header, status in (
            ({"Host": "site.invalid"}, 421),
            ({"Host": "localhost.site.invalid:8000"}, 421),
            ({"Origin": "https://site.invalid"}, 403),
            ({"Origin": "null"}, 403),
        ):
            assert http.post(path, json=LIST, headers=header).status_code == status


def test_more_hosts_can_be_allowed(monkeypatch):
    monkeypatch.setenv("FOURFOLD_ALLOWED_HOSTS", "memory.invalid, other.invalid")
    with client() as http:
        known = {"Host": "other.invalid:8443", "Origin": "https://memory.invalid"}
        assert http.post("/mcp/code", json=LIST, headers=known).status_code == 200
        assert http.get("/healthz", headers={"Host": "site.invalid"}).status_code == 421


def test_health_follows_the_store_and_gives_nothing_away(folder):
    (folder / "mount").write_text("not a folder yet")
    with client(store="mount/memory.db") as http:
        away = http.get("/healthz")
        (folder / "mount").unlink()
        assert (away.status_code, http.get("/healthz").status_code) == (503, 200)
    assert "mount" not in away.text


@pytest.mark.slow
def test_listening_beyond_loopback_is_refused_unless_allowed():
    assert "--allow-unauthenticated" in refusal("--http", "--host", "0.0.0.0", "--port", 0)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="the system's wording")
def test_a_port_in_use_is_one_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in refusal("--http", "--port", taken.getsockname()[1])
