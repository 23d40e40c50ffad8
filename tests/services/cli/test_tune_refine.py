import json
import time
from contextlib import closing

import pytest

from fourfold.linking.judges.tuning import VERDICT
from fourfold.stores.opening import open_store
from fourfold.stores.records import Change
from fourfold_services.mcp.server import build_server
from fourfold_services.runtime import memory_provider
from fourfold_services.runtime.project import ProjectContext
from tests.library.linking.llm.clinic import CHOICE, NEED
from tests.library.linking.llm.provider import Provider, refuses
from tests.services.mcp.agent import connect
from tests.support.command import add, attempt, refusal, run, run_json


@pytest.fixture
def provider(monkeypatch):
    with closing(Provider()) as provider:
        monkeypatch.setenv("FOURFOLD_LLM", "openai/gpt-4o-mini")
        monkeypatch.setenv("FOURFOLD_LLM_BASE_URL", provider.url)
        provider.describes(NEED, keywords=["appointment"])
        yield provider


@pytest.fixture
def drafts(folder):
    file = folder / "drafts.jsonl"
    file.write_text("\n".join(d.model_dump_json(exclude_defaults=True) for d in (NEED, CHOICE)))
    return file


@pytest.mark.slow
def test_a_bulk_run_says_its_cost_first_and_status_shows_what_it_took(provider, drafts):
    said = attempt("import", drafts).stderr
    assert said.index("2 notes for openai/gpt-4o-mini: about 3 calls") < said.index("asking the")
    assert "3 calls, 3,000 tokens in and 300 out, $0.00" in run("status")
    assert run_json("search", "appointment")["notes"]


@pytest.mark.slow
def test_ingest_survives_a_fault_which_status_shows_and_refine_makes_good(provider, repository):
    (repository.root / "README.md").write_text("# Clinic\n\nWe remind patients of their visits.\n")
    repository.commit("Remind patients of their visits")
    provider.script.append(refuses(401, "Unknown key"))
    assert any("Unknown key" in notice for notice in run_json("ingest")["notices"])
    assert "1 refused" in run("status")
    assert run_json("refine")["notices"] == []
    assert "refine" not in [job["stage"] for job in run_json("status")["jobs"]]


def test_add_and_a_dry_run_call_no_model(provider):
    add("requirements", NEED.content)
    assert "1 note for openai/gpt-4o-mini: about 1 call" in run("refine", "--dry-run")
    assert provider.requests == []
    assert "1 call, 1,000 tokens in" in run("refine")


def test_older_notes_are_refined_on_request(provider, drafts, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("FOURFOLD_LLM", "none")
        run("import", drafts)
        assert "no LLM is set" in refusal("refine")
    assert run_json("refine")["llm"]["calls"] == 0
    assert run_json("refine", "--all")["llm"]["calls"] == 3


def test_the_file_sets_the_budget_and_the_prompts(provider, drafts, folder):
    (folder / "ours/requirements").mkdir(parents=True)
    (folder / "ours/requirements/note.md").write_text("Use the clinic's terms.")
    (folder / "fourfold.toml").write_text('llm_token_budget = 1500\nllm_prompts = "ours"')
    run("trust")
    assert "budget" in run_json("import", drafts)["notices"][-1]
    assert [r["messages"][0]["content"][:23] for r in provider.requests] == [
        "Use the clinic's terms."
    ]


def test_a_cloned_file_cannot_name_another_machine(folder):
    (folder / "fourfold.toml").write_text('llm_base_url = "https://llm.invalid/v1"')
    assert "Ignored llm_base_url" in refusal("status")


@pytest.mark.anyio
async def test_a_server_replies_first_and_refines_afterwards(provider, monkeypatch):
    monkeypatch.setattr(memory_provider, "FIRST_ROUND_SECONDS", 0.01)
    monkeypatch.setattr(memory_provider, "REFINING_SECONDS", 0.02)
    replied = []

    def once_replied(_):
        while not replied and not provider.closing.wait(0.01):
            continue

    provider.script.append(once_replied)
    held = memory_provider.MemoryProvider(ProjectContext.find())
    with held.running():
        async with connect(build_server(held, "all")) as agent:
            replied.append(await agent.add("requirements", NEED.content))
        deadline = time.monotonic() + 120  # The first call imports litellm.
        while not held.memory().revisions() and time.monotonic() < deadline:
            time.sleep(0.05)
        assert "appointment" in held.memory().get(replied)[0].keywords


def test_tune_shows_its_gain_and_can_be_undone():
    add("code", "Carts expire.")
    assert "needs 20 verdicts" in run("tune")
    assert "no tuning to undo" in refusal("tune", "--undo")
    # What thirty reviews leave behind: the local judge's confidence, and whether it was right.
    verdicts = {f"{VERDICT}{n}": json.dumps([(0.72, 0.9)[n % 2], n % 2 > 0]) for n in range(30)}
    with closing(open_store(run_json("status")["store"], None)) as store:
        store.commit("default", Change(state=verdicts))

    trial = run_json("tune", "--dry-run")
    assert (trial["right_before"], trial["right_after"], trial["applied"]) == (15, 30, False)
    said = " ".join(run("tune").split())
    assert "gets 15 right" in said
    assert f"moved from {trial['threshold_before']} to 0.75" in said
    assert "no gain" in run("tune")
    assert run_json("tune", "--undo")["threshold"] == trial["threshold_before"]
    assert "not both" in refusal("tune", "--undo", "--dry-run")
