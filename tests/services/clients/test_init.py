import json
import os
import tomllib

import pytest
from mcp import StdioServerParameters

from fourfold_services.clients import jsonc
from fourfold_services.clients.registration import CLIENTS
from tests.services.mcp.agent import connect
from tests.support.command import add, attempt, refusal, run, run_json

VS_CODE = """\
// Ours
{
\t"inputs": [{"id": "key"}], /* a "}" */
\t"servers": {
\t\t"docs": {"url": "https://docs.invalid//mcp",} // Keep
\t},
}
"""
CODEX = """\
# Ours
model = "large"  # Keep

[mcp_servers.docs]
command = "docs"

[tools]
search = true
"""


def servers(folder, name):
    client = CLIENTS[name]
    text = (folder / client.file).read_text("utf-8-sig")
    return (tomllib.loads if name == "codex" else jsonc.read)(text)[client.table]


@pytest.mark.slow
@pytest.mark.anyio
@pytest.mark.parametrize("name", CLIENTS)
async def test_the_registered_command_starts_and_finds_the_store(folder, tmp_path, name):
    run("init", name)
    note = add("code", "Carts expire.")
    entry = servers(folder, name)["fourfold"]
    # As each client starts it, and with nothing of this installation on the PATH.
    named = {"CLAUDE_PROJECT_DIR": str(folder)} if name == "claude" else {}
    server = StdioServerParameters(
        command=entry["command"],
        args=[word.replace("${workspaceFolder}", str(folder)) for word in entry["args"]],
        env={"PATH": os.defpath, "FOURFOLD_MODEL": "none", **named},
        cwd=folder if name == "codex" else tmp_path,
    )
    async with connect(server) as agent:
        assert await agent.find("code_search", query="carts") == [note]


def test_it_registers_with_the_clients_in_use_else_with_claude_code(repository, folder):
    (folder / ".cursor").mkdir()
    assert run_json("init")["changed"] == {".cursor/mcp.json": True}
    (folder / ".cursor").rename(folder / "gone")
    assert run_json("init")["changed"] == {".mcp.json": True}
    assert json.loads((folder / ".mcp.json").read_text())["mcpServers"]["fourfold"]["args"]
    assert ".fourfold" not in repository.git("status", "--porcelain")


@pytest.mark.parametrize(("name", "text"), [("vscode", VS_CODE), ("codex", CODEX)])
def test_what_else_is_in_the_file_is_kept_and_a_repeat_changes_nothing(repository, name, text):
    file = repository.root / CLIENTS[name].file
    repository.write({CLIENTS[name].file: text})
    file.chmod(0o600)
    run("init", name)
    once = file.read_text()
    characters = iter(once)
    assert all(character in characters for character in text), "something was taken out"
    assert set(servers(repository.root, name)) == {"docs", "fourfold"}
    assert run("init", name).startswith("Already set up")
    assert (file.read_text(), file.stat().st_mode & 0o777) == (once, 0o600)


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_the_four_servers_replace_the_one_and_offer_each_tool_once(folder, name):
    run("init", name)
    run("init", name, "--separate")
    entries = servers(folder, name)
    assert len(entries) == 4
    assert sum("--no-cross-domain" not in entry["args"] for entry in entries.values()) == 1
    run("init", name)
    assert list(servers(folder, name)) == ["fourfold"]


def test_an_entry_keeps_its_own_keys_and_a_command_that_works(repository, folder):
    entry = {"command": "git", "args": ["x"], "env": {"A": "b"}}
    repository.write({".mcp.json": json.dumps({"mcpServers": {"fourfold": entry}})})
    run("init")
    assert servers(folder, "claude")["fourfold"] == entry
    run("init", "--command", "'/gone/my uv' run fourfold")
    launch = {"command": "/gone/my uv", "args": ["run", "fourfold", "serve", "all"]}
    assert servers(folder, "claude")["fourfold"] == entry | launch
    run("init")
    assert servers(folder, "claude")["fourfold"]["args"] == ["serve", "all"]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("vscode", '{\n"servers": {', "line 2"),
        ("vscode", '{"servers": []}', "servers is not a table"),
        ("cursor", "[]", "not a table"),
        ("codex", "\n[mcp_servers\n", "line 2"),
    ],
)
def test_a_file_that_cannot_be_understood_stops_everything(repository, folder, name, text, said):
    repository.write({CLIENTS[name].file: text})
    message = refusal("init", "claude", name)
    assert CLIENTS[name].file in message
    assert said in message
    assert (folder / CLIENTS[name].file).read_text() == text
    assert not (folder / ".mcp.json").exists()


def test_a_link_a_byte_order_mark_and_line_endings_survive(folder):
    (folder / "real.json").write_bytes(b'\xef\xbb\xbf{\r\n  "a": 1\r\n}\r\n')
    (folder / ".mcp.json").symlink_to("real.json")
    run("init")
    written = (folder / "real.json").read_bytes()
    assert written.startswith(b"\xef\xbb\xbf")
    assert written.count(b"\n") == written.count(b"\r\n") > 3


def test_an_inline_table_of_servers_is_extended(repository, folder):
    repository.write({".codex/config.toml": 'mcp_servers = { docs = { command = "docs" } }\n'})
    run("init")
    assert set(servers(folder, "codex")) == {"docs", "fourfold"}


def test_flags_are_kept_for_the_servers_and_variables_are_warned_of(folder):
    done = attempt("init", "--project", "tills", "--store", "data/notes.db")
    assert tomllib.loads((folder / "fourfold.toml").read_text()) == {
        "project": "tills",
        "store": "data/notes.db",
    }
    assert "FOURFOLD_MODEL is set in this shell" in done.stderr
