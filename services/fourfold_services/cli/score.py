"""`fourfold score`: shows what an LLM adds to the local judge, on labelled notes."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from fourfold_services.cli.options import AsJson

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext
    from fourfold_services.scoring.comparing import Score


def score(
    project: "ProjectContext",
    stories: Annotated[
        list[Path] | None,
        Argument(help="Labelled stories of your own, as JSON files or folders of them."),
    ] = None,
    dry_run: Annotated[
        bool,
        Option("--dry-run", help="Score only the local judge, and print the LLM's estimated cost."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Score the LLM on labelled notes, beside the local judge.

    It uses a temporary store, and sends none of the project's notes. The LLM's budget applies to
    this run alone. If a fault or the budget stops the run, the LLM gets no score, and it exits
    with 1.
    """
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import status_view
    from fourfold_services.runtime.opening import chosen_llm, embedding_model
    from fourfold_services.scoring.comparing import trial
    from fourfold_services.scoring.labelled import read_stories

    llm, usage, faults = chosen_llm(project.settings), None, list[str]()
    labelled, notices = read_stories(stories or ())
    if not stories:
        notices.append("These notes paraphrase a lot, so the local judge scores lower than usual.")
    with trial(labelled, embedding_model(project.settings)) as linked:
        terminal.notify(*notices, *linked.notices)
        scores = {"local": linked.score()}
        estimate = linked.estimate(llm) if llm else None
        terminal.notify(
            status_view.estimate(estimate) if estimate else "Set FOURFOLD_LLM to score an LLM too."
        )
        if llm and not dry_run:
            with terminal.progress("the next run starts again") as progress:
                usage, faults = linked.refine(llm, progress)
            scores |= {} if usage.paused_until else {"llm": linked.score()}
    if as_json:
        values = {"local": None, "llm": None, **scores, "estimate": estimate, "usage": usage}
        dumped = {name: one and one.model_dump(mode="json") for name, one in values.items()}
        terminal.show_json([dumped | {"notices": faults}])
    else:
        terminal.show_text(_table(scores))
        terminal.show(
            *status_view.table(status_view.spending(usage.but(paused_until=None)) if usage else [])
        )
    terminal.notify(*faults)
    if usage and usage.paused_until:
        raise Exit(1)


def _table(scores: Mapping[str, "Score"]) -> str:
    columns = [["", "link F1", "links right", "links found", "conflicts raised", "no false alarm"]]
    columns += [
        [
            "local judge" if name == "local" else "with the LLM",
            f"{one.link_f1:.2f}",
            f"{one.links_right} of {one.links_made}",
            f"{one.links_right} of {one.links_labelled}",
            f"{one.conflicts_raised} of {one.conflicts_labelled}",
            f"{one.clear_left_alone} of {one.clear_labelled}",
        ]
        for name, one in scores.items()
    ]
    rows = ("".join(cell.ljust(18) for cell in row) for row in zip(*columns, strict=True))
    return "".join(f"{row.rstrip()}\n" for row in rows)
