"""Servers as clients start them: processes that speak on stdio."""

import json
import os
import signal
import socket
import subprocess
import sys
import time

import anyio
import pytest

from fourfold import Draft
from fourfold.model.vocabulary import DOMAIN_NAMES
from fourfold_services.runtime import memory_provider
from fourfold_services.runtime.project import ProjectContext
from tests.services.mcp.agent import MODES, connect, on_stdio
from tests.support.command import exported, run_json, start

pytestmark = pytest.mark.slow

HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}

#: The real command, but with an `add` that prints as a careless dependency would.
NOISY = """
import os
from fourfold import Memory
from fourfold_services.cli.main import main

def add(*arguments, real=Memory.add):
    print("noise from Python")
    os.write(1, b"noise from C\\n")
    return real(*arguments)

Memory.add = add
main()
"""

#: The real command, but with a model that never finishes loading.
STUCK = """
import sys, threading
from fourfold.inference.embedding import embedder
from fourfold_services.cli.main import main

def load(name):
    print("loading", file=sys.stderr, flush=True)
    threading.Event().wait()

embedder.load = load
main()
"""


def serve_with(script):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-c", script, "serve"], encoding="utf-8", **pipes)


def send(server, **message):
    server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
    server.stdin.flush()


def request(server, method, **params):
    send(server, id=method, method=method, params=params)
    return json.loads(server.stdout.readline())["result"]


def shake_hands(server):
    result = request(server, "initialize", **HELLO)
    send(server, method="notifications/initialized")
    return result


@pytest.mark.anyio
@pytest.mark.parametrize("mode", MODES)
async def test_a_server_and_the_command_line_share_a_store(mode):
    async with connect(on_stdio("code", "--no-cross-domain"), mode) as agent:
        assert set(await agent.tools()) == {"code_add", "code_search"}
        ours = await agent.add("code", "Carts expire after a week.")
        theirs = run_json("add", "code", "Carts hold fifty items.")["note"]["id"]
        assert set(await agent.find("code_search", query="carts")) == {ours, theirs}


@pytest.mark.anyio
async def test_four_servers_write_to_a_new_store_at_once():
    acknowledged, ready = set(), []

    async def write(domain):
        async with connect(on_stdio(domain)) as agent:
            ready.append(domain)
            while len(ready) < len(DOMAIN_NAMES):
                await anyio.sleep(0.01)
            for number in range(15):
                acknowledged.add(await agent.add(domain, f"Checkout {domain} note {number}"))

    async with anyio.create_task_group() as writers:
        for domain in DOMAIN_NAMES:
            writers.start_soon(write, domain)
    assert len(acknowledged) == 60
    assert {note["id"] for note in exported("note")} == acknowledged


def test_what_a_library_prints_does_not_reach_stdout():
    with serve_with(NOISY) as server:
        shake_hands(server)
        reply = request(
            server, "tools/call", name="code_add", arguments={"content": "Carts expire."}
        )
        rest, log = server.communicate(timeout=30)
    assert reply["structuredContent"]["outcome"] == "new"
    assert (rest, server.returncode) == ("", 0)
    assert "noise from C" in log
    assert "noise from Python" in log


def test_neither_handshake_nor_exit_waits_for_the_model(real_model):
    with ProjectContext.find().open(create=True) as memory:
        memory.record([Draft(domain="code", content="Carts expire.")])
    with serve_with(STUCK) as server:
        assert server.stderr.readline() == "loading\n"
        assert shake_hands(server)["serverInfo"]["name"] == "fourfold"
        assert request(server, "tools/list")["tools"]
        server.communicate(timeout=10)
    assert server.returncode == 0


def test_neither_handshake_nor_exit_waits_for_a_silent_store():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        store = f"bolt://127.0.0.1:{silent.getsockname()[1]}"
        with start("serve", "--store", store) as server, silent.accept()[0]:
            began = time.monotonic()
            assert shake_hands(server)["instructions"]
            server.communicate(timeout=10)
    assert time.monotonic() - began < 10
    assert server.returncode == 0


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_ends_a_server_at_once_and_quietly():
    with start("serve") as server:
        shake_hands(server)
        server.send_signal(signal.SIGINT)
        server.wait(10)
        assert server.stderr.read() == ""


def test_a_server_keeps_finishing_jobs_that_others_left(monkeypatch):
    monkeypatch.setattr(memory_provider, "FIRST_ROUND_SECONDS", 0.01)
    monkeypatch.setattr(memory_provider, "ROUND_SECONDS", 0.05)
    project = ProjectContext.find()
    with memory_provider.MemoryProvider(project).running():
        time.sleep(0.1)  # The first rounds find no store.
        with project.open(create=True) as memory:
            memory.record(
                [
                    Draft(domain="architecture", content="Keep carts a week.", ref="ADR-1"),
                    Draft(domain="code", content="Expire carts, as ADR-1 says.", kind="commit"),
                ]
            )
            deadline = time.monotonic() + 20
            while not memory.get(["ADR-1"])[0].links and time.monotonic() < deadline:
                time.sleep(0.05)
            assert memory.get(["ADR-1"])[0].links
