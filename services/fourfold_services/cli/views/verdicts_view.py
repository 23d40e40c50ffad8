"""The history of verdicts, with the command that takes each back."""

from rich.console import Group, RenderableType
from rich.text import Text

from fourfold.model.verdicts import PAST_TENSE, History, PastChoice, PastVerdict
from fourfold_services.cli.terminal import line
from fourfold_services.cli.views import notes_view

#: Of a group, this many are named.
_NAMED = 5
_STANDINGS = {"standing": "", "replaced": " · replaced since", "taken_back": " · taken back"}


def history(found: History, skip: int) -> list[RenderableType]:
    if not found.verdicts:
        return [Text("No further verdicts." if found.total else "No verdict has been given yet.")]
    rows = [row for verdict in found.verdicts for row in (Text(), _verdict(verdict))][1:]
    if (shown := skip + len(found.verdicts)) < found.total:
        rows += [Text(), line(f"There are {found.total:,}; --skip {shown} shows the next.")]
    return rows


def undo_command(verdict: str) -> Text:
    return Text.assemble(("take back: ", "dim"), (f"fourfold review undo {verdict}", "green"))


def _verdict(verdict: PastVerdict) -> RenderableType:
    who = " for ".join(filter(None, ["an agent" * (verdict.by == "agent"), verdict.author]))
    rows = [_choice(choice) for choice in verdict.choices[:_NAMED]]
    if (left := len(verdict.choices) - _NAMED) > 0:
        rows.append(line(f"and {left} more", "dim"))
    if any(choice.standing == "standing" for choice in verdict.choices):
        rows.append(undo_command(verdict.id))
    heading = line(f"{verdict.at:%Y-%m-%d %H:%M} UTC · {who or 'a person'}", "bold")
    return Group(heading, notes_view.indent(*rows))


def _choice(choice: PastChoice) -> RenderableType:
    what = (choice.type or choice.on).replace("_", " ")
    names = {note.id: note for note in choice.notes}
    return Group(
        line(f"{PAST_TENSE[choice.action]}: {what}{_STANDINGS[choice.standing]}"),
        notes_view.indent(*(notes_view.mention(id, names) for id in names)),
    )
