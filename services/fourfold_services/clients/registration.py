"""Where each client looks for a project's servers, and what it needs to start ours."""

import shutil
import sysconfig
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fourfold import InputError
from fourfold.model.vocabulary import DOMAIN_NAMES
from fourfold_services.clients.files import ConfigFile
from fourfold_services.settings import PREFIX, Settings


@dataclass(frozen=True)
class Client:
    file: str
    table: str
    signs: tuple[str, ...]
    """Files or folders which show that a repository is used with it."""
    next_step: str
    arguments: tuple[str, ...] = ()
    keys: Mapping[str, object] = field(default_factory=dict)
    """What a new entry holds beside its command."""
    remote: Mapping[str, object] = field(default_factory=dict)
    """What an entry for the team's service holds beside its URL. It names no secret."""


#: An editor may start a server in any folder. Claude Code names the project's in a variable.
_IN_WORKSPACE = ("--root", "${workspaceFolder}")
_TOKEN = f"{PREFIX}TOKEN"
#: VS Code asks for a secret once, and keeps it.
_PROMPT = {
    "id": "fourfold-token",
    "type": "promptString",
    "description": "Your Fourfold token",
    "password": True,
}


def _bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}


CLIENTS = {
    "claude": Client(
        ".mcp.json",
        "mcpServers",
        (".mcp.json", ".claude", "CLAUDE.md"),
        "start Claude Code here and approve the project's servers",
        keys={"type": "stdio"},
        remote={"type": "http", "headers": _bearer(f"${{{_TOKEN}}}")},
    ),
    "cursor": Client(
        ".cursor/mcp.json",
        "mcpServers",
        (".cursor", ".cursorrules"),
        "switch the server on in Cursor's MCP settings",
        _IN_WORKSPACE,
        {"type": "stdio"},
        {"headers": _bearer(f"${{env:{_TOKEN}}}")},
    ),
    "vscode": Client(
        ".vscode/mcp.json",
        "servers",
        (".vscode",),
        "run 'MCP: List Servers' in VS Code and start it",
        _IN_WORKSPACE,
        {"type": "stdio"},
        {"type": "http", "headers": _bearer(f"${{input:{_PROMPT['id']}}}")},
    ),
    "codex": Client(
        ".codex/config.toml",
        "mcp_servers",
        (".codex",),
        "start Codex here and trust the project",
        # Codex hands a server only the variables that its entry lists.
        keys={"env_vars": [PREFIX + name.upper() for name in Settings.model_fields]},
        remote={"bearer_token_env_var": _TOKEN},
    ),
}

_TOGETHER = {"fourfold": ["serve", "all"]}
#: The first keeps the cross-domain tools, so that the agent sees each of them once.
_APART = {
    f"fourfold-{domain}": ["serve", domain, *["--no-cross-domain"] * bool(place)]
    for place, domain in enumerate(DOMAIN_NAMES)
}


def in_use(root: Path) -> list[str]:
    return [name for name, c in CLIENTS.items() if any((root / sign).exists() for sign in c.signs)]


def installed_at(program: str) -> Path | None:
    """Its whole path: an editor's PATH is seldom the shell's."""
    found = shutil.which(program, path=sysconfig.get_path("scripts")) or shutil.which(program)
    return Path(found).absolute() if found else None


def _own_command() -> list[str]:
    if (found := installed_at("fourfold")) is None:
        raise InputError("cannot tell where fourfold is installed: name it with --command")
    return [str(found)]


def register(root: Path, client: Client, command: Sequence[str], *, apart: bool) -> ConfigFile:
    """The client's file with our entries, not yet saved.

    With no `command`, an entry whose program exists is left as its owner wrote it.
    """
    file = ConfigFile(root / client.file)
    wanted, unwanted = (_APART, _TOGETHER) if apart else (_TOGETHER, _APART)
    for name, arguments in wanted.items():
        entry = file.table(client.table, name)
        if entry and not command and starts(entry):
            continue
        if entry and "url" in entry:
            file.remove((client.table, name))
            entry = None
        program, *before = command or _own_command()
        launch = {"command": program, "args": [*before, *arguments, *client.arguments]}
        for key, value in (launch if entry else {**launch, **client.keys}).items():
            file.put((client.table, name, key), value)
    for name in unwanted:
        file.remove((client.table, name))
    return file


def register_service(root: Path, client: Client, url: str, *, apart: bool) -> ConfigFile:
    """The same, for a client that calls the team's service and so needs nothing installed."""
    file = ConfigFile(root / client.file)
    wanted, unwanted = (_APART, _TOGETHER) if apart else (_TOGETHER, _APART)
    for name, (_, domain, *_) in wanted.items():
        file.table(client.table, name)
        file.put((client.table, name), {**client.remote, "url": f"{url}/mcp/{domain}"})
    for name in unwanted:
        file.remove((client.table, name))
    if client is CLIENTS["vscode"]:
        inputs = (file.table() or {}).get("inputs", [])
        if not isinstance(inputs, list):
            raise InputError(f"{file.path}: inputs is not a list. Nothing was changed.")
        if not any(isinstance(one, dict) and one.get("id") == _PROMPT["id"] for one in inputs):
            file.put(("inputs",), [*inputs, _PROMPT])
    return file


def registered(root: Path, client: Client) -> list[dict[str, Any]]:
    """Our entries in the client's file."""
    file = ConfigFile(root / client.file)
    return [entry for name in (*_TOGETHER, *_APART) if (entry := file.table(client.table, name))]


def starts(entry: Mapping[str, object]) -> bool:
    program = str(entry.get("command", ""))
    return "url" in entry or "${" in program or shutil.which(program) is not None
