"""The commands that improve on the local judge: tune and refine."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from fourfold_services.cli.options import AsJson

if TYPE_CHECKING:
    from fourfold import Memory
    from fourfold_services.runtime.project import ProjectContext


def tune(
    workspace: "ProjectContext",
    dry_run: Annotated[bool, Option("--dry-run", help="Show the gain; change nothing.")] = False,
    undo: Annotated[bool, Option("--undo", help="Go back to the threshold before.")] = False,
    as_json: AsJson = False,
) -> None:
    """Fit the threshold for links to this project's verdicts."""
    from fourfold import InputError
    from fourfold_services.cli import status_view, terminal

    if dry_run and undo:
        raise InputError("give --dry-run or --undo, not both")
    resume = "the next ingest, or a running server, does the rest"
    with workspace.open() as memory, terminal.progress(resume) as progress:
        if undo:
            restored = memory.untune()
            if restored is None:
                raise InputError("--undo: there is no tuning to undo")
            fields, said = {"threshold": restored}, [f"The threshold is {restored:g} again."]
        else:
            fit = memory.tune(apply=not dry_run)
            fields, said = fit.model_dump(), status_view.tuning(fit)
        notices = memory.catch_up(progress) if undo or fit.applied else []
    if as_json:
        terminal.show_json([{**fields, "notices": notices}])
    else:
        terminal.show(*map(terminal.line, said))
    terminal.notify(*notices)


def refine(
    workspace: "ProjectContext",
    everything: Annotated[
        bool, Option("--all", help="Every note, not only those that are waiting.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only estimate the cost.")] = False,
    as_json: AsJson = False,
) -> None:
    """Let the LLM judge the notes that await it."""
    from fourfold_services.cli import status_view, terminal

    with workspace.open() as memory:
        estimate = memory.estimate(everything=everything)
        said = status_view.estimate(estimate)
        notices = [] if dry_run else _announced_run(memory, said, everything)
        usage = memory.status().llm
    if as_json:
        used = usage.model_dump(mode="json") if usage else None
        terminal.show_json([{"estimate": estimate.model_dump(), "llm": used, "notices": notices}])
    elif dry_run:
        terminal.show(terminal.line(said))
    elif usage:
        terminal.show(*status_view.table(status_view.spending(usage)))
    terminal.notify(*notices)


def after_bulk(workspace: "ProjectContext", memory: "Memory") -> list[str]:
    """The notes are stored and linked by now, so nothing that befalls the LLM fails the command."""
    from fourfold import ModelError
    from fourfold_services.cli import status_view

    if not workspace.llm:
        return []
    try:
        estimate = memory.estimate()
    except ModelError as error:
        return [str(error)]
    return _announced_run(memory, status_view.estimate(estimate)) if estimate.notes else []


def _announced_run(memory: "Memory", estimate: str, everything: bool = False) -> list[str]:
    from fourfold_services.cli import terminal

    terminal.notify(estimate)
    with terminal.progress("`fourfold refine` does the rest") as progress:
        return memory.refine(progress, everything=everything)
