"""`fourfold purge`: erases notes permanently."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, confirm

from fourfold_services.cli.options import NOTE, AsJson, DryRun, repo_relative
from fourfold_services.cli.tend import update_vault
from fourfold_services.format.wording import count

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def purge(
    project: "ProjectContext",
    notes: Annotated[list[str], Argument(help=f"The notes to erase. {NOTE}")],
    dry_run: DryRun = False,
    yes: Annotated[
        bool, Option("--yes", help="Do not ask first. This is required without a terminal.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Erase notes permanently, with every quote of them. There is no undo.

    Only each note's id and the time are kept, so that no ingest, import or sync brings it back.
    The report ends with the places that a purge cannot reach, such as git history and backups.
    """
    from fourfold import InputError, NotFoundError
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import retention_view
    from fourfold_services.hooks import cache

    names = [repo_relative(project, name) for name in notes]
    with project.open() as memory:
        if not (yes or dry_run):
            to_erase = memory.purge(names, apply=False).erased
            if not sys.stdin.isatty():
                raise InputError(
                    f"this would erase {count(len(to_erase), 'note')} for good, and there is no "
                    "terminal to ask on: pass --yes, or --dry-run to see what would go"
                )
            with suppress(NotFoundError):  # An id that is not here has no title to show.
                terminal.notify(*(f"{note.id} {note.name}" for note in memory.get(names)))
            confirm(f"Erase {count(len(to_erase), 'note')} for good?", abort=True, err=True)
        report = memory.purge(names, apply=not dry_run)
        # A purge cannot be undone, so report it before any later step can fail.
        if as_json:
            terminal.show_json([report.model_dump(mode="json")])
        else:
            terminal.show(*retention_view.purge(report))
        if report.applied and report.erased:
            cache.clear(project.root)
            update_vault(memory, project)
            memory.catch_up(wait=False)
