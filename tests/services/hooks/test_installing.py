import json
import subprocess
from functools import reduce
from importlib.metadata import version
from operator import getitem
from pathlib import Path

import pytest

from fourfold_services.clients.hook_formats import HOOK_FORMATS
from tests.services.hooks.claude import HOOK, Session, call, ingested
from tests.support.command import exported, refusal, run, run_json
from tests.support.repositories import Repository

pytestmark = pytest.mark.usefixtures("workers")

THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./guard.sh"}]}


def installed(folder):
    return json.loads((folder / ".claude/settings.json").read_text())["hooks"]


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def test_installing_keeps_what_is_there_and_can_be_repeated(repository, folder):
    settings = {"model": "large", "hooks": {"PreToolUse": [THEIRS], "Stop": [THEIRS]}}
    repository.write({".claude/settings.json": json.dumps(settings), "AGENTS.md": "Ours.\r\n"})
    assert all(run_json("init", "--hooks")["changed"].values())
    hooks = installed(folder)
    assert hooks["Stop"][:1] == [THEIRS] == hooks["PreToolUse"][:1]
    assert len(hooks) == 8
    assert {groups[-1]["hooks"][0]["command"] for groups in hooks.values()} == {f"{HOOK} || true"}
    agents = (folder / "AGENTS.md").read_bytes()
    assert agents.startswith(b"Ours.\r\n\r\n<!-- fourfold:begin -->\r\n")
    assert not any(run_json("init", "--hooks")["changed"].values())

    (folder / "AGENTS.md").write_bytes(agents.replace(b"Project", b"Old") + b"After.")
    run("init", "--hooks")
    assert (folder / "AGENTS.md").read_bytes() == agents + b"After."


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".claude/settings.json", '{"hooks": {"PreCompact": {}}}', "hooks.PreCompact is not"),
        (".claude/settings.json", '{"hooks": ', "settings.json: Expecting"),
        ("AGENTS.md", "<!-- fourfold:begin -->\nOurs.", "do not enclose one block"),
        ("AGENTS.md", b"\xff", "not UTF-8"),
    ],
)
def test_a_file_that_is_not_understood_stops_it_all(repository, folder, name, content, cause):
    repository.write({name: content})
    assert cause in refusal("init", "--hooks")
    assert not (folder / ".mcp.json").exists()
    assert not (folder / ".git/hooks/post-commit").exists()


@pytest.mark.parametrize(
    ("command", "hook"),
    [
        ("uv run fourfold", "uv run fourfold-hook"),
        ("uvx fourfold", "uvx --from fourfold fourfold-hook"),
        ("'/my tools/fourfold'", "'/my tools/fourfold-hook'"),
        ("docker run -i fourfold", HOOK),
    ],
)
def test_hooks_are_run_as_fourfold_is(folder, command, hook):
    run("init", "--hooks")
    run("init", "--hooks", "--command", command)
    (group,) = installed(folder)["PreToolUse"]
    assert group["hooks"][0]["command"] == f"{hook} || true"


def test_a_hook_whose_program_is_gone_blocks_nothing_and_is_mended(folder):
    run("init", "--hooks", "--command", str(folder / "gone/fourfold"))
    command = installed(folder)["UserPromptSubmit"][0]["hooks"][0]["command"]
    event = json.dumps(Session(folder).event("UserPromptSubmit")).encode()
    assert subprocess.run(command, shell=True, input=event, capture_output=True).returncode == 0
    run("init", "--hooks")
    assert installed(folder)["UserPromptSubmit"][0]["hooks"][0]["command"].startswith(HOOK)


@pytest.mark.parametrize(
    ("client", "file", "path"),
    [
        ("codex", ".codex/hooks.json", ("PreToolUse", 0, "hooks", 0)),
        ("cursor", ".cursor/hooks.json", ("preToolUse", 0)),
        ("vscode", ".github/hooks/fourfold.json", ("PreToolUse", 0)),
    ],
)
def test_each_client_gets_hooks_in_its_own_format(repository, folder, client, file, path):
    assert run_json("init", client, "--hooks")["changed"][file]
    written = json.loads((folder / file).read_text())
    assert reduce(getitem, path, written["hooks"])["command"] == f"{HOOK} {client} || true"
    assert written.get("version") == (1 if client == "cursor" else None)
    assert not (folder / ".claude").exists()
    assert not any(run_json("init", client, "--hooks")["changed"].values())


def test_the_hooks_of_an_earlier_release_are_brought_up_to_date(repository, folder):
    ours = {"type": "command", "command": f"{HOOK} || true"}
    old = {
        "PreToolUse": [{"matcher": "Edit|MultiEdit|Write|NotebookEdit", "hooks": [ours]}],
        "PostToolUse": [{"matcher": "Read", "hooks": [ours | {"async": True}]}],
    }
    repository.write({".claude/settings.json": json.dumps({"hooks": old})})
    run("init", "--hooks")
    assert installed(folder)["PostToolUse"] == [{"matcher": "Read", "hooks": [ours]}]
    assert installed(folder)["PreToolUse"][0]["matcher"].endswith("|Bash")


@pytest.mark.parametrize(
    ("name", "text", "gets_block"),
    [
        ("CLAUDE.md", "Ours.\n", True),
        (".claude/CLAUDE.md", "", True),
        ("CLAUDE.md", "@AGENTS.md", False),
    ],
)
def test_a_claude_md_does_not_hide_the_instructions(repository, folder, name, text, gets_block):
    repository.write({name: text})
    run("init", "--hooks")
    assert ("cross_domain_context" in (folder / name).read_text()) == gets_block
    assert (folder / name).read_text().startswith(text)


def test_the_plugin_and_the_registry_entry_follow_the_package():
    def read(name):
        return json.loads((Path(__file__).parents[3] / name).read_text())

    form, command = HOOK_FORMATS["claude"], "fourfold-hook --where-used || true"
    assert read("plugin/hooks/hooks.json")["hooks"] == {
        event: [form.entry(event, command)] for event in form.events
    }
    for name in ("plugin/.claude-plugin/plugin.json", "server.json"):
        assert read(name)["version"] == version("fourfold")


@pytest.mark.slow
def test_commits_are_ingested_and_the_old_hook_still_runs(repository, folder):
    repository.git("config", "core.hooksPath", "tools/hooks")
    script(folder / "tools/hooks/post-commit", "#!/bin/sh -e\necho ran >> ../log\nexit 0\n")
    run("init", "--hooks")
    shas = {repository.commit(f"Add part {n}", {f"part{n}.py": f"N = {n}\n"}) for n in range(3)}
    ingested(folder)
    notes = exported("note")
    assert {note["ref"] for note in notes if note["kind"] == "commit"} == shas
    assert not [note for note in notes if note["kind"] == "convention"]
    assert (folder.parent / "log").read_text() == "ran\n" * 3


def test_a_worktree_shares_the_hook_of_its_checkout(repository, folder):
    repository.commit("Begin")
    repository.git("worktree", "add", "-qb", "topic", str(tree := folder.parent / "tree"))
    run("init", "--hooks", "--root", tree)
    assert (folder / ".git/hooks/post-commit").read_text().startswith("#!/bin/sh\n# fourfold:")
    assert (tree / ".claude/settings.json").exists()


def test_a_repository_that_only_shares_the_hooks_folder_is_left_alone(folder):
    call(Repository(folder).root, b"", "post-commit")
    assert [path.name for path in folder.iterdir()] == [".git"]


@pytest.mark.parametrize(("text", "mode"), [("#!/usr/bin/env python3\n", 0o755), ("true\n", 0o644)])
def test_a_hook_that_cannot_take_a_line_is_left_as_it_is(repository, folder, text, mode):
    (hook := script(folder / ".git/hooks/post-commit", text)).chmod(mode)
    (notice,) = [n for n in run_json("init", "--hooks")["notices"] if "post-commit" in n]
    assert "was left as it is" in notice
    assert hook.read_text() == text
