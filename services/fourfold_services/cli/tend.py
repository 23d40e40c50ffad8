"""`fourfold tend`: lists fading notes, and pins, suppresses or restores notes."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli import choices
from fourfold_services.cli.choices import one_of
from fourfold_services.cli.options import NOTE, AsJson, repo_relative

if TYPE_CHECKING:
    from fourfold.memory import MemoryAPI
    from fourfold.retention.reports import RetentionStatus
    from fourfold_services.runtime.project import ProjectContext

Notes = Annotated[list[str], Argument(help=f"The notes. {NOTE}")]


def tend(project: "ProjectContext", as_json: AsJson = False) -> None:
    """List the notes that are fading, or pin, hide or restore notes.

    With no subcommand, it lists the notes that are stale, in review or in dispute.
    """
    list_(project, None, as_json)


def list_(
    project: "ProjectContext",
    stage: Annotated[
        list[str] | None,
        Argument(
            help="active, stale, review, archived, promoted, pinned, merged or suppressed.",
            autocompletion=choices.completer(choices.stages),
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the notes in the given stages; by default, those that are fading or in dispute."""
    from fourfold.errors import AccessError
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import retention_view

    stages = [one_of(choices.stages(), "STAGE", name) for name in stage or ()]
    with project.open() as memory:
        notes = memory.standings(stages) if stages else memory.standings()
        try:
            disputes = () if stages else memory.dream(apply=False).queued
        except AccessError:  # A token that is limited to domains or subjects cannot plan a dream.
            disputes = ()
    if as_json:
        lists = {"notes": notes, "queued": disputes}
        terminal.show_json([{k: [x.model_dump(mode="json") for x in v] for k, v in lists.items()}])
    else:
        blocks = [*map(retention_view.retention_status, notes), *retention_view.disputes(disputes)]
        terminal.show(*blocks or [f"No note is {' or '.join(stages) or 'fading or in dispute'}."])


def use(
    project: "ProjectContext",
    note: Notes,
    context: Annotated[
        str,
        Option(
            metavar="TEXT",
            show_default=False,
            help="The task that they were used in. Only hashes of its words are kept.",
        ),
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Report that notes were useful, which slows their fading."""
    _change(project, note, as_json, lambda memory, names: memory.use(names, context=context))


def pin(project: "ProjectContext", note: Notes, as_json: AsJson = False) -> None:
    """Keep notes from fading."""
    _change(project, note, as_json, lambda memory, names: memory.pin(names, pinned=True))


def unpin(project: "ProjectContext", note: Notes, as_json: AsJson = False) -> None:
    """Let pinned notes fade again."""
    _change(project, note, as_json, lambda memory, names: memory.pin(names, pinned=False))


def suppress(project: "ProjectContext", note: Notes, as_json: AsJson = False) -> None:
    """Hide notes from searches, answers and context, without deleting them."""
    _change(project, note, as_json, lambda memory, names: memory.suppress(names))


def restore(project: "ProjectContext", note: Notes, as_json: AsJson = False) -> None:
    """Bring back notes that were suppressed or archived."""
    _change(project, note, as_json, lambda memory, names: memory.restore(names))


SUBCOMMANDS = (list_, use, pin, unpin, suppress, restore)


def _change(
    project: "ProjectContext",
    names: list[str],
    as_json: bool,
    change: Callable[["MemoryAPI", list[str]], Sequence["RetentionStatus"]],
) -> None:
    """Apply `change` to the named notes, and print their new status."""
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import retention_view

    with project.open() as memory:
        notes = change(memory, [repo_relative(project, name) for name in names])
        update_vault(memory, project)
    if as_json:
        terminal.show_json([{"notes": [note.model_dump(mode="json") for note in notes]}])
    else:
        terminal.show(*map(retention_view.retention_status, notes))


def update_vault(memory: "MemoryAPI", project: "ProjectContext") -> None:
    from fourfold_services.cli import terminal
    from fourfold_services.vault import follow

    terminal.notify(*follow(memory, project))
