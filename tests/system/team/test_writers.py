"""Four server processes write to one Neo4j at once, and go on when it is killed."""

import os
import random
from collections import Counter
from contextlib import AsyncExitStack, suppress

import anyio
import anyio.to_thread
import neo4j
import pytest
from mcp.shared.exceptions import RequestTimeoutError

from tests.services.mcp.agent import connect, on_stdio

NOTES = int(os.environ.get("FOURFOLD_TEST_TEAM_NOTES", 60))
SERVERS = 4
#: A job that the kill cut short waits for a server's round.
LINKING_SECONDS = 240
_ATTEMPTS = 25

_TOPICS = ["invoices", "sessions", "search", "uploads", "refunds", "alerts", "exports", "pricing"]


def calls():
    """Requirements, and for each a commit that cites it. A third are sent twice, all shuffled."""
    notes = []
    for number in range(NOTES // 2):
        key, topic = f"SHOP-{number + 1}", _TOPICS[number % len(_TOPICS)]
        asked = f"Customers of region {number} must be able to use {topic}."
        built = f"Add {topic} for region {number}.\n\nImplements {key}."
        notes.append(("requirements_add", {"ref": key, "content": asked}))
        notes.append(("code_add", {"ref": sha(number), "kind": "commit", "content": built}))
    # Dealt out in turn, a note and its double reach two servers at the same moment.
    shuffled = random.Random(3).sample(notes, len(notes))
    return [call for place, call in enumerate(shuffled) for _ in range(2 if place % 3 == 0 else 1)]


def sha(number):
    return f"{random.Random(number).getrandbits(160):040x}"


class Team:
    def __init__(self, server, project):
        self.server, self.project = server, project
        self.acknowledged = {}
        self.was_killed = False

    async def write(self, agent, share):
        for place, (tool, arguments) in enumerate(share):
            # Now and then a client that did get its answer asks again.
            for _ in range(2 if place % 10 == 0 else 1):
                id = await self.add(agent, tool, arguments)
                assert self.acknowledged.setdefault(arguments["ref"], id) == id

    async def add(self, agent, tool, arguments):
        """While Neo4j restarts, a client asks again after a refusal or a time-out."""
        for _ in range(_ATTEMPTS):
            with suppress(RequestTimeoutError):
                result = await agent.client.call_tool(tool, arguments)
                if not result.is_error:
                    return result.structured_content["note"]["id"]
                assert "Neo4j at" in result.content[0].text
            assert self.was_killed
            await anyio.sleep(1)
        raise AssertionError(f"{tool} was never answered")

    async def crash(self):
        while len(self.acknowledged) < NOTES // 3:
            await anyio.sleep(0.01)
        self.was_killed = True
        self.server.kill()
        before = set(self.acknowledged.values())
        await anyio.to_thread.run_sync(self.server.start)
        assert len(before) < NOTES
        assert before <= {id for (id,) in self.read("RETURN n.id")}

    async def await_linking(self):
        """The servers do it unasked. Leases are aged, so as not to wait for them."""
        self.read("MATCH (job:Job {note: n.id}) WHERE job.holder IS NOT NULL SET job.until = 0.0")
        with anyio.fail_after(LINKING_SECONDS):
            # Another test's project may have a note of the same id, and no model to embed it.
            own = "split(job.uid, ':')[0] = split(n.uid, ':')[0]"
            while self.read(f"MATCH (job:Job {{note: n.id}}) WHERE {own} RETURN job LIMIT 1"):
                await anyio.sleep(1)

    def read(self, query):
        """From the graph itself: the store's own reads would hide a doubled node or link."""
        auth = ("neo4j", self.server.password)
        with neo4j.GraphDatabase.driver(f"bolt://{self.server.address}", auth=auth) as driver:
            notes = "MATCH (n:Note {project: $project}) "
            rows = driver.execute_query(notes + query, project=self.project).records
        return [tuple(row) for row in rows]


@pytest.mark.anyio
async def test_each_note_and_link_is_stored_once(own_neo4j, project, real_model, monkeypatch):
    monkeypatch.setenv("FOURFOLD_STORE", own_neo4j.url)
    team = Team(own_neo4j, project)
    async with AsyncExitStack() as stack:
        agents = [await stack.enter_async_context(connect(on_stdio("all"))) for _ in range(SERVERS)]
        async with anyio.create_task_group() as group:
            for number, agent in enumerate(agents):
                group.start_soon(team.write, agent, calls()[number::SERVERS])
            group.start_soon(team.crash)
        await team.await_linking()
        for agent in agents:
            assert await agent.find("cross_domain_get", ids=["SHOP-1"])

    assert len(team.acknowledged) == NOTES
    stored = team.read("MATCH (n)<-[:VERSION_OF]-() RETURN n.ref, n.id")
    assert sorted(stored) == sorted(team.acknowledged.items())
    assert not team.read("WHERE NOT EXISTS { (n)<--(p) WHERE p.vector IS NOT NULL } RETURN n.ref")
    links = Counter(team.read("MATCH (n)-[link]->(other:Note) RETURN n.ref, type(link), other.ref"))
    assert set(links.values()) == {1}
    assert set(links) >= {(sha(n), "IMPLEMENTS", f"SHOP-{n + 1}") for n in range(NOTES // 2)}
