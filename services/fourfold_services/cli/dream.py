"""`fourfold dream`: consolidates the notes that agents captured."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli.options import AsJson, DryRun
from fourfold_services.cli.tend import update_vault
from fourfold_services.format.wording import count

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def dream(
    project: "ProjectContext",
    id: Annotated[
        str | None,
        Argument(
            help="With --undo, which of your last 30 dreams to undo. The default is the last."
        ),
    ] = None,
    dry_run: DryRun = False,
    undo: Annotated[bool, Option("--undo", help="Undo a dream instead.")] = False,
    as_json: AsJson = False,
) -> None:
    """Merge duplicates, settle contradictions, and promote or archive notes by use.

    It reports each step, and deletes nothing. A pair of notes that it cannot settle is a dispute,
    which `fourfold review` lists.
    """
    from fourfold import InputError
    from fourfold_services.ageing import mark_outdated
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import retention_view

    if (id and not undo) or (undo and dry_run):
        raise InputError("give --dry-run, or --undo with or without a dream's id, or neither")
    with project.open() as memory:
        if not (undo or dry_run):
            terminal.notify(*mark_outdated(memory, project))
        report = memory.undream(id) if undo else memory.dream(apply=not dry_run)
        if not dry_run:
            update_vault(memory, project)
    changes = count(len(report.steps), "change")
    if undo:
        summary = f"Undid {changes} of dream {report.id}."
    elif report.id:
        summary = f"Dream {report.id} made {changes}; `fourfold dream --undo` takes it back."
    else:
        summary = f"A dream would make {changes}." if report.steps else "Nothing to change."
    if as_json:
        terminal.show_json([report.model_dump(mode="json")])
    else:
        terminal.show(*retention_view.dream(report, summary))
