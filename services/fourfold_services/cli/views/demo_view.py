"""A step of the demo: its narration, the tool call and the result."""

from rich.console import RenderableType
from rich.text import Text

from fourfold.model.changes import Reason
from fourfold.model.replies import Added, Answer
from fourfold_services.check.prose import EFFECTS, reason_source
from fourfold_services.cli.terminal import line
from fourfold_services.cli.views import chain_view
from fourfold_services.cli.views import notes_view as view
from fourfold_services.demo.player import EDIT, PlayedStep


def step(played: PlayedStep) -> list[RenderableType]:
    given = played.arguments
    if played.tool == EDIT:
        request = f"{given['path']}: remove `{given['old']}`"
        rows = [row for one in played.reply["reasons"] for row in _refusal(Reason(**one))]
    elif "note" in played.reply:
        request = given["content"]
        rows = _consequences(Added.model_validate(played.reply), played.notes)
    else:
        request, rows = given["question"], chain_view.chain(Answer.model_validate(played.reply))
    call = Text.assemble(line(f"> {played.tool}", "bold green"), " ", line(request))
    heading = [line(played.say, "bold underline"), Text()] if played.say else []
    return [*heading, call, view.indent(*rows), Text()]


def _consequences(added: Added, names: view.Names) -> list[RenderableType]:
    own = added.note.id
    # The evidence for each link is left to the answers at the end.
    rows: list[RenderableType] = [
        Text.assemble(view.relation(link, own), view.mention(link.other(own), names))
        for link in added.links
    ]
    for revision in added.revisions:
        revised = Text.assemble(("revises: ", "yellow"), view.mention(revision.note, names))
        rows += [revised, view.indent(line(revision.context, "yellow"))]
    rows += [view.finding(finding, names) for finding in added.findings]
    return rows or [line("Stored. It links to nothing, and changes nothing.", "dim")]


def _refusal(reason: Reason) -> list[RenderableType]:
    place = f"{reason.path}:{reason.line} {EFFECTS[reason.effect]}"
    return [
        Text.assemble(("STOPPED ", "bold red"), line(place)),
        view.indent(line(f"“{reason.quote}”", "italic"), line(reason_source(reason), "cyan")),
    ]
