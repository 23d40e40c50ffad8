"""`fourfold context`: prints what to know before starting a task."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli.options import AsJson, Thread, repo_relative

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def context(
    project: "ProjectContext",
    task: Annotated[list[str] | None, Argument(help="What you are about to do.")] = None,
    paths: Annotated[
        list[str] | None,
        Option(
            "--path", metavar="PATH", help="A file or folder that the task will touch. Repeatable."
        ),
    ] = None,
    budget: Annotated[int, Option(metavar="N", help="Print at most this many tokens.")] = 1500,
    thread: Thread = None,
    as_json: AsJson = False,
) -> None:
    """Print what to know before a task, or where you left off.

    With a task or a path, it prints the notes that bear on it, one a line. With neither, it prints
    your latest holds, the open conflicts and blockers, and the corrections and conventions that
    always apply.
    """
    from fourfold_services.cli import terminal
    from fourfold_services.format import replies

    with project.open() as memory:
        pack = memory.context(
            " ".join(task or ()),
            paths=[repo_relative(project, path) for path in paths or ()],
            budget=budget,
            thread=thread or project.thread,
        )
    if as_json:
        terminal.show_json([replies.compact_json(pack)])
    else:
        terminal.show_text(pack.text)
    terminal.notify(*pack.notices, None if pack.text or as_json else "Nothing relevant is known.")
