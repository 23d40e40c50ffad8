"""`fourfold import`: restores an export, or adds many notes from a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from fourfold_services.cli.ingest import check_paths_exist, finish_bulk_write
from fourfold_services.cli.options import AsJson
from fourfold_services.format.wording import count, tally

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def import_(
    project: "ProjectContext",
    file: Annotated[
        Path,
        Argument(
            help="A JSON Lines file: an export, one draft a line, or the file of the MCP "
            "reference memory server."
        ),
    ],
    as_json: AsJson = False,
) -> None:
    """Restore an export, or add many notes at once.

    If any line is bad, nothing is stored. The notes are linked before the command exits.
    """
    from fourfold_services.cli import terminal
    from fourfold_services.ingest import importers

    check_paths_exist([file])
    with project.open(create=True) as memory:
        with terminal.progress() as progress:
            outcomes = importers.load(memory, file, project.author).model_dump(exclude={"ids"})
            notices = memory.catch_up(progress)
        notices += finish_bulk_write(project, memory)
    if as_json:
        terminal.show_json([outcomes | {"notices": notices}])
    else:
        notes = count(sum(outcomes.values()), "note")
        terminal.show(f"{notes}: {tally(outcomes)}")
    terminal.notify(*notices)
