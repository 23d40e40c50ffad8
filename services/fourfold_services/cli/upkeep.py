"""The commands that look after a store: status, export and reindex."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from fourfold_services.cli.options import AsJson

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def status(workspace: "ProjectContext", as_json: AsJson = False) -> None:
    """Say what the store holds, and what is waiting or has failed."""
    from fourfold.errors import AccessError
    from fourfold_services.cli import status_view, terminal
    from fourfold_services.ingest import behind
    from fourfold_services.webhooks.worker import status_rows

    with workspace.open() as memory:
        health = memory.status()
        try:
            events = status_rows(memory, workspace.settings)
        except AccessError:
            events = {}
        notices = list(filter(None, [behind(memory, workspace.root)]))
    if as_json:
        fields = health.model_dump(mode="json") | events
        terminal.show_json([{"store": workspace.store_name, **fields, "notices": notices}])
    else:
        terminal.show(*status_view.health(health, workspace.store_name, events))
    terminal.notify(*notices)


def export(
    workspace: "ProjectContext",
    markdown: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write the shared notes as an Obsidian vault.")
    ] = None,
    all_private: Annotated[
        bool, Option("--all-private", help="Include other people's private notes too.")
    ] = False,
    as_json: Annotated[
        bool, Option("--json", help="With --markdown, print what was done as JSON.")
    ] = False,
) -> None:
    """Print the project as JSON Lines, which import restores."""
    from dataclasses import asdict

    from fourfold import InputError
    from fourfold_services import vault
    from fourfold_services.cli import terminal
    from fourfold_services.format.wording import count

    if all_private and markdown:
        raise InputError("a vault holds only shared notes: leave out --all-private")
    with workspace.open() as memory:
        if markdown is None:
            records = memory.export(all_private=all_private)
            terminal.show_json([header := next(records)])
            terminal.show_json(records)
            if isinstance(withheld := header.get("withheld"), int):
                terminal.notify(
                    f"Left out {count(withheld, 'private note')} of other people. "
                    "To move the whole project, export it with --all-private."
                )
            return
        done = vault.export(memory, markdown)
    if as_json:
        terminal.show_json([asdict(done)])
    else:
        said = f"{done.written:,} written, {done.unchanged:,} unchanged, {done.removed:,} removed"
        terminal.show(terminal.line(f"Pages in {markdown}: {said}."))
    terminal.notify(*done.notices)


def reindex(workspace: "ProjectContext", as_json: AsJson = False) -> None:
    """Make every vector again; with --model, change to that model."""
    from fourfold_services.cli import terminal

    resume = "the next ingest, or a running server, does the rest"
    with workspace.open() as memory, terminal.progress(resume) as progress:
        notices = memory.reindex(progress=progress)
        model = memory.status().model
    if as_json:
        terminal.show_json([{"model": model, "notices": notices}])
    else:
        terminal.show(terminal.line(f"The vectors are now those of {model}."))
    terminal.notify(*notices)
