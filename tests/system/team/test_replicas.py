"""Fifty clients of three replicas behind nginx, on one Neo4j. One replica is killed midway."""

import json
import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import httpx2
import pytest

from fourfold import Draft, Memory
from fourfold.graph.view import EVERY_NOTE
from fourfold.stores.neo4j import Neo4jStore
from fourfold_services.runtime.project import ProjectContext
from tests.services.server.service import bearer, service, token
from tests.support.command import run_json
from tests.system.team.nginx import find_nginx, nginx

#: With more than one round, the test also waits for leases to run out and for replicas to notice.
ROUNDS = int(os.environ.get("FOURFOLD_TEST_REPLICA_ROUNDS", 1))
CLIENTS = 50
#: Notes that are stored with their jobs queued, for whichever replica takes them.
BACKLOG = 25 * ROUNDS
LINKING_SECONDS = 240
#: Only the request that the killed replica was working on is lost.
_ATTEMPTS = 3


class Team:
    def __init__(self, http, door, replicas, decisions):
        self.http, self.door, self.replicas, self.decisions = http, door, replicas, decisions
        self.victim = replicas[0]
        self.killed = threading.Event()
        self.versions = {}
        """By ref, how many were acknowledged."""
        self.asked_again, self.linked = 0, []

    def work(self, client):
        """Writes go through nginx. They are read back from a replica that has the older copy."""
        for turn in range(ROUNDS):
            number, witness = turn * CLIENTS + client + 1, (client + turn) % len(self.replicas)
            (self.edit if (client + turn) % 2 else self.overrule)(number, witness)

    def edit(self, number, witness):
        key = f"SHOP-{number}"
        self.add("requirements", key, f"Draft{number}")
        assert self.read(witness, "cross_domain_get", ids=[key])["content"] == f"Draft{number}"
        self.add("requirements", key, f"Final{number}")
        found = self.read(witness, "requirements_search", query=f"final{number}")
        assert (found["ref"], found["title"]) == (key, f"Final{number}")

    def overrule(self, number, witness):
        sha, cited = f"{random.Random(number).getrandbits(160):040x}", f"ADR-{number % BACKLOG + 1}"

        def states():
            links = self.read(witness, "cross_domain_get", ids=[sha])["links"]
            return {link["state"] for link in links if link["target"] == self.decisions[cited]}

        added = self.add("code", sha, f"Till{number}, as in {cited}")
        # An add whose job another replica holds, or held when it was killed, replies unlinked.
        linked = any(link["target"] == self.decisions[cited] for link in added["links"])
        assert states() == {"accepted"} or not linked
        self.linked.append(linked)
        self.call(self.door, "cross_domain_review", action="reject", source=sha, target=cited)
        assert "accepted" not in states()

    def add(self, domain, ref, content):
        added = self.call(self.door, f"{domain}_add", ref=ref, content=content)
        self.versions[ref] = self.versions.get(ref, 0) + 1
        if len(self.versions) >= CLIENTS * ROUNDS / 2:
            self.killed.set()
            self.victim.process.kill()
        return added

    def read(self, witness, tool, **arguments):
        return self.call(self.replicas[witness].url, tool, **arguments)["notes"][0]

    def call(self, url, tool, **arguments):
        """Plain JSON-RPC, which shows the proxy's 502 as it is."""
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        request["params"] = {"name": tool, "arguments": arguments}
        for _ in range(_ATTEMPTS):
            if url == self.victim.url and self.killed.is_set():
                url = self.door
            try:
                reply = self.http.post(f"{url}/mcp/all", json=request)
            except (httpx2.NetworkError, httpx2.RemoteProtocolError):
                # Through nginx too: it cuts a reply short if the replica had sent its headers.
                assert url in (self.victim.url, self.door)
            else:
                if reply.status_code != 502:
                    result = reply.raise_for_status().json()["result"]
                    assert not result.get("isError"), result["content"]
                    return result["structuredContent"]
            assert self.killed.is_set()
            self.asked_again += 1
        raise AssertionError(f"{tool} was never answered")


@pytest.fixture
def graph(neo4j_url, project):
    """Asks the graph itself about the project's notes `n`. The store would hide a double."""
    with closing(Neo4jStore(neo4j_url)) as store:

        def graph(query):
            query = f"""MATCH (p:Project {{name: $project}})
                MATCH (n:Note) USING INDEX n:Note(uid) WHERE n.uid STARTS WITH p.uid {query}"""
            return [tuple(row) for row in store._database.define(query, project=project)]

        graph.store = store
        yield graph


def finish_jobs(graph, project, survivors):
    deadline = time.monotonic() + LINKING_SECONDS
    while any(row.stage == "link" for row in graph.store.backlog(project)):
        assert time.monotonic() < deadline
        if ROUNDS == 1:
            graph(
                "MATCH (job:Job {note: n.id}) WHERE job.uid STARTS WITH p.uid SET job.until = 0.0"
            )
            with ThreadPoolExecutor() as pool:
                list(
                    pool.map(lambda at: ProjectContext.find(store=at).open().catch_up(), survivors)
                )
        time.sleep(1)


def test_replicas_agree_and_lose_nothing(neo4j_url, project, graph, tmp_path, monkeypatch):
    find_nginx()
    monkeypatch.setenv("FOURFOLD_STORE", neo4j_url)
    # A store's first token would shut out the other tests that share it.
    secret = token("team") if run_json("token", "list")["tokens"] else None
    monkeypatch.setenv("FOURFOLD_TOKEN", secret or "")
    queued = {f"ADR-{n}": f"Queue{n}, beside ADR-{n % BACKLOG + 1}" for n in range(1, BACKLOG + 1)}
    with ExitStack() as stack, ThreadPoolExecutor(CLIENTS) as pool:
        replicas = list(pool.map(lambda _: stack.enter_context(service()), range(3)))
        door = stack.enter_context(nginx(tmp_path, [replica.url for replica in replicas]))
        headers = (bearer(secret) if secret else {}) | {
            "Accept": "application/json, text/event-stream"
        }
        http = stack.enter_context(httpx2.Client(headers=headers, timeout=LINKING_SECONDS))
        with Memory(neo4j_url, project, model=None) as memory:
            drafts = [Draft(domain="architecture", ref=r, content=c) for r, c in queued.items()]
            decisions = dict(zip(queued, memory.record(drafts).ids, strict=True))
        team = Team(http, door, replicas, decisions)
        list(pool.map(team.work, range(CLIENTS)))
        finish_jobs(graph, project, [replica.url for replica in replicas[1:]])
        for replica in replicas:
            lines = [line for line in replica.log.read_text().splitlines() if line.startswith("{")]
            assert sum(json.loads(line).get("path") == "/mcp/all" for line in lines[:-1])
        assert team.victim.process.wait() == -9
        assert team.asked_again
        assert any(team.linked)

    written = team.versions | dict.fromkeys(queued, 1)
    assert len(written) == CLIENTS * ROUNDS + BACKLOG
    assert Counter(ref for (ref,) in graph("MATCH (n)<-[:VERSION_OF]-() RETURN n.ref")) == written
    # Word counts are added up, so a write that committed twice shows in them.
    counts = graph.store.word_counts(project, [EVERY_NOTE])
    assert sum(counts.values()) == len(written)
    links = graph("MATCH (n)-[r]->(m:Note) RETURN n.ref, type(r), m.ref, r.state, r.origin")
    assert set(Counter(link[:3] for link in links).values()) == {1}
    assert sum(link[3:] == ("rejected", "agent") for link in links) == CLIENTS * ROUNDS / 2
    joined = {frozenset((source, target)) for source, _, target, *_ in links}
    assert joined >= {frozenset((ref, content.split()[-1])) for ref, content in queued.items()}
