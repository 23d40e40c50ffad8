from types import SimpleNamespace

import pytest
from starlette.testclient import TestClient

from fourfold import Draft
from fourfold.admin.hosting import Host
from fourfold.model.access import Access
from fourfold_services.lines.answering import why
from fourfold_services.mcp.server import SERVER_NAMES
from fourfold_services.runtime.memory_provider import MemoryProvider
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.server.app import build_app
from tests.services.mcp.agent import connect, in_process
from tests.support.command import add, refusal, run, run_json

pytestmark = pytest.mark.slow

POOL = "def connect(url):\n{}    return Pool(url, timeout={})\n"
COMMENT = "    # A prime, so that clients do not all retry at once.\n"
WHY = "The proxy drops a quicker client, because it checks once a minute (ADR-1)."


@pytest.fixture
def pool(repository):
    repository.git("remote", "add", "origin", "https://github.com/acme/shop.git")
    first = repository.commit("Connect", {"src/pool.py": POOL.format("", 30)})
    fix = repository.commit(f"Wait longer\n\n{WHY}", {"src/pool.py": POOL.format("", 67)})
    repository.commit("Explain", {"src/pool.py": POOL.format(COMMENT, 67)})
    add("architecture", "All traffic goes through one proxy.", "--ref", "ADR-1")
    run("ingest")
    return SimpleNamespace(repository=repository, first=first, fix=fix)


def refs(answer):
    return [note["ref"] for note in answer["notes"]]


def test_a_line_has_its_comment_its_commits_and_their_decisions(pool, monkeypatch):
    answer = run_json("why", "src/pool.py:3")
    comment, fix, *_ = answer["notes"]
    assert refs(answer) == [None, pool.fix, pool.first, "ADR-1"]
    assert (comment["passage"][:7], comment["lines"]) == ("A prime", [2, 2])
    assert (fix["passage"], fix["url"]) == (WHY, f"https://github.com/acme/shop/commit/{pool.fix}")
    assert any("timeout=30" in link["reason"] for link in answer["links"])
    assert refs(run_json("why", "src/pool.py:3", "--domain", "architecture")) == ["ADR-1"]

    absolute = f"{pool.repository.root}/src/pool.py:3"
    for question in (
        "src/pool.py:1-9",
        "pool.py::connect",
        "`connect`",
        f"Why is {absolute} here?",
    ):
        assert pool.fix in refs(run_json("why", question)), question
    monkeypatch.chdir("src")
    assert "checks once a minute" in " ".join(run("why", "pool.py:3").split())


def test_a_place_that_does_not_exist_is_named(pool, tmp_path):
    assert "has no line 9: it has 3" in refusal("why", "src/pool.py:9")
    assert "declares no close" in refusal("why", "src/pool.py:close")
    assert "not in the checkout" in run_json("why", "src/gone.py:1")["notices"][0]
    (tmp_path / "outside.py").write_text("# Hidden, because it is elsewhere.\nx = 1\n")
    (pool.repository.root / "link.py").symlink_to(tmp_path / "outside.py")
    for question in ("link.py:2", "../outside.py:2"):
        assert "Hidden" not in run("why", question)


def test_it_works_before_a_commit_and_before_an_ingest(pool):
    text = POOL.format(COMMENT, 71)
    later = pool.repository.commit("Use the next prime, since 67 is taken", {"src/pool.py": text})
    new = "# Because of the token ghp_" + "a1B2" * 9 + ".\nx = 1\n"
    pool.repository.write({"src/pool.py": "import os\n\n" + text, "new.py": new})
    answer = run_json("why", "src/pool.py:5")
    assert {later, pool.fix} <= set(refs(answer)) and "not ingested" in answer["notices"][0]
    pool.repository.git("mv", "src/pool.py", "src/pools.py")
    assert later in refs(run_json("why", "src/pools.py:5"))
    answer = run_json("why", "new.py:2")
    assert "not committed" in answer["notices"][0]
    assert [note["passage"][:7] for note in answer["notes"]] == ["Because"]
    assert "a1B2" not in str(answer)


def test_a_line_and_its_setting_lead_to_an_incident_that_names_it(repository):
    repository.commit("Set the quota", {"values.yaml": "hub:\n  repo_quota: 100\n"})
    run("ingest")
    flags = "--kind", "incident", "--ref", "INC-1", "--attribute", "settings=repo_quota"
    add("infrastructure", "One user filled the cluster.", *flags)
    assert "INC-1" in refs(run_json("why", "values.yaml:2"))


def test_the_request_that_merged_a_commit_comes_before_those_that_it_mentions(repository):
    sha = repository.commit(
        "Wait longer\n\nBuilds on #1, #2 and #3.", {"a.py": "wait = 67\n\n\nx = 1\n"}
    )
    run("ingest")
    with ProjectContext.find().open() as memory:
        for number in range(1, 5):
            merged = [sha] * (number == 4)
            draft = Draft(
                domain="code",
                kind="pull_request",
                ref=f"#{number}",
                content=f"Request {number}.",
                citations=[{"target": target} for target in merged],
                attributes={"commits": merged},
            )
            memory.add(draft)
    assert refs(run_json("why", "a.py:1"))[:2] == [sha, "#4"]
    assert len(run_json("why", "a.py:1")["notes"]) == 5
    assert "a.py:2 has no code" in run_json("why", "a.py:2")["notices"][0]


def test_a_shallow_or_partial_clone_says_what_is_missing(pool, tmp_path):
    pool.repository.git("config", "uploadpack.allowFilter", "true")
    store = pool.repository.root / ".git/fourfold/memory.db"
    for name, option in (("shallow", "--depth=1"), ("partial", "--filter=blob:none")):
        there = "--root", pool.repository.clone(tmp_path / name, option).root, "--store", store
        answer = run_json("why", "src/pool.py:3", *there)
        assert refs(answer) == [None] and name in answer["notices"][0]


def test_an_earlier_date_has_no_later_commit_or_comment(pool):
    assert refs(run_json("why", "src/pool.py:3", "--as-of", "2024-01-01")) == [pool.first]


def test_git_does_not_bring_back_what_is_purged_or_hidden(pool):
    project = ProjectContext.find()
    with project.open() as memory:
        host = Host(memory)
        grant, _ = host.create("ines", Access(domains=("architecture",)), None)
        assert why(project, host.for_token(grant, project.repo), "src/pool.py:3").notes == ()
        pool.repository.rename("src/pool.py", "src/pools.py")
        memory.purge([pool.fix, "src/pool.py"], apply=True)
        assert [note.ref for note in why(project, memory, "src/pools.py:3").notes] == [pool.first]


@pytest.mark.anyio
async def test_the_tool_reads_the_checkout_and_a_service_says_that_it_cannot(pool):
    async with connect(in_process()) as agent:
        assert pool.fix in refs(await agent.call("cross_domain_traverse", question="src/pool.py:3"))
    app = build_app(MemoryProvider(ProjectContext.find()), SERVER_NAMES)
    with TestClient(app, "http://127.0.0.1") as http:
        answer = http.get("/api/why", params={"q": "src/pool.py:3"}).json()
    assert "read from a checkout" in answer["notices"][0] and answer["notes"]


def test_a_name_that_only_a_value_has_leads_to_its_line(repository):
    repository.commit("Configure", {"app.yaml": "port: 80\n"})
    fix = repository.commit(
        f"Wait\n\n{WHY}", {"app.yaml": 'port: 80\nargs: "--Dialer.idle_cap=67"\n'}
    )
    run("ingest")
    answer = run_json("why", "Why is idle_cap 67?")
    assert fix in refs(answer)
    assert answer["notices"][0].startswith("No note mentions idle_cap, but app.yaml:2 does.")
    assert run_json("why", "Why is busy_cap 67?")["notes"] == []


def test_of_two_declarations_the_one_with_a_comment_is_explained(repository):
    files = {
        "a.yaml": "idleCap: 67\n",
        "b.yaml": "# The proxy checks once a minute.\nidleCap: 67\n",
    }
    repository.commit("Configure", files)
    run("ingest")
    assert run_json("why", "Why does idleCap exist?")["notes"][0]["path"] == "b.yaml"


def test_an_address_has_the_committed_lines(pool):
    pool.repository.write({"src/pool.py": "import os\n\n\n" + POOL.format(COMMENT, 67)})
    comment = run_json("why", "src/pool.py:6")["notes"][0]
    assert comment["lines"] == [5, 5] and comment["url"].endswith("/src/pool.py#L2-L2")
