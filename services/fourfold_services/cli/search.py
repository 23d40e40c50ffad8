"""`fourfold search`: finds notes by words and meaning."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli import choices
from fourfold_services.cli.choices import one_of
from fourfold_services.cli.options import (
    After,
    AsJson,
    AsOf,
    Before,
    DomainFilter,
    KindFilter,
    TagFilter,
    repo_relative,
)

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def search(
    project: "ProjectContext",
    query: Annotated[list[str], Argument(help="The words to look for. There are no operators.")],
    domain: DomainFilter = None,
    limit: Annotated[
        int, Option(min=1, metavar="N", help="Print at most this many notes, up to 100.")
    ] = 10,
    as_of: AsOf = None,
    kind: KindFilter = None,
    tag: TagFilter = None,
    repo: Annotated[
        str | None, Option(metavar="NAME", help="Only notes from this repository.")
    ] = None,
    path: Annotated[
        str | None, Option("--path", metavar="PATH", help="Only notes about this file or folder.")
    ] = None,
    service: Annotated[
        str | None, Option(metavar="NAME", help="Only notes about this service.")
    ] = None,
    after: After = None,
    before: Before = None,
    as_json: AsJson = False,
) -> None:
    """Find notes by words and meaning."""
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import notes_view
    from fourfold_services.format import replies

    within = one_of(choices.domains(), "--domain", domain) if domain else None
    with project.open() as memory:
        answer = memory.search(
            " ".join(query),
            within,
            limit=limit,
            as_of=as_of,
            kinds=kind or (),
            tags=tag or (),
            repo=repo,
            path=path and repo_relative(project, path),
            service=service,
            after=after,
            before=before,
        )
    if as_json:
        terminal.show_json([replies.compact_json(answer)])
    else:
        terminal.show(*[notes_view.brief(note) for note in answer.notes] or ["Nothing matches."])
    terminal.notify(*answer.notices)
