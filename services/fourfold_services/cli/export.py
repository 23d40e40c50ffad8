"""`fourfold export`: prints the project as JSON Lines, or writes it as an Obsidian vault."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from fourfold_services.format.wording import count

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def export(
    project: "ProjectContext",
    markdown: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="Write the shared notes to this folder as an Obsidian vault instead. A later "
            "run updates its own pages and touches no other file.",
        ),
    ] = None,
    all_private: Annotated[
        bool,
        Option(
            "--all-private",
            help="Include other people's private notes too. This needs the store itself, not a "
            "service's URL.",
        ),
    ] = False,
    as_json: Annotated[
        bool, Option("--json", help="With --markdown, print what was done as JSON.")
    ] = False,
) -> None:
    """Print the project as JSON Lines, which `import` restores.

    The export holds the shared notes and your own private ones, and can be restored on either kind
    of store.
    """
    from dataclasses import asdict

    from fourfold import InputError
    from fourfold_services import vault
    from fourfold_services.cli import terminal

    if all_private and markdown:
        raise InputError("a vault holds only shared notes: leave out --all-private")
    with project.open() as memory:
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
        totals = f"{done.written:,} written, {done.unchanged:,} unchanged, {done.removed:,} removed"
        terminal.show(terminal.line(f"Pages in {markdown}: {totals}."))
    terminal.notify(*done.notices)
