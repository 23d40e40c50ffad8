"""`fourfold findings`: lists conflicts, orphaned decisions and stale code."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from fourfold_services.cli import choices
from fourfold_services.cli.choices import one_of
from fourfold_services.cli.options import AsJson, AsOf

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def findings(
    project: "ProjectContext",
    state: Annotated[
        str,
        Option(
            metavar="WORD",
            help="open, resolved, dismissed or all.",
            autocompletion=lambda: (*choices.finding_states(), "all"),
        ),
    ] = "open",
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """List the findings, such as conflicts and stale code, newest first."""
    from fourfold.model.vocabulary import FindingState
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import notes_view, reply_view
    from fourfold_services.format import replies

    states: dict[str, FindingState | None] = {name: name for name in choices.finding_states()}
    states["all"] = None
    wanted = states[one_of(states, "--state", state)]
    with project.open() as memory:
        found = memory.findings(wanted, as_of=as_of)
        if as_json:
            terminal.show_json([{"findings": [replies.compact_json(one) for one in found]}])
            return
        known = reply_view.mentioned_notes(memory, found, as_of)
    nothing = f"No {wanted} findings." if wanted else "No findings."
    terminal.show(*[notes_view.finding(one, known) for one in found] or [nothing])
