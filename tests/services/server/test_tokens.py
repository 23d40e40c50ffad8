import json
import signal

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families

from fourfold_services.runtime.memory_provider import MemoryProvider
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.server.authentication import Authenticator
from tests.services.mcp.agent import MODES, connect_with
from tests.services.server.service import bearer, in_thread, service, token
from tests.support.command import add, exported, refusal, run, run_json

pytestmark = pytest.mark.slow


def status(url, token=None):
    return httpx2.post(f"{url}/rpc/v1/status", json={}, headers=bearer(token) if token else {})


def test_a_token_is_shown_once_and_stored_as_a_hash(folder):
    secret = run("token", "create", "ci", "--domain", "code", "--read-only").strip()
    (listed,) = run_json("token", "list")["tokens"]
    assert (listed["name"], listed["access"]["domains"]) == ("ci", ["code"])
    assert "reads code of project default" in run("token", "list")
    kept = b"".join(file.read_bytes() for file in (folder / ".fourfold").iterdir())
    assert listed["id"].encode() in kept
    assert secret[-64:].encode() not in kept
    assert listed["id"] not in run("export")


def test_the_first_token_shuts_the_door_and_revoking_the_last_does_not_open_it():
    with in_thread() as url:
        assert status(url).status_code == 200
        secret = token("ines")
        assert [status(url, t).status_code for t in (None, secret, secret[:-1], "x")] == [
            401,
            200,
            401,
            401,
        ]
        assert status(url).headers["WWW-Authenticate"].startswith("Bearer")
        run("token", "revoke", "ines")
        assert status(url, secret).status_code == 401
    with in_thread() as url:
        assert status(url).status_code == 401


def test_a_token_ends_with_its_last_day():
    old, new = token("a", "--expires", "2020-01-01"), token("b", "--expires", "2999-01-01")
    with in_thread() as url:
        assert [status(url, t).status_code for t in (old, new)] == [401, 200]


def test_with_a_token_the_server_may_listen_beyond_loopback():
    token("ines")
    Authenticator(MemoryProvider(ProjectContext.find())).check_safe_to_expose("0.0.0.0")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["create"], "Missing argument 'name'"),
        (["create", " "], "blank"),
        (["create", "a", "--domain", "cod"], "not one of"),
        (["create", "a", "--subject", "Ana"], "--read-only"),
        (["create", "a", "--read-only", "--subject", "Ana"], "no subject"),
        (["create", "a", "--expires", "soon"], "not a date"),
        (["revoke", "nobody"], "no token has"),
    ],
)
def test_a_bad_token_command_is_one_message(arguments, cause):
    add("code", "Something")
    assert cause in refusal("token", *arguments)


def test_a_token_in_a_note_is_masked():
    secret = token("ines")
    add("code", f"I called it with {secret} yesterday")
    assert secret[-20:] not in run("export")


@pytest.mark.anyio
@pytest.mark.parametrize("mode", MODES)
async def test_an_agent_writes_as_its_tokens_holder(mode):
    secret = token("ines@example.invalid")
    with in_thread() as url:
        async with connect_with(secret, f"{url}/mcp/code", mode) as agent:
            await agent.add("code", "Carts expire after a day")
    assert [note["author"] for note in exported("note")] == ["ines@example.invalid"]


def test_a_token_that_names_every_domain_in_any_order_reads_the_metrics():
    domains = ("code", "infrastructure", "architecture", "requirements")
    secret = token("scraper", *(f"--domain={domain}" for domain in domains))
    with in_thread() as url:
        assert httpx2.get(f"{url}/metrics", headers=bearer(secret)).status_code == 200


def test_logs_are_json_metrics_count_and_shutdown_finishes_what_was_stored():
    secret = token("ines")
    drafts = [{"domain": "code", "content": f"Carts expire after {n} days"} for n in range(20)]
    with service() as running, httpx2.Client(base_url=running.url, headers=bearer(secret)) as http:
        http.post("/rpc/v1/record", json={"arguments": {"drafts": drafts}}).raise_for_status()
        http.get("/no/such?carts")
        families = {f.name: f for f in text_string_to_metric_families(http.get("/metrics").text)}
        running.process.send_signal(signal.SIGTERM)
        running.process.wait(30)
        log = running.log.read_text()
    counted = {
        tuple(s.labels.values()): s.value
        for s in families["fourfold_requests"].samples
        if s.name.endswith("total")
    }
    assert counted == {("/rpc/v1/{method}", "200"): 1, ("other", "404"): 1}
    assert families["fourfold_jobs"].samples
    lines = [json.loads(line) for line in log.splitlines() if not line.startswith("Serving")]
    requests = [(x["path"], x["status"], x["caller"]) for x in lines if x["message"] == "request"]
    assert requests == [("/rpc/v1/record", 200, "ines"), ("/no/such", 404, "ines")]
    assert secret not in log and "arts" not in log
    assert "link" not in [job["stage"] for job in run_json("status")["jobs"]]
