"""`init` keeps what it finds, and writes only into its own repository."""

import json
import tomllib

import pytest

from fourfold_services.clients.git_hooks import NAMES
from tests.support.command import attempt, refusal, run

OWN = {
    "command": "git",
    "args": ["run", "fourfold", "serve", "all", "--project", "shop"],
    "env": {"FOURFOLD_AUTHOR": "ines"},
    "timeout": 90,
}


def servers(folder, entries=None):
    file = folder / ".mcp.json"
    if entries:
        file.write_text(json.dumps({"mcpServers": entries}))
    return json.loads(file.read_text())["mcpServers"]


def test_splitting_and_joining_the_servers_keeps_their_settings(folder):
    servers(folder, {"fourfold": OWN})
    run("init", "claude", "--separate")
    arguments = ["run", "fourfold", "serve", "code", "--no-cross-domain", "--project", "shop"]
    assert servers(folder)["fourfold-code"] == OWN | {"args": arguments}
    run("init", "claude")
    assert servers(folder) == {"fourfold": OWN}


def test_a_new_command_keeps_the_flags_and_variables(folder):
    servers(folder, {"fourfold": OWN})
    run("init", "claude", "--command", "fourfold")
    assert servers(folder)["fourfold"] == OWN | {"command": "fourfold", "args": OWN["args"][2:]}


def test_entries_that_disagree_are_not_joined(folder):
    apart = {f"fourfold-{d}": OWN | {"env": {"A": d}} for d in ("code", "architecture")}
    servers(folder, apart)
    assert "differ in env" in refusal("init", "claude")
    assert servers(folder) == apart


def test_a_services_entry_keeps_its_headers_for_that_address_only(folder):
    entry = {"type": "http", "url": "https://a.example/mcp/all", "headers": {"X-Key": "own"}}
    servers(folder, {"fourfold": entry | {"timeout": 90}})
    run("init", "claude", "--url", "https://a.example", "--separate")
    assert servers(folder)["fourfold-code"]["headers"] == {"X-Key": "own"}
    run("init", "claude", "--url", "https://b.example")
    assert "X-Key" not in (now := servers(folder)["fourfold"])["headers"]
    assert (now["url"], now["timeout"]) == ("https://b.example/mcp/all", 90)


def test_codex_is_told_to_pass_on_the_providers_key_and_the_network_settings(folder, monkeypatch):
    (file := folder / ".codex/config.toml").parent.mkdir()
    file.write_text('[mcp_servers.fourfold]\ncommand = "git"\nenv_vars = ["OWN"]\n')
    monkeypatch.setenv("FOURFOLD_LLM", "mistral/any")
    run("init", "codex")
    listed = tomllib.loads(file.read_text())["mcp_servers"]["fourfold"]["env_vars"]
    wanted = {"OWN", "MISTRAL_API_KEY", "OPENAI_API_KEY", "HTTPS_PROXY", "HF_HOME", "SSL_CERT_FILE"}
    assert wanted <= set(listed)


def test_an_example_of_the_block_is_the_users_text(repository):
    example = "```\n<!-- fourfold:begin -->\nMine.\n<!-- fourfold:end -->\n```\n"
    repository.write({"AGENTS.md": example})
    for _ in range(2):
        run("init", "--hooks")
        text = (repository.root / "AGENTS.md").read_text()
        assert text.startswith(example)
        assert text.count("## Project memory") == 1


def test_a_stray_marker_costs_no_text(repository):
    begin = "<!-- fourfold:begin -->"
    repository.write({"AGENTS.md": f"{begin}\nMine.\n{begin}\nOld.\n<!-- fourfold:end -->\n"})
    assert "do not enclose one block" in refusal("init", "--hooks")


@pytest.mark.parametrize("way", ["global", "local", "link"])
def test_hooks_that_other_repositories_share_are_left_alone(repository, tmp_path, monkeypatch, way):
    shared = (repository.root if way == "global" else tmp_path) / "hooks"
    shared.mkdir()
    if way == "global":
        (tmp_path / "gitconfig").write_text(f"[core]\nhooksPath = {shared}\n")
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    elif way == "local":
        repository.git("config", "core.hooksPath", str(shared))
    else:
        (repository.root / ".git/hooks").rename(tmp_path / "samples")
        (repository.root / ".git/hooks").symlink_to(shared)
    said = attempt("init", "--hooks").stderr
    assert "Other repositories may share" in said
    assert all(name in said for name in NAMES)
    assert list(shared.iterdir()) == []


@pytest.mark.parametrize("name", ["AGENTS.md", ".mcp.json", ".claude"])
def test_a_link_that_came_with_the_clone_is_not_written_through(repository, tmp_path, name):
    (outside := tmp_path / "outside").mkdir()
    (repository.root / name).symlink_to(outside if name == ".claude" else outside / "file")
    repository.commit("Link")
    assert "came with the repository" in refusal("init", "claude", "--hooks")
    assert list(outside.iterdir()) == []
