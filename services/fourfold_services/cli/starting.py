"""The commands for a first day: init and demo."""

import os
import re
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli.options import AsJson, one_of

if TYPE_CHECKING:
    from fourfold_services.clients.files import ConfigFile, EditedFile
    from fourfold_services.runtime.project import ProjectContext

_CLEANED = (
    "Git ignores the store, so `git clean -x` would delete it. The default store, and one outside "
    "the checkout, are safe from that."
)


def init(
    workspace: "ProjectContext",
    client: Annotated[
        list[str] | None,
        Argument(help="claude, cursor, vscode or codex. By default those in use here, or claude."),
    ] = None,
    separate: Annotated[
        bool, Option("--separate", help="Register a server for each domain, not one for all.")
    ] = False,
    command: Annotated[
        str | None, Option(help="How the client runs fourfold. By default, this one's path.")
    ] = None,
    url: Annotated[
        str | None, Option(help="The team's service. The files can then be committed.")
    ] = None,
    hooks: Annotated[
        bool, Option("--hooks", help="Also install hooks for Claude Code and git, and AGENTS.md.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Set a repository up, and register the servers with your agent."""
    from fourfold_services.cli import terminal
    from fourfold_services.clients.hook_install import Installation, install
    from fourfold_services.clients.registration import CLIENTS, in_use, register, register_service
    from fourfold_services.config.hook_files import HookFiles

    named = [one_of(CLIENTS, "CLIENT", name) for name in dict.fromkeys(client or ())]
    clients = [CLIENTS[name] for name in named or in_use(workspace.root) or ["claude"]]
    workspace = _on_service(workspace, url) if url else workspace
    llm = workspace.settings.llm
    files: list[EditedFile] = [
        register_service(workspace.root, one, workspace.store_name, apart=separate)
        if url and not command
        else register(workspace.root, one, _words(command), apart=separate, llm=llm)
        for one in clients
    ]
    for_claude = not named or "claude" in named
    hooked = install(workspace, _words(command), claude=for_claude) if hooks else Installation()
    files += [*hooked.files, *_settings_file(workspace)]
    _refuse_cloned_links(workspace, [file.path for file in files])
    if not workspace.service:
        workspace.open(create=True).close()
    if hooks:
        HookFiles(str(workspace.root)).prepare()
    changed = {_shown(file.path, workspace.root): file.save() for file in files}
    if workspace.flags:
        workspace.settings_file.allow(workspace.flags)
    notices = [*_doubts(workspace, command), *hooked.notices]
    notices += dict.fromkeys(notice for file in files for notice in file.notices)
    notices += filter(None, [workspace.trust_notice])
    if as_json:
        terminal.show_json(
            [{"store": workspace.store_name, "changed": changed, "notices": notices}]
        )
    else:
        rows = [f"{'Wrote' if new else 'Already set up:'} {name}" for name, new in changed.items()]
        rows += [f"The store is {workspace.store_name}", "", "Next:"]
        rows += ["  commit these files, and put your own token in FOURFOLD_TOKEN"] * bool(url)
        rows += ["  run `fourfold ingest`"]
        terminal.show(*map(terminal.plain, rows + [f"  {one.next_step}" for one in clients]))
    terminal.notify(*notices)


def demo(workspace: "ProjectContext", as_json: AsJson = False) -> None:
    """Play a short story through the four servers, in a throw-away store."""
    import anyio

    from fourfold_services.cli import demo_view, terminal
    from fourfold_services.demo.playing import PlayedStep, play

    def tell(step: PlayedStep) -> None:
        if as_json:
            terminal.show_json([step.model_dump(exclude={"notes"})])
        else:
            terminal.show(*demo_view.step(step))

    terminal.notify(*anyio.run(play, workspace.settings.model, tell))


def _on_service(workspace: "ProjectContext", url: str) -> "ProjectContext":
    from fourfold import InputError
    from fourfold_services.config import settings

    url = re.sub(r"/mcp/\w+$", "", url.strip().rstrip("/"))
    if not settings.is_service(url) or url != settings.without_credentials(url):
        raise InputError("--url: give the service's address alone, as https://memory.example.com")
    if "store" in workspace.flags:
        raise InputError("give --url or --store, not both")
    return workspace.find(workspace.root, **workspace.flags, store=url)


def _refuse_cloned_links(workspace: "ProjectContext", paths: list[Path]) -> None:
    """A link that came with the clone must not choose a file outside it for `init` to write."""
    from fourfold import InputError
    from fourfold_services.config.store_files import is_tracked

    root = workspace.root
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


def _shown(path: Path, root: Path) -> str:
    """Git's hooks can lie outside the checkout."""
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _words(command: str | None) -> list[str]:
    from fourfold import InputError

    try:
        return shlex.split(command or "", posix=os.name == "posix")
    except ValueError as error:
        raise InputError(f"--command: {error}") from None


def _settings_file(workspace: "ProjectContext") -> list["ConfigFile"]:
    """The flags go into `fourfold.toml`, where later commands and the servers both find them."""
    from fourfold import InputError
    from fourfold_services.clients.files import ConfigFile
    from fourfold_services.config import settings

    if not workspace.flags:
        return []
    file = ConfigFile(workspace.settings_file.path)
    for name, flag in workspace.flags.items():
        value = str(flag)
        if value != settings.without_credentials(value):
            raise InputError(
                f"--store: {settings.FILE_NAME} is meant to be committed, so leave the user and "
                "password out of the URL, and set FOURFOLD_NEO4J_USER and FOURFOLD_NEO4J_PASSWORD"
            )
        place = settings.expanded(value)
        if (name == "store" and not settings.is_url(value)) or (name == "model" and place.is_dir()):
            in_root = file.path.parent == workspace.root  # Not in a worktree that has no file.
            value = workspace.from_root(str(place.absolute())) if in_root else str(place.absolute())
        file.put([name], value)
    return [file]


def _doubts(workspace: "ProjectContext", command: str | None) -> list[str]:
    doubts = [
        f"{variable} is set in this shell, and a client may start the server without it: "
        f"pass --{name} to init, which keeps it in fourfold.toml."
        for name in ("store", "project", "model")
        if os.environ.get(variable := f"FOURFOLD_{name.upper()}") and name not in workspace.flags
    ]
    if "store" in workspace.flags and workspace.root in Path(workspace.store_name).parents:
        doubts += [_CLEANED] * bool(workspace.checkout)
    if not (command or workspace.service) and any(
        part.startswith("archive-v") for part in Path(sys.prefix).parts
    ):
        doubts.append(
            "This fourfold runs from uv's cache, which can be cleared: install it with "
            "`uv tool install`, or say how to run it with --command."
        )
    return doubts
