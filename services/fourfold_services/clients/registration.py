"""Where each client looks for a project's servers, and what it needs to start ours."""

import re
import shutil
import sysconfig
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fourfold import InputError
from fourfold.model.vocabulary import DOMAIN_NAMES
from fourfold_services.clients import variables
from fourfold_services.clients.files import ConfigFile
from fourfold_services.config.settings import PREFIX

Entry = dict[str, Any]

_LOCAL_KEYS = ("type", "command", "args", "cwd", "env", "envFile", "env_vars")
_REMOTE_KEYS = (
    "type",
    "url",
    "headers",
    "http_headers",
    "env_http_headers",
    "bearer_token_env_var",
)


@dataclass(frozen=True)
class AgentClient:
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
    lists_variables: bool = False
    """It hands a server only the variables that the entry's `env_vars` names."""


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
    "claude": AgentClient(
        ".mcp.json",
        "mcpServers",
        (".mcp.json", ".claude", "CLAUDE.md"),
        "start Claude Code here and approve the project's servers",
        keys={"type": "stdio"},
        remote={"type": "http", "headers": _bearer(f"${{{_TOKEN}}}")},
    ),
    "cursor": AgentClient(
        ".cursor/mcp.json",
        "mcpServers",
        (".cursor", ".cursorrules"),
        "switch the server on in Cursor's MCP settings",
        _IN_WORKSPACE,
        {"type": "stdio"},
        {"headers": _bearer(f"${{env:{_TOKEN}}}")},
    ),
    "vscode": AgentClient(
        ".vscode/mcp.json",
        "servers",
        (".vscode",),
        "run 'MCP: List Servers' in VS Code and start it",
        _IN_WORKSPACE,
        {"type": "stdio"},
        {"type": "http", "headers": _bearer(f"${{input:{_PROMPT['id']}}}")},
    ),
    "codex": AgentClient(
        ".codex/config.toml",
        "mcp_servers",
        (".codex",),
        "start Codex here and trust the project",
        lists_variables=True,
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


def register(
    root: Path, client: AgentClient, command: Sequence[str], *, apart: bool, llm: str | None = None
) -> ConfigFile:
    """The client's file with our entries, not yet saved.

    With no `command`, an entry whose program exists is left as its owner wrote it.
    """
    file = ConfigFile(root / client.file)
    for name, arguments, entry in _entries(file, client, apart):
        if "url" in entry and command:
            entry = _without(entry, _REMOTE_KEYS)
        if command or not (entry and starts(entry)):
            program, *before = command or _own_command()
            flags = _split(entry)[1] or client.arguments
            launch = {"command": program, "args": [*before, *arguments, *flags]}
            entry = entry | launch if "command" in entry else {**launch, **client.keys, **entry}
        if client.lists_variables and "url" not in entry:
            listed = _list(file, entry, "env_vars")
            entry["env_vars"] = listed + [v for v in variables.needed(llm) if v not in listed]
        _put(file, (client.table, name), entry)
    return file


def register_service(root: Path, client: AgentClient, url: str, *, apart: bool) -> ConfigFile:
    """The same, for a client that calls the team's service and so needs nothing installed."""
    file = ConfigFile(root / client.file)
    for name, (_, domain, *_), entry in _entries(file, client, apart):
        if dropped := [key for key in ("env", "envFile") if entry.get(key)]:
            file.notices.append(
                f"{file.path}: {dropped[0]} is for a local server, and was removed."
            )
        # Headers may hold a secret that is for the old address alone.
        same = str(entry.get("url", "")).startswith(f"{url}/")
        kept = entry if same else _without(entry, _LOCAL_KEYS + _REMOTE_KEYS)
        _put(file, (client.table, name), {**client.remote, **kept, "url": f"{url}/mcp/{domain}"})
    if client is CLIENTS["vscode"]:
        inputs = _list(file, file.table() or {}, "inputs")
        if not any(isinstance(one, dict) and one.get("id") == _PROMPT["id"] for one in inputs):
            file.put(("inputs",), [*inputs, _PROMPT])
    return file


def registered(root: Path, client: AgentClient) -> list[Entry]:
    """Our entries in the client's file."""
    file = ConfigFile(root / client.file)
    return [entry for name in (*_TOGETHER, *_APART) if (entry := file.table(client.table, name))]


def starts(entry: Mapping[str, object]) -> bool:
    program = str(entry.get("command", ""))
    return "url" in entry or "${" in program or shutil.which(program) is not None


def _entries(
    file: ConfigFile, client: AgentClient, apart: bool
) -> list[tuple[str, list[str], Entry]]:
    """The name, arguments and present entry of each server that is wanted.

    The entries of the other layout are removed, and new ones inherit what they held.
    """
    wanted, unwanted = (_APART, _TOGETHER) if apart else (_TOGETHER, _APART)
    old = [entry for name in unwanted if (entry := file.table(client.table, name))]
    entries = []
    for name, arguments in wanted.items():
        own = file.table(client.table, name)
        inherited = [_serving(entry, arguments) for entry in old]
        if differing := _differing([*inherited, *([own] if own and old else [])]):
            raise InputError(
                f"{file.path}: Fourfold's entries differ in {differing}, so one cannot stand for "
                "them. Nothing was changed; make them agree and try again."
            )
        merged = {key: value for entry in (*inherited, own or {}) for key, value in entry.items()}
        entries.append((name, arguments, merged))
    for name in unwanted:
        file.remove((client.table, name))
    return entries


def _serving(entry: Entry, arguments: list[str]) -> Entry:
    """The same entry, for another domain."""
    if "url" in entry:
        return entry | {"url": re.sub(r"(?<=/mcp/)\w+", arguments[1], str(entry["url"]))}
    launcher, flags = _split(entry)
    return entry | {"args": [*launcher, *arguments, *flags]}


def _split(entry: Entry) -> tuple[list[str], list[str]]:
    """An entry's arguments before `serve`, and the flags that its owner gave after it."""
    words = [str(word) for word in entry["args"]] if isinstance(entry.get("args"), list) else []
    if "serve" not in words:
        return words, []
    place = words.index("serve")
    after = words[place + 1 :]
    named = after[:1] and after[0] in (*DOMAIN_NAMES, "all")
    return words[:place], [word for word in after[bool(named) :] if word != "--no-cross-domain"]


def _differing(entries: Sequence[Entry]) -> str | None:
    pairs = [pair for entry in entries for pair in entry.items()]
    last = dict(pairs)
    return next((key for key, value in pairs if last[key] != value), None)


def _without(entry: Entry, keys: Sequence[str]) -> Entry:
    return {key: value for key, value in entry.items() if key not in keys}


def _list(file: ConfigFile, entry: Entry, key: str) -> list[Any]:
    if not isinstance(found := entry.get(key, []), list):
        raise InputError(f"{file.path}: {key} is not a list. Nothing was changed.")
    return found


def _put(file: ConfigFile, path: tuple[str, str], entry: Entry) -> None:
    """Key by key, so that comments within the entry stay."""
    for key in (file.table(*path) or {}).keys() - entry.keys():
        file.remove((*path, key))
    for key, value in entry.items():
        file.put((*path, key), value)
