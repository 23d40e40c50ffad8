"""`fourfold backup`: copies the store to a file, or restores such a copy."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli.options import AsJson
from fourfold_services.format.wording import count

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def backup(
    project: "ProjectContext",
    file: Annotated[
        Path,
        Argument(metavar="FILE", help="The new file to write; with --restore, the backup to read."),
    ],
    restore: Annotated[
        bool,
        Option(
            "--restore",
            help="Copy the backup into the store instead. It refuses if one of the backup's "
            "projects already has notes there.",
        ),
    ] = False,
    only: Annotated[
        bool,
        Option(
            "--only",
            help="Copy only this project, without other projects, tokens or personal notes.",
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Copy the whole store to a file while it is in use, or restore such a copy.

    The backup is a SQLite store. It holds every project, everybody's private notes, your personal
    notes and the hashes of the tokens. The command needs the store itself, not a service's URL.
    """
    from fourfold import InputError
    from fourfold.admin import backups
    from fourfold_services.cli import terminal
    from fourfold_services.config.store_files import keep_out_of_git

    if project.service:
        raise InputError("backup needs the store itself: run it where the service runs, or export")
    if restore and not file.is_file():
        raise InputError(f"{file}: no such file")
    if not restore and not file.exists():
        keep_out_of_git(file)
    with project.open(create=restore) as memory:
        contents = (backups.restore if restore else backups.back_up)(memory, file, only=only)
    projects = {name: notes for name, notes in contents.items() if not name.startswith(" ")}
    tokens = len(projects) < len(contents)
    if as_json:
        terminal.show_json([{"file": str(file), "projects": projects, "tokens": tokens}])
        return
    summary = count(sum(projects.values()), "note")
    summary += f" of {count(len(projects), 'project')}" + ", and the tokens" * tokens
    destination = project.store_name if restore else file
    terminal.show(
        terminal.line(f"{'Restored' if restore else 'Copied'} {summary}, to {destination}.")
    )
