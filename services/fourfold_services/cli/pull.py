"""`fourfold pull`: fetches the changes of another service into the store."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli.ingest import finish_bulk_write
from fourfold_services.cli.options import AsJson

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def pull(
    project: "ProjectContext",
    name: Annotated[str, Argument(help="The name of an installed source.")],
    restart: Annotated[
        bool, Option("--restart", help="Fetch everything again, not only what has changed.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Fetch what has changed in another service since the last pull.

    It carries on from where it stopped if it was interrupted. Other packages add sources through
    the entry point group `fourfold.sources`.
    """
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import reply_view
    from fourfold_services.ingest import pulling
    from fourfold_services.sources.pull_registry import find_source

    find_source(name)  # A mistyped name must not leave a new store behind.
    with project.open(create=True) as memory:
        with terminal.progress() as progress:
            report = pulling.pull(memory, name, project.settings, progress, restart=restart)
        report.notices += finish_bulk_write(project, memory)
    if as_json:
        terminal.show_json([report.model_dump(mode="json")])
    else:
        terminal.show(*reply_view.ingest_report(report))
    terminal.notify(*report.notices)
