"""Registers Fourfold's MCP servers in each client's project configuration."""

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
    """Files or folders that show that a repository is used with this client."""
    next_step: str
    arguments: tuple[str, ...] = ()
    keys: Mapping[str, object] = field(default_factory=dict)
    """The keys of a new entry, besides its command."""
    remote: Mapping[str, object] = field(default_factory=dict)
    """The keys of an entry for the team service, besides its URL. They contain no secret."""
    lists_variables: bool = False
    """Whether the client passes a server only the variables that the entry's `env_vars` names."""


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


def _bearer_header(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}


CLIENTS = {
    "claude": AgentClient(
        ".mcp.json",
        "mcpServers",
        (".mcp.json", ".claude", "CLAUDE.md"),
        "start Claude Code here and approve the project's servers",
        keys={"type": "stdio"},
        remote={"type": "http", "headers": _bearer_header(f"${{{_TOKEN}}}")},
    ),
    "cursor": AgentClient(
        ".cursor/mcp.json",
        "mcpServers",
        (".cursor", ".cursorrules"),
        "switch the server on in Cursor's MCP settings",
        _IN_WORKSPACE,
        {"type": "stdio"},
        {"headers": _bearer_header(f"${{env:{_TOKEN}}}")},
    ),
    "vscode": AgentClient(
        ".vscode/mcp.json",
        "servers",
        (".vscode",),
        "run 'MCP: List Servers' in VS Code and start it",
        _IN_WORKSPACE,
        {"type": "stdio"},
        {"type": "http", "headers": _bearer_header(f"${{input:{_PROMPT['id']}}}")},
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

_SINGLE_SERVER = {"fourfold": ["serve", "all"]}
#: One server for each domain. Only the first has the cross-domain tools, so that the agent sees
#: each of them once.
_SERVER_PER_DOMAIN = {
    f"fourfold-{domain}": ["serve", domain, *["--no-cross-domain"] * bool(index)]
    for index, domain in enumerate(DOMAIN_NAMES)
}


def clients_in_use(root: Path) -> list[str]:
    return [name for name, c in CLIENTS.items() if any((root / sign).exists() for sign in c.signs)]


def installed_at(program: str) -> Path | None:
    """Return a program's absolute path, since an editor's PATH is seldom the shell's."""
    found = shutil.which(program, path=sysconfig.get_path("scripts")) or shutil.which(program)
    return Path(found).absolute() if found else None


def _own_command() -> list[str]:
    if (found := installed_at("fourfold")) is None:
        raise InputError("cannot tell where fourfold is installed: name it with --command")
    return [str(found)]


def register(
    root: Path, client: AgentClient, command: Sequence[str], *, apart: bool, llm: str | None = None
) -> ConfigFile:
    """Return the client's file with entries for local servers, not yet saved.

    Without a `command`, an existing entry whose program exists is left as it is.
    """
    file = ConfigFile(root / client.file)
    for name, arguments, entry in _entries(file, client, apart):
        if "url" in entry and command:
            entry = _without(entry, _REMOTE_KEYS)
        if command or not (entry and can_start(entry)):
            program, *before = command or _own_command()
            flags = _split_arguments(entry)[1] or client.arguments
            launch = {"command": program, "args": [*before, *arguments, *flags]}
            entry = entry | launch if "command" in entry else {**launch, **client.keys, **entry}
        if client.lists_variables and "url" not in entry:
            listed = _list_at(file, entry, "env_vars")
            entry["env_vars"] = listed + [
                v for v in variables.needed_variables(llm) if v not in listed
            ]
        _put_entry(file, (client.table, name), entry)
    return file


def register_service(root: Path, client: AgentClient, url: str, *, apart: bool) -> ConfigFile:
    """Like `register`, for a client that calls the team service and so needs nothing installed."""
    file = ConfigFile(root / client.file)
    for name, (_, domain, *_), entry in _entries(file, client, apart):
        if dropped := [key for key in ("env", "envFile") if entry.get(key)]:
            file.notices.append(
                f"{file.path}: {dropped[0]} is for a local server, and was removed."
            )
        # If the URL changes, drop the headers, which may hold a secret meant for the old one.
        same = str(entry.get("url", "")).startswith(f"{url}/")
        kept = entry if same else _without(entry, _LOCAL_KEYS + _REMOTE_KEYS)
        _put_entry(
            file, (client.table, name), {**client.remote, **kept, "url": f"{url}/mcp/{domain}"}
        )
    if client is CLIENTS["vscode"]:
        inputs = _list_at(file, file.table() or {}, "inputs")
        if not any(isinstance(one, dict) and one.get("id") == _PROMPT["id"] for one in inputs):
            file.put(("inputs",), [*inputs, _PROMPT])
    return file


def registered_entries(root: Path, client: AgentClient) -> list[Entry]:
    """Return Fourfold's entries in the client's file."""
    file = ConfigFile(root / client.file)
    return [
        entry
        for name in (*_SINGLE_SERVER, *_SERVER_PER_DOMAIN)
        if (entry := file.table(client.table, name))
    ]


def can_start(entry: Mapping[str, object]) -> bool:
    program = str(entry.get("command", ""))
    return "url" in entry or "${" in program or shutil.which(program) is not None


def _entries(
    file: ConfigFile, client: AgentClient, apart: bool
) -> list[tuple[str, list[str], Entry]]:
    """Return the name, arguments and existing entry of each server to register.

    When switching between one server and four, the old entries are removed, and the new ones
    inherit their settings.
    """
    wanted, unwanted = (
        (_SERVER_PER_DOMAIN, _SINGLE_SERVER) if apart else (_SINGLE_SERVER, _SERVER_PER_DOMAIN)
    )
    old = [entry for name in unwanted if (entry := file.table(client.table, name))]
    entries = []
    for name, arguments in wanted.items():
        own = file.table(client.table, name)
        inherited = [_for_domain(entry, arguments) for entry in old]
        if differing := _first_differing_key([*inherited, *([own] if own and old else [])]):
            raise InputError(
                f"{file.path}: Fourfold's entries differ in {differing}, so they cannot be "
                "merged. Nothing was changed; make them agree and try again."
            )
        merged = {key: value for entry in (*inherited, own or {}) for key, value in entry.items()}
        entries.append((name, arguments, merged))
    for name in unwanted:
        file.remove((client.table, name))
    return entries


def _for_domain(entry: Entry, arguments: list[str]) -> Entry:
    """Return a copy of an entry that serves another domain."""
    if "url" in entry:
        return entry | {"url": re.sub(r"(?<=/mcp/)\w+", arguments[1], str(entry["url"]))}
    launcher, flags = _split_arguments(entry)
    return entry | {"args": [*launcher, *arguments, *flags]}


def _split_arguments(entry: Entry) -> tuple[list[str], list[str]]:
    """Return an entry's arguments before `serve`, and the flags that the user added after it."""
    words = [str(word) for word in entry["args"]] if isinstance(entry.get("args"), list) else []
    if "serve" not in words:
        return words, []
    index = words.index("serve")
    after = words[index + 1 :]
    named = after[:1] and after[0] in (*DOMAIN_NAMES, "all")
    return words[:index], [word for word in after[bool(named) :] if word != "--no-cross-domain"]


def _first_differing_key(entries: Sequence[Entry]) -> str | None:
    pairs = [pair for entry in entries for pair in entry.items()]
    last = dict(pairs)
    return next((key for key, value in pairs if last[key] != value), None)


def _without(entry: Entry, keys: Sequence[str]) -> Entry:
    return {key: value for key, value in entry.items() if key not in keys}


def _list_at(file: ConfigFile, entry: Entry, key: str) -> list[Any]:
    if not isinstance(found := entry.get(key, []), list):
        raise InputError(f"{file.path}: {key} is not a list. Nothing was changed.")
    return found


def _put_entry(file: ConfigFile, path: tuple[str, str], entry: Entry) -> None:
    """Write an entry key by key, so that the comments within it are kept."""
    for key in (file.table(*path) or {}).keys() - entry.keys():
        file.remove((*path, key))
    for key, value in entry.items():
        file.put((*path, key), value)
