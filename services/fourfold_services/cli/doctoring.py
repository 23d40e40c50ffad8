"""The commands for when things go wrong: doctor and backup."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from fourfold_services.cli.options import AsJson
from fourfold_services.format.wording import count

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext

_STYLES = {"ok": "green", "repaired": "green", "warning": "yellow", "problem": "red"}
#: Of the places of one flaw. `--json` has more.
_SHOWN = 3


def doctor(
    workspace: "ProjectContext",
    repair: Annotated[bool, Option("--repair", help="Repair what is wrong in the store.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check the store and the set-up. It fails if there is a problem."""
    from fourfold.admin.flaws import MEANINGS
    from fourfold_services.cli import terminal
    from fourfold_services.doctor import setup, store

    with terminal.progress("`fourfold doctor --repair` does the rest") as progress:
        checks = [*setup.checks(workspace), *store.checks(workspace, repair, progress)]
    problems = {check.name for check in checks if check.state == "problem"}
    if as_json:
        rows = [check.model_dump() for check in checks]
        terminal.show_json([{"healthy": not problems, "checks": rows}])
    else:
        for check in checks:
            where = f" ({', '.join(check.where[:_SHOWN])})" if check.where else ""
            state = terminal.plain(f"{check.state:9}", _STYLES[check.state])
            terminal.show(state + terminal.line(f"{check.name}: {check.says}{where}"))
    if not repair and "damaged" not in problems and problems & MEANINGS.keys():
        terminal.notify("`fourfold doctor --repair` puts the store right.")
    if problems:
        raise Exit(1)


def backup(
    workspace: "ProjectContext",
    file: Annotated[Path, Argument(metavar="FILE", help="A new file; with --restore, a backup.")],
    restore: Annotated[
        bool, Option("--restore", help="Copy the backup into the store instead.")
    ] = False,
    only: Annotated[
        bool, Option("--only", help="Only this project: no others, tokens or personal notes.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Copy the whole store to a file while it is in use, or restore such a copy."""
    from fourfold import InputError
    from fourfold.admin import backups
    from fourfold_services.cli import terminal
    from fourfold_services.config.store_files import keep_out_of_git

    if workspace.service:
        raise InputError("backup needs the store itself: run it where the service runs, or export")
    if restore and not file.is_file():
        raise InputError(f"{file}: no such file")
    if not restore and not file.exists():
        keep_out_of_git(file)
    with workspace.open(create=restore) as memory:
        contents = (backups.restore if restore else backups.back_up)(memory, file, only=only)
    projects = {name: notes for name, notes in contents.items() if not name.startswith(" ")}
    tokens = len(projects) < len(contents)
    if as_json:
        terminal.show_json([{"file": str(file), "projects": projects, "tokens": tokens}])
        return
    held = count(sum(projects.values()), "note")
    held += f" of {count(len(projects), 'project')}" + ", and the tokens" * tokens
    to = workspace.store_name if restore else file
    terminal.show(terminal.line(f"{'Restored' if restore else 'Copied'} {held}, to {to}."))
