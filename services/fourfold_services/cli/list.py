"""`fourfold list`: lists notes, one line each."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from fourfold_services.cli import choices
from fourfold_services.cli.choices import one_of
from fourfold_services.cli.options import After, AsJson, Before, DomainFilter, KindFilter, TagFilter

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def list_(
    project: "ProjectContext",
    domain: DomainFilter = None,
    kind: KindFilter = None,
    tag: TagFilter = None,
    subject: Annotated[
        str | None, Option(metavar="NAME", help="Only notes about this person, team or service.")
    ] = None,
    scope: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Only notes captured with this scope: task, repository, project or personal.",
            autocompletion=choices.completer(choices.scopes),
        ),
    ] = None,
    after: After = None,
    before: Before = None,
    limit: Annotated[
        int, Option(min=1, metavar="N", help="Print at most this many notes, up to 1,000.")
    ] = 100,
    as_json: AsJson = False,
) -> None:
    """List notes, newest first, one line each.

    Holds, traces and suggestions are listed only when --kind names them. `fourfold show ID` prints
    a whole note.
    """
    from fourfold.retrieval.listing import summary
    from fourfold_services.cli import terminal
    from fourfold_services.format import replies

    with project.open() as memory:
        notes = memory.notes(
            one_of(choices.domains(), "--domain", domain) if domain else None,
            kinds=kind or (),
            tags=tag or (),
            subject=subject,
            scope=one_of(choices.scopes(), "--scope", scope) if scope else None,
            after=after,
            before=before,
            limit=limit,
        )
    if as_json:
        terminal.show_json([{"notes": [replies.compact_json(note) for note in notes]}])
    else:
        terminal.show_text(summary(notes) or "No notes.\n")
