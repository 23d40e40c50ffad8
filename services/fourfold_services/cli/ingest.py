"""`fourfold ingest`: reads repositories, folders and files into the store."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from fourfold_services.cli.options import AsJson
from fourfold_services.cli.refine import refine_after_bulk_write

if TYPE_CHECKING:
    from fourfold.memory import MemoryAPI
    from fourfold_services.config.sources import SourceSettings
    from fourfold_services.ingest import IngestReport
    from fourfold_services.runtime.project import ProjectContext


def ingest(
    project: "ProjectContext",
    path: Annotated[
        list[Path] | None,
        Argument(help="Repositories, folders or files. The default is this repository."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Read a repository's commits, tags, documents, code, tickets and configuration.

    It reads only what has changed since the last run, and carries on from there if it was
    interrupted. It never changes the repository. The report shows the first five things that could
    not be read or had to be guessed; --json lists them all as `doubts`.
    """
    from fourfold import InputError
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import reply_view, status_view
    from fourfold_services.format.gaps import empty_domains

    if not path and not project.checkout:
        raise InputError(f"{project.root} is not in a git repository: name what to ingest")
    check_paths_exist(path or ())
    with project.open(create=True) as memory:
        report = ingest_with_progress(memory, path or [project.root], project.settings)
        notices = [*report.notices, *finish_bulk_write(project, memory)]
        report = report.model_copy(update={"notices": notices})
        empty = empty_domains(memory.status().notes, project.repo)
    if as_json:
        terminal.show_json([report.model_dump(mode="json") | {"empty_domains": empty}])
    else:
        terminal.show(*reply_view.ingest_report(report), *status_view.gaps(empty))
    terminal.notify(*report.notices)


def ingest_with_progress(
    memory: "MemoryAPI", paths: Sequence[Path], settings: "SourceSettings"
) -> "IngestReport":
    from fourfold_services.cli import terminal
    from fourfold_services.ingest import ingest

    with terminal.progress() as progress:
        return ingest(memory, paths, progress, settings)


def finish_bulk_write(project: "ProjectContext", memory: "MemoryAPI") -> list[str]:
    """Mark outdated notes, tidy the vault and run the LLM judge. Returns notices for the user."""
    from fourfold_services import vault
    from fourfold_services.ageing import mark_outdated

    return [
        *mark_outdated(memory, project),
        *vault.remove_withdrawn(memory, project),
        *refine_after_bulk_write(project, memory),
    ]


def check_paths_exist(paths: Sequence[Path]) -> None:
    """Refuse a missing path. Call it before opening the store, so that a typo creates none."""
    from fourfold import InputError

    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
