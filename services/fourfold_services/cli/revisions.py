"""`fourfold revisions`: lists what later evidence has changed in older notes."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument

from fourfold_services.cli.options import NOTE, AsJson, Limit, repo_relative

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def revisions(
    project: "ProjectContext",
    note: Annotated[str | None, Argument(help=f"List only this note's revisions. {NOTE}")] = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """List what later evidence has changed in older notes.

    The newest come first, and those that were undone are included. `fourfold review undo REVISION`
    undoes one.
    """
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import notes_view, reply_view
    from fourfold_services.format import replies

    with project.open() as memory:
        found = memory.revisions(note and repo_relative(project, note), limit=limit)
        if as_json:
            terminal.show_json([{"revisions": [replies.compact_json(one) for one in found]}])
            return
        known = reply_view.mentioned_notes(memory, found)
    terminal.show(*[notes_view.revision(one, known) for one in found] or ["No revisions."])
