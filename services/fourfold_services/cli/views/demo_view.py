"""A step of the demo: its narration, the tool call and the result."""

from rich.console import RenderableType
from rich.text import Text

from fourfold.model.replies import Added, Answer
from fourfold_services.cli.terminal import line
from fourfold_services.cli.views import chain_view
from fourfold_services.cli.views import notes_view as view
from fourfold_services.demo.player import PlayedStep


def step(played: PlayedStep) -> list[RenderableType]:
    request = played.arguments.get("content") or played.arguments["question"]
    call = Text.assemble(line(f"> {played.tool}", "bold green"), " ", line(request))
    if "note" in played.reply:
        rows = _consequences(Added.model_validate(played.reply), played.notes)
    else:
        rows = chain_view.chain(Answer.model_validate(played.reply))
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
