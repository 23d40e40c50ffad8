"""`fourfold refine`: runs the LLM judge on the notes that are waiting for it."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from fourfold_services.cli.options import AsJson

if TYPE_CHECKING:
    from fourfold.memory import MemoryAPI
    from fourfold_services.runtime.project import ProjectContext


def refine(
    project: "ProjectContext",
    everything: Annotated[
        bool,
        Option(
            "--all",
            help="Judge every note, such as those from before the LLM was set. What has been "
            "answered is not asked again.",
        ),
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print the estimated cost, and call no model.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Have the LLM judge the notes that are waiting for it.

    It prints an estimate of the cost first. `ingest`, `import` and a running server do this by
    themselves; `add` only queues its note. If a fault or the budget leaves notes waiting, it says
    so and still exits with 0.
    """
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import status_view

    with project.open() as memory:
        estimate = memory.estimate(everything=everything)
        forecast = status_view.estimate(estimate)
        notices = [] if dry_run else _refine_with_progress(memory, forecast, everything)
        usage = memory.status().llm
    if as_json:
        used = usage.model_dump(mode="json") if usage else None
        terminal.show_json([{"estimate": estimate.model_dump(), "llm": used, "notices": notices}])
    elif dry_run:
        terminal.show(terminal.line(forecast))
    elif usage:
        terminal.show(*status_view.table(status_view.spending(usage)))
    terminal.notify(*notices)


def refine_after_bulk_write(project: "ProjectContext", memory: "MemoryAPI") -> list[str]:
    """Run the LLM judge, if one is set, and return notices for the user.

    The notes are stored and linked by now, so an error of the LLM is only a notice.
    """
    from fourfold import ModelError
    from fourfold_services.cli.views import status_view

    if not project.llm:
        return []
    try:
        estimate = memory.estimate()
    except ModelError as error:
        return [str(error)]
    return _refine_with_progress(memory, status_view.estimate(estimate)) if estimate.notes else []


def _refine_with_progress(
    memory: "MemoryAPI", estimate: str, everything: bool = False
) -> list[str]:
    from fourfold_services.cli import terminal

    terminal.notify(estimate)
    with terminal.progress("`fourfold refine` does the rest") as progress:
        return memory.refine(progress, everything=everything)
