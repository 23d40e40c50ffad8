"""`fourfold sync`: shares notes and verdicts through git notes on the remote."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from fourfold_services.cli.options import AsJson
from fourfold_services.format.wording import count

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def sync(
    project: "ProjectContext",
    remote: Annotated[
        str | None,
        Option(metavar="NAME", help="The git remote. The default is origin, or the only one."),
    ] = None,
    ref: Annotated[
        str,
        Option(
            metavar="NAME",
            help="The notes ref, under refs/notes/. A clone ties each ref to one project.",
        ),
    ] = "fourfold",
    no_push: Annotated[
        bool, Option("--no-push", help="Receive, and only count what would be sent.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Share written notes and verdicts through git notes on the remote.

    Private notes are not sent, nor is what `ingest` reads: each clone reads that for itself, so run
    `git pull` and `fourfold ingest` first. Whoever can read the remote can read all that is sent.
    """
    from fourfold import InputError
    from fourfold_services import vault
    from fourfold_services.cli import terminal
    from fourfold_services.sync import rounds
    from fourfold_services.sync.notes import RemoteNotes

    if not project.checkout:
        raise InputError(f"{project.root} is not in a git repository, so it has no remote")
    notes = RemoteNotes(project.root, remote, ref)
    notes.claim(project.settings.project)
    with project.open(create=True) as memory:
        with terminal.progress() as progress:
            done = rounds.sync(memory, notes, push=not no_push, progress=progress)
        done.notices.extend(vault.follow(memory, project))
    if as_json:
        terminal.show_json([done.model_dump(mode="json")])
    else:
        for verb, counts in (("Received", done.received), ("Sent", done.sent)):
            amounts = [count(n, what.removesuffix("s")) for what, n in counts.items() if n]
            label = "Not sent" if verb == "Sent" and no_push else verb
            terminal.show(terminal.line(f"{label}: {', '.join(amounts) or 'nothing'}."))
    if done.waiting:
        waiting = count(done.waiting, "verdict")
        terminal.notify(f"Waiting for their notes: {waiting}. Pull, ingest and sync again.")
    terminal.notify(*done.notices)
