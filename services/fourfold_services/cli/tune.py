"""`fourfold tune`: fits the local judge's threshold to the project's verdicts."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from fourfold_services.cli.options import AsJson

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def tune(
    project: "ProjectContext",
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print the gain, and change nothing.")
    ] = False,
    undo: Annotated[
        bool, Option("--undo", help="Go back to the threshold before the last change.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Fit the threshold for accepting a link to this project's verdicts.

    It needs 20 verdicts, from `fourfold review accept` and `reject` or from an agent. It prints how
    many of them the present threshold gets right, and how many a fitted one does in five-fold
    cross-validation. Only if that is a gain does it move the threshold, and judge the links near
    it again.
    """
    from fourfold import InputError
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import status_view

    if dry_run and undo:
        raise InputError("give --dry-run or --undo, not both")
    resume = "the next ingest, or a running server, does the rest"
    with project.open() as memory, terminal.progress(resume) as progress:
        if undo:
            restored = memory.untune()
            if restored is None:
                raise InputError("--undo: there is no tuning to undo")
            fields, lines = {"threshold": restored}, [f"The threshold is {restored:g} again."]
        else:
            fit = memory.tune(apply=not dry_run)
            fields, lines = fit.model_dump(), status_view.tuning(fit)
        notices = memory.catch_up(progress) if undo or fit.applied else []
    if as_json:
        terminal.show_json([{**fields, "notices": notices}])
    else:
        terminal.show(*map(terminal.line, lines))
    terminal.notify(*notices)
