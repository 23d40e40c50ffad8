"""The real server process, from its first delivery to an agent's question."""

import os
import signal
import threading
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from fourfold import Memory
from tests.library.notes import sha
from tests.services.mcp.agent import connect
from tests.services.server.service import service
from tests.services.webhooks import payloads as p
from tests.services.webhooks.sending import NO_CERTIFICATES, SECRET, Hooks, eventually, post
from tests.support.command import run

#: The full size is 2000. Neo4j takes part only when a size is asked for.
_SIZE = os.environ.get("FOURFOLD_TEST_DELIVERIES")
DELIVERIES, STORES = (int(_SIZE), ["sqlite", "neo4j"]) if _SIZE else (80, ["sqlite"])
CONNECTIONS = 20

DECISION = """# 1. Check tickets against the central ledger

Date: 2025-01-10

## Status

Accepted

## Decision

Each barrier asks the central ledger whether a ticket is valid, so that none is used twice.
"""
POST_MORTEM = """# Post-mortem: barriers stayed shut at the morning sailing

Date: 2025-03-03

## Summary

After the deploy, every barrier waited on the central ledger, which ran out of connections.

## Root cause

The lookups of ADR-1 open a connection for each ticket.
"""


@pytest.fixture
def project(monkeypatch):
    name = f"hooks-{uuid.uuid4().hex[:12]}"
    monkeypatch.setenv("FOURFOLD_PROJECT", name)
    monkeypatch.setenv("FOURFOLD_GITHUB_SECRET", SECRET)
    return name


def idle(memory):
    """With no model, embedding jobs wait for ever."""
    return not [queue for queue in memory.status().jobs if queue.stage in ("deliver", "link")]


@pytest.mark.anyio
async def test_what_broke_in_the_last_deploy_on_neo4j(neo4j_url, project, repository, monkeypatch):
    repository.git("remote", "add", "origin", p.ADDRESS)
    repository.commit("Record a decision", {"docs/adr/0001-central-ledger.md": DECISION})
    change = p.commit("lookup", 3, "Ask the ledger at each barrier\n\nImplements ADR-1.")
    events = [
        p.push(p.commit("signs", 1, "Translate the signs")),
        p.deploy(1, "signs", 2),
        p.push(change, p.commit("horn", 4, "Sound the horn earlier")),
        p.deploy(2, "horn", 5),
        p.alert(6, service="gates", env="production"),
    ]
    with service("--store", neo4j_url, "--allow-unauthenticated") as server:
        monkeypatch.setenv("FOURFOLD_STORE", server.url)
        run("ingest", ".")
        assert [post(server.url, event).status_code for event in events] == [202] * 5
        repository.commit("Write it up", {"docs/postmortems/2025-03-03-barriers.md": POST_MORTEM})
        run("ingest", ".")
        with Memory(neo4j_url, project, model=None) as memory:
            eventually(lambda: idle(memory))
        async with connect(f"{server.url}/mcp/all") as agent:
            answer = await agent.call(
                "cross_domain_traverse", question="What broke in the last deploy?"
            )
    found = {(note["kind"], note["title"]) for note in answer["notes"]}
    assert found >= {
        ("incident", "Barriers stay shut"),
        ("deploy", f"Deployed gates {sha('horn')[:7]} to production"),
        ("commit", "Ask the ledger at each barrier"),
        ("decision", "Check tickets against the central ledger"),
    }
    assert ("commit", "Translate the signs") not in found
    assert {"caused_by", "deployed_in", "implements"} <= {k["type"] for k in answer["links"]}


def numbered(number):
    """An event, and the ref of the one note that it makes."""
    if number % 10 == 9:
        return p.deploy(number, f"w{number - 1}", number), f"github-deploy-{number}"
    if number % 10 == 4:
        ref = f"INC-{number}"
        return p.generic("incident", id=ref, at=p.iso(number), title=f"Jam {number}"), ref
    return p.push(p.commit(f"w{number}", number)), sha(f"w{number}")


@pytest.mark.slow
@pytest.mark.parametrize("location", STORES, indirect=True)
def test_every_acknowledged_delivery_survives_a_kill_once(location, project):
    acknowledged, lock = [], threading.Lock()

    def flood(server, numbers, kill_at=None):
        def connection(own):
            with httpx2.Client(verify=NO_CERTIFICATES) as client:
                for number in own:
                    try:
                        reply = post(server.url, numbered(number)[0], client=client)
                    except httpx2.TransportError:
                        assert kill_at
                        return
                    assert reply.status_code == 202, reply.text
                    with lock:
                        acknowledged.append(number)
                        if len(acknowledged) == kill_at:
                            server.process.send_signal(signal.SIGKILL)

        with ThreadPoolExecutor(CONNECTIONS) as pool:
            list(pool.map(connection, [numbers[n::CONNECTIONS] for n in range(CONNECTIONS)]))

    flags = "--store", location, "--allow-unauthenticated"
    with service(*flags) as server:
        flood(server, range(DELIVERIES), kill_at=DELIVERIES // 2)
        assert server.process.wait() == -signal.SIGKILL
    assert len(acknowledged) < DELIVERIES
    with service(*flags) as server, Memory(location, project, model=None) as memory:
        # Senders try again what was not acknowledged, and now and then what was.
        flood(server, sorted(set(range(DELIVERIES)) - set(acknowledged)) + acknowledged[::10])
        eventually(lambda: not memory.deliveries().waiting, 600)
        notes, bag = Hooks(memory).notes(), memory.deliveries()
    assert Counter(n["ref"] for n in notes) == Counter(numbered(n)[1] for n in range(DELIVERIES))
    assert {note["version"] for note in notes} == {1}
    assert (bag.tally.fates, bag.failed) == ({"recorded": DELIVERIES}, ())
