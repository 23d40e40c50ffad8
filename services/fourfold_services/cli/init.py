"""`fourfold init`: creates the store and registers the MCP server with coding agents."""

import os
import re
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli.choices import one_of
from fourfold_services.cli.options import AsJson

if TYPE_CHECKING:
    from fourfold_services.clients.files import ConfigFile, EditedFile
    from fourfold_services.runtime.project import ProjectContext

_GIT_CLEAN_WARNING = (
    "Git ignores the store, so `git clean -x` would delete it. The default store, and one outside "
    "the checkout, are safe from that."
)


def _client_names() -> list[str]:
    from fourfold_services.clients.registration import CLIENTS

    return list(CLIENTS)


def init(
    project: "ProjectContext",
    client: Annotated[
        list[str] | None,
        Argument(
            help="claude, cursor, vscode or codex. The default is those whose files are in the "
            "repository, or else claude.",
            autocompletion=_client_names,
        ),
    ] = None,
    separate: Annotated[
        bool,
        Option(
            "--separate",
            help="Register four servers, one for each domain, in place of one. Only the "
            "first has the cross_domain tools.",
        ),
    ] = False,
    command: Annotated[
        str | None,
        Option(
            metavar="TEXT",
            help="How the client runs Fourfold. The default is this installation's absolute "
            "path. For a file that a team commits, use `--command fourfold`.",
        ),
    ] = None,
    url: Annotated[
        str | None,
        Option(
            "--url",
            metavar="URL",
            help="Use the team service at this address. The files can then be committed.",
        ),
    ] = None,
    hooks: Annotated[
        bool,
        Option(
            "--hooks",
            help="Also install hooks for the client and git, and a section in AGENTS.md.",
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Create the store, and register the MCP server with your coding agent.

    It writes .mcp.json for claude, .cursor/mcp.json, .vscode/mcp.json or .codex/config.toml, and
    keeps their other entries and comments. An existing Fourfold entry whose program exists is kept
    too, unless you pass --command. If a file cannot be parsed, nothing is written.

    --store, --project and --model are saved to fourfold.toml and trusted, so that the servers use
    them too.
    """
    from fourfold_services.cli import terminal
    from fourfold_services.clients.hook_formats import HOOK_FORMATS
    from fourfold_services.clients.hook_install import Installation, install
    from fourfold_services.clients.registration import (
        CLIENTS,
        clients_in_use,
        register,
        register_service,
    )
    from fourfold_services.config.hook_files import HookFiles

    named = [one_of(CLIENTS, "CLIENT", name) for name in dict.fromkeys(client or ())]
    names = named or clients_in_use(project.root) or ["claude"]
    clients = [CLIENTS[name] for name in names]
    project = _with_service_as_store(project, url) if url else project
    llm = project.settings.llm
    files: list[EditedFile] = [
        register_service(project.root, one, project.store_name, apart=separate)
        if url and not command
        else register(project.root, one, _split_command(command), apart=separate, llm=llm)
        for one in clients
    ]
    with_hooks = (named or [*dict.fromkeys(["claude", *names])]) * hooks
    hooked = install(project, _split_command(command), with_hooks) if hooks else Installation()
    files += [*hooked.files, *_save_flags(project)]
    _refuse_cloned_links(project, [file.path for file in files])
    if not project.service:
        project.open(create=True).close()
    if hooks:
        HookFiles(str(project.root)).prepare()
    changed = {_display_path(file.path, project.root): file.save() for file in files}
    if project.flags:
        project.settings_file.allow(project.flags)
    notices = [*_setup_warnings(project, command), *hooked.notices]
    notices += dict.fromkeys(notice for file in files for notice in file.notices)
    notices += filter(None, [project.trust_notice])
    if as_json:
        terminal.show_json([{"store": project.store_name, "changed": changed, "notices": notices}])
    else:
        rows = [f"{'Wrote' if new else 'Already set up:'} {name}" for name, new in changed.items()]
        rows += [f"The store is {project.store_name}", "", "Next:"]
        rows += ["  commit these files, and put your own token in FOURFOLD_TOKEN"] * bool(url)
        rows += ["  run `fourfold ingest`"]
        steps = [one.next_step for one in clients] + [HOOK_FORMATS[n].next_step for n in with_hooks]
        terminal.show(*map(terminal.plain, rows + [f"  {step}" for step in steps if step]))
    terminal.notify(*notices)


def _with_service_as_store(project: "ProjectContext", url: str) -> "ProjectContext":
    from fourfold import InputError
    from fourfold_services.config import settings

    url = re.sub(r"/mcp/\w+$", "", url.strip().rstrip("/"))
    if not settings.is_service(url) or url != settings.without_credentials(url):
        raise InputError("--url: give the service's address alone, as https://memory.example.com")
    if "store" in project.flags:
        raise InputError("give --url or --store, not both")
    return project.find(project.root, **project.flags, store=url)


def _refuse_cloned_links(project: "ProjectContext", paths: list[Path]) -> None:
    """Refuse to write through a committed symbolic link that leads out of the checkout."""
    from fourfold import InputError
    from fourfold_services.config.store_files import is_tracked

    root = project.root
    for path in paths:
        target = path.resolve()
        if root not in path.parents or (root in target.parents and ".git" not in target.parts):
            continue
        links = [p for p in (path, *path.parents) if root in p.parents and p.is_symlink()]
        if cloned := [link for link in links if is_tracked(root, link)]:
            raise InputError(
                f"{cloned[0]} is a link that came with the repository, and leads to {target}. "
                "Nothing was changed; replace it with a file or folder and try again."
            )


def _display_path(path: Path, root: Path) -> str:
    """The path from the root, or the whole path if it lies outside, as git's hooks can."""
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _split_command(command: str | None) -> list[str]:
    from fourfold import InputError

    try:
        return shlex.split(command or "", posix=os.name == "posix")
    except ValueError as error:
        raise InputError(f"--command: {error}") from None


def _save_flags(project: "ProjectContext") -> list["ConfigFile"]:
    """`fourfold.toml` with the shared flags put in, so that later commands and servers use them.

    The file is not written yet. The list is empty if no such flag was given.
    """
    from fourfold import InputError
    from fourfold_services.clients.files import ConfigFile
    from fourfold_services.config import settings

    if not project.flags:
        return []
    file = ConfigFile(project.settings_file.path)
    for name, flag in project.flags.items():
        value = str(flag)
        if value != settings.without_credentials(value):
            raise InputError(
                f"--store: {settings.FILE_NAME} is meant to be committed, so leave the user and "
                "password out of the URL, and set FOURFOLD_NEO4J_USER and FOURFOLD_NEO4J_PASSWORD"
            )
        location = settings.expand_user(value)
        if (name == "store" and not settings.is_url(value)) or (
            name == "model" and location.is_dir()
        ):
            in_root = file.path.parent == project.root  # Not in a worktree that has no file.
            value = (
                project.relative_path(str(location.absolute()))
                if in_root
                else str(location.absolute())
            )
        file.put([name], value)
    return [file]


def _setup_warnings(project: "ProjectContext", command: str | None) -> list[str]:
    warnings = [
        f"{variable} is set in this shell, and a client may start the server without it: "
        f"pass --{name} to init, which keeps it in fourfold.toml."
        for name in ("store", "project", "model")
        if os.environ.get(variable := f"FOURFOLD_{name.upper()}") and name not in project.flags
    ]
    if "store" in project.flags and project.root in Path(project.store_name).parents:
        warnings += [_GIT_CLEAN_WARNING] * bool(project.checkout)
    if not (command or project.service) and any(
        part.startswith("archive-v") for part in Path(sys.prefix).parts
    ):
        warnings.append(
            "This fourfold runs from uv's cache, which can be cleared: install it with "
            "`uv tool install`, or say how to run it with --command."
        )
    return warnings
