"""The command that shares a memory through git: sync."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from fourfold_services.cli.options import AsJson
from fourfold_services.format.wording import count

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def sync(
    workspace: "ProjectContext",
    remote: Annotated[
        str | None, Option(metavar="NAME", help="By default, origin or the only one.")
    ] = None,
    ref: Annotated[str, Option(metavar="NAME", help="Under refs/notes/.")] = "fourfold",
    no_push: Annotated[bool, Option("--no-push", help="Receive, but send nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Share written notes and verdicts through git notes on the remote."""
    from fourfold import InputError
    from fourfold_services import vault
    from fourfold_services.cli import terminal
    from fourfold_services.sync import rounds
    from fourfold_services.sync.notes import RemoteNotes

    if not workspace.checkout:
        raise InputError(f"{workspace.root} is not in a git repository, so it has no remote")
    notes = RemoteNotes(workspace.root, remote, ref)
    notes.claim(workspace.settings.project)
    with workspace.open(create=True) as memory:
        with terminal.progress() as progress:
            done = rounds.sync(memory, notes, push=not no_push, progress=progress)
        done.notices.extend(vault.follow(memory, workspace))
    if as_json:
        terminal.show_json([done.model_dump(mode="json")])
    else:
        for verb, counts in (("Received", done.received), ("Sent", done.sent)):
            said = [count(n, what.removesuffix("s")) for what, n in counts.items() if n]
            label = "Not sent" if verb == "Sent" and no_push else verb
            terminal.show(terminal.line(f"{label}: {', '.join(said) or 'nothing'}."))
    if done.waiting:
        waiting = count(done.waiting, "verdict")
        terminal.notify(f"Waiting for their notes: {waiting}. Pull, ingest and sync again.")
    terminal.notify(*done.notices)
