"""`fourfold hold`: records where a thread of work stands."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli.options import AsJson, Thread

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def hold(
    project: "ProjectContext",
    text: Annotated[
        list[str] | None, Argument(help="Where the work stands, in up to 4,000 characters.")
    ] = None,
    thread: Thread = None,
    done: Annotated[bool, Option("--done", help="End the thread's hold instead.")] = False,
    as_json: AsJson = False,
) -> None:
    """Record where you left off, for your next start.

    A hold is private and replaces the thread's last one. `fourfold context` with no task prints it.
    """
    from fourfold import InputError
    from fourfold_services.cli import terminal
    from fourfold_services.format import replies

    message = " ".join(text or ()).strip()
    if done == bool(message):
        raise InputError("give a text or --done; `fourfold context` shows the holds")
    with project.open(create=not done) as memory:
        held = memory.hold(message, thread or project.thread)
    if as_json:
        terminal.show_json([{"note": held and replies.compact_json(held)}])
    else:
        terminal.show(terminal.line(f"Held for {held.title}." if held else "The hold has ended."))
