"""`fourfold pull`: fetches the changes of another service into the store."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli.ingest import finish_bulk_write
from fourfold_services.cli.options import AsJson

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def pull(
    project: "ProjectContext",
    name: Annotated[str, Argument(help="github, gitlab, jira, or an installed source.")],
    target: Annotated[
        str,
        Argument(
            help="A Jira project's key, or a repository as OWNER/NAME. The default is the remote.",
            show_default=False,
        ),
    ] = "",
    restart: Annotated[
        bool, Option("--restart", help="Fetch everything again, not only what has changed.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Read a tracker's issues, requests, reviews, releases and deployments.

    It reads only what has changed since the last pull, and carries on from there if it was
    interrupted. The token comes from GITHUB_TOKEN or `gh`, from GITLAB_TOKEN or `glab`, or from
    JIRA_API_TOKEN with JIRA_URL, and is never stored. Other packages add sources through the entry
    point group `fourfold.sources`.
    """
    from dataclasses import replace

    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import reply_view
    from fourfold_services.ingest import pulling

    with ExitStack() as stack:
        with terminal.progress() as progress:
            context = pulling.context_of(project, target)
            # This comes first, so that a mistyped name leaves no new store behind.
            source = pulling.create_source(
                name, replace(context, progress=progress, notify=terminal.notify)
            )
            memory = stack.enter_context(project.open(create=True))
            report = pulling.pull(memory, name, source, progress, restart=restart)
        report.notices += finish_bulk_write(project, memory)
    if as_json:
        terminal.show_json([report.model_dump(mode="json")])
    elif not (report.kinds or report.retired or report.skipped):
        terminal.show(terminal.line("Nothing has changed since the last pull."))
    else:
        terminal.show(*reply_view.ingest_report(report))
    terminal.notify(*report.notices)
