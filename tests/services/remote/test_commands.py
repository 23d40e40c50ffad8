"""The everyday commands, with the service's URL as their store."""

import json
import socket
import tomllib

import pytest

from fourfold_services.remote import calls
from tests.services.mcp.agent import connect, on_stdio
from tests.services.server.service import in_thread, token
from tests.support.command import add, exported, refusal, run, run_json

pytestmark = pytest.mark.slow

ADR = "# 1. Queue the orders\n\nStatus: Accepted\n\n## Decision\n\nOrders go through a queue.\n"


@pytest.fixture
def served(tmp_path, monkeypatch, location):
    """The service runs elsewhere, and this folder has only its URL and a token."""
    own = {"store": str(location), "project": f"team-{tmp_path.name}-{id(tmp_path)}"}
    flags = [f"--{name}={value}" for name, value in own.items()]
    monkeypatch.setenv("FOURFOLD_TOKEN", token("ines", *flags))
    with in_thread(folder=tmp_path, **own) as url:
        monkeypatch.setenv("FOURFOLD_STORE", url)
        yield flags


sqlite_only = pytest.mark.parametrize("location", ["sqlite"], indirect=True)


def test_ingest_and_the_questions_give_what_the_store_itself_gives(served, repository, folder):
    repository.commit("Record the queue", {"docs/adr/0001-queue.md": ADR})
    sha = repository.commit(
        "Publish orders, as ADR-1 says", {"publish.py": '"""Publishes orders."""'}
    )
    assert run_json("ingest")["new"] == 4
    assert run_json("ingest")["new"] == 0
    for asked in (
        ("why", "Why do orders go through a queue?"),
        ("why", "publish.py", "--as-of", "2030-01-01"),
        ("search", "orders", "--kind", "commit"),
        ("show", sha),
        ("context", "--path", "publish.py"),
        ("list",),
        ("findings",),
        ("revisions",),
    ):
        assert run_json(*asked) == run_json(*asked, *served), asked
    assert "ADR-1" in run("why", sha)
    assert run("export") == run("export", *served)
    assert not (folder / ".fourfold").exists()


@sqlite_only
def test_writes_and_verdicts_go_through(served, folder):
    need, choice = add("requirements", "Orders are never lost"), add("architecture", "Use a queue")
    run("review", "accept", need, choice)
    run("review", "reject", need, choice)
    assert run_json("review", "undo", need, choice)["links"][0]["state"] == "accepted"
    run("capture", "The queue is called orders", "--private")
    (folder / "more.jsonl").write_text('{"domain": "code", "content": "Añade la cola"}\n', "utf-16")
    assert run_json("import", "more.jsonl")["new"] == 1
    assert [link["origin"] for link in exported("link") if link["state"] == "accepted"].count(
        "person"
    ) == 1
    assert {note["author"] for note in exported("note") if note["private"]} == {"ines"}
    assert "link" not in [job["stage"] for job in run_json("status")["jobs"]]


@sqlite_only
def test_errors_read_as_they_do_on_a_store(served, folder, monkeypatch):
    (folder / "bad.jsonl").write_text("{")
    assert "bad.jsonl, line 1" in refusal("import", "bad.jsonl")
    assert refusal("show", "ADR-9") == refusal("show", "ADR-9", *served)
    assert "not other" in refusal("status", "--project", "other")
    for command in (["reindex"], ["refine"], ["token", "list"]):
        assert "where the service runs" in refusal(*command)
    monkeypatch.setattr(calls, "MAX_BODY", 1_000)
    assert "at a time" in refusal("add", "code", "long " * 300)
    monkeypatch.setenv("FOURFOLD_TOKEN", "wrong")
    assert "refused the token: set FOURFOLD_TOKEN" in refusal("status")
    monkeypatch.delenv("FOURFOLD_TOKEN")
    assert "needs a token" in refusal("status")


@sqlite_only
def test_an_export_with_anothers_private_note_is_refused(served, folder):
    run("add", "code", "My own doubt", "--private", *served)
    (folder / "all.jsonl").write_text(run("export", *served))
    assert exported("note") == []
    assert "private notes" in refusal("import", "all.jsonl")


@sqlite_only
@pytest.mark.anyio
async def test_a_stdio_server_passes_an_agents_calls_on(served):
    async with connect(on_stdio()) as agent:
        id = await agent.add("code", "Carts expire after a day")
        assert await agent.find("code_search", query="carts") == [id]
        assert "no note" in await agent.refusal("cross_domain_get", ids=["ADR-9"])
    assert run_json("show", id, *served)["notes"][0]["id"] == id


def test_a_service_that_is_not_there_is_one_message():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        assert "cannot be reached" in refusal("status", "--store", url)


def test_init_writes_files_that_hold_no_secret_and_no_path(folder, monkeypatch):
    monkeypatch.setenv("FOURFOLD_TOKEN", "not-for-the-repository")
    url, clients = "https://memory.invalid", ("claude", "cursor", "vscode", "codex")
    run("init", "claude")
    changed = run_json("init", *clients, "--url", f"{url}/mcp/all")["changed"]
    texts = {name: (folder / name).read_text() for name in changed}
    assert tomllib.loads(texts.pop("fourfold.toml")) == {"store": url}
    for text in texts.values():
        assert f'"{url}/mcp/all"' in text
        assert "not-for" not in text and "command" not in text
    claude = json.loads(texts[".mcp.json"])["mcpServers"]["fourfold"]
    assert (claude["type"], claude["headers"]) == (
        "http",
        {"Authorization": "Bearer ${FOURFOLD_TOKEN}"},
    )
    assert [one["id"] for one in json.loads(texts[".vscode/mcp.json"])["inputs"]] == [
        "fourfold-token"
    ]
    assert not any(run_json("init", *clients, "--url", url)["changed"].values())
    assert "address alone" in refusal("init", "--url", "https://me:secret@memory.invalid")


def test_a_token_in_the_settings_file_is_refused(folder):
    (folder / "fourfold.toml").write_text('token = "x"\n')
    assert "FOURFOLD_TOKEN" in refusal("status")


@sqlite_only
def test_one_persons_branch_edits_or_old_checkout_change_nothing_for_the_team(served, repository):
    def decisions():
        notes = [note for note in exported("note") if note["kind"] == "decision"]
        return sorted((note["path"], note["status"], note["content"][-15:]) for note in notes)

    first, second = "docs/adr/0001-queue.md", "docs/adr/0002-log.md"
    old = repository.commit("Record the queue", {first: ADR})
    repository.commit("Record the log", {second: ADR.replace("1. Queue", "2. Log")})
    run("ingest")
    before = decisions()
    repository.git("switch", "-qc", "wip")
    repository.commit("Try a bus", {first: ADR.replace("a queue", "a bus")})
    repository.write({second: None})
    assert "read once merged" in run("ingest")
    repository.git("switch", "-qfc", "behind", old)
    assert "Pull or rebase" in run_json("ingest")["notices"][0]
    assert decisions() == before
    repository.git("switch", "-q", "main")
    repository.merge("wip", "Take the bus")
    run("ingest")
    assert "a bus" in decisions()[0][2]
