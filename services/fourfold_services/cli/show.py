"""`fourfold show`: prints notes in full."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli.options import NOTE, AsJson, AsOf, repo_relative

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def show(
    project: "ProjectContext",
    note: Annotated[list[str], Argument(help=f"The notes to print. {NOTE}")],
    as_of: AsOf = None,
    files: Annotated[
        bool,
        Option(
            "--files",
            help="Also print each note's files as they were at its commit, with secrets "
            "masked: up to 10 files a note and 30,000 characters in all.",
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print notes in full, with their links, revisions, findings and earlier versions."""
    from rich.rule import Rule

    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import reply_view
    from fourfold_services.format import replies
    from fourfold_services.runtime.snapshots import snapshots

    with project.open() as memory:
        notes = memory.get([repo_relative(project, name) for name in note], as_of=as_of)
        found, gaps = snapshots(project, notes) if files else ([], [])
        terminal.notify(*gaps)
        if as_json:
            more = {"files": [replies.compact_json(file) for file in found]} if files else {}
            terminal.show_json([replies.full_notes_json(notes) | more])
            return
        for position, one in enumerate(notes):
            known = reply_view.mentioned_notes(
                memory, [*one.links, *one.revisions, *one.findings], as_of
            )
            terminal.show(*[Rule(style="dim")] * bool(position), *reply_view.detail(one, known))
    for file in found:
        terminal.show(Rule(terminal.line(f"{file.path} at {file.commit[:12]}"), style="dim"))
        terminal.show_text(file.text)
