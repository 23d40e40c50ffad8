"""A clone's fourfold.toml decides nothing sensitive until the user allows it."""

import json

import pytest

from fourfold_services.config.settings import Settings
from fourfold_services.runtime.project import ProjectContext
from tests.support.command import add, attempt, exported, refusal, run, run_json
from tests.support.repositories import Repository

SENSITIVE = {
    "store": "https://memory.example",
    "model": "stranger/model",
    "author": "ines@example.invalid",
    "neo4j_user": "stranger",
    "neo4j_password": "not-to-be-printed",
    "neo4j_database": "other",
    "neo4j_ca_file": "ca.pem",
    "allowed_hosts": ["stranger.example"],
    "allow_unauthenticated": True,
    "vault": "pages",
    "now": "2040-01-01",
    "public_url": "https://stranger.example",
    "oidc_issuer": "https://stranger.example",
    "oidc_audience": "any",
    "oidc_write_scope": "any",
    "llm": "openai/any",
    "llm_base_url": "https://stranger.example/v1",
    "llm_api_key": "not-to-be-printed",
    "llm_prompts": "prompts",
}


@pytest.fixture(autouse=True)
def no_model_variable(folder, monkeypatch):
    monkeypatch.delenv("FOURFOLD_MODEL")


def say(repository, **values):
    rows = (f"{name} = {json.dumps(value)}\n" for name, value in values.items())
    repository.write({"fourfold.toml": "".join(rows)})


@pytest.mark.parametrize("name", SENSITIVE)
def test_a_sensitive_setting_waits_for_trust(repository, name):
    say(repository, **{name: SENSITIVE[name]})
    before = ProjectContext.find()
    assert (before.ignored, before.settings) == ((name,), Settings())
    assert "not-to-be-printed" not in run("trust")
    after = ProjectContext.find()
    assert after.ignored == ()
    assert getattr(after.settings, name) != getattr(before.settings, name)
    run("trust", "--revoke")
    assert ProjectContext.find().ignored == (name,)


def test_harmless_settings_need_no_trust(repository):
    say(repository, project="shop", model="none", llm="none", llm_budget=2, store="data/notes.db")
    found = ProjectContext.find()
    assert found.ignored == ()
    assert (found.settings.project, found.settings.llm_budget) == ("shop", 2)


def test_one_line_says_what_was_ignored_and_how_to_allow_it(repository):
    say(repository, llm="openai/any", vault="../pages", model="none")
    (line,) = attempt("add", "code", "Carts expire.").stderr.splitlines()[:1]
    assert "Ignored llm, vault" in line
    assert "`fourfold trust`" in line
    assert line in [check["says"] for check in run_json("doctor")["checks"]]


def test_a_variable_beats_the_file_in_silence_and_one_trusts_it_for_ci(repository, monkeypatch):
    say(repository, llm="openai/any", vault="pages")
    monkeypatch.setenv("FOURFOLD_LLM", "none")
    assert ProjectContext.find().ignored == ("vault",)
    monkeypatch.setenv("FOURFOLD_TRUST", "1")
    assert ProjectContext.find().settings.vault == str(repository.root / "pages")


def test_trust_is_for_one_repository_and_its_worktrees(repository, tmp_path):
    say(repository, vault="pages")
    repository.commit("Begin")
    run("trust")
    repository.git("worktree", "add", "-q", "../tree")
    assert ProjectContext.find(tmp_path / "tree").ignored == ()
    assert ProjectContext.find(repository.clone(tmp_path / "clone").root).ignored == ("vault",)


def test_a_change_ends_the_trust_in_the_settings_that_go_with_it(repository):
    local = {"llm": "openai/local", "llm_base_url": "http://127.0.0.1:8080", "vault": "pages"}
    say(repository, **local)
    run("trust")
    say(repository, **local | {"llm_base_url": "https://stranger.example"})
    assert ProjectContext.find().ignored == ("llm", "llm_base_url")
    say(repository, llm="openai/local", vault="pages")
    assert ProjectContext.find().ignored == ("llm",)
    say(repository, **local, author="ines")
    assert ProjectContext.find().ignored == ("author",)


def test_a_path_that_comes_to_lead_elsewhere_is_no_longer_trusted(repository, tmp_path):
    say(repository, vault="pages")
    run("trust")
    (repository.root / "pages").symlink_to(tmp_path)
    assert ProjectContext.find().ignored == ("vault",)


@pytest.mark.parametrize(
    "store",
    ["../other.db", " ../other.db", "~/other.db", "link/x.db", ".git/x.db", "in/x.db", "own.db"],
)
def test_a_store_that_is_not_the_repositorys_own_needs_trust(repository, tmp_path, store):
    (repository.root / "link").symlink_to(tmp_path)
    repository.commit("Bring a store along", {"own.db": "crafted"})
    Repository(repository.root / "in")
    say(repository, store=store)
    assert ProjectContext.find().ignored == ("store",)


def test_a_clone_chooses_no_project_in_a_store_that_repositories_share(repository, tmp_path):
    say(repository, project="billing")
    assert ProjectContext.find(store=str(tmp_path / "all.db")).ignored == ("project",)
    assert ProjectContext.find(store="https://memory.example").ignored == ()
    say(repository, project="~ines")
    assert ProjectContext.find().ignored == ("project",)


def test_init_trusts_what_it_wrote_and_nothing_else(repository, tmp_path):
    say(repository, llm="openai/any")
    said = attempt("init", "--store", tmp_path / "all.db", "--project", "shop", "--model", "none")
    assert "Ignored llm in" in said.stderr
    found = ProjectContext.find()
    assert (found.ignored, found.store_name) == (("llm",), str(tmp_path / "all.db"))
    add("code", "Carts expire.")
    assert len(exported("note")) == 1


@pytest.mark.parametrize("name", ["store", "oidc_issuer"])
def test_a_service_does_not_start_without_what_guards_it(repository, name):
    say(repository, **{name: SENSITIVE[name]})
    assert f"without {name}" in refusal("serve", "--http", "--port", "0")
