"""The review queue, with the commands that settle each item."""

from rich.console import Group, RenderableType
from rich.text import Text

from fourfold.model.verdicts import MOST_CHOICES
from fourfold.retrieval.surveys.review_queue import ReviewItem, ReviewQueue
from fourfold_services.cli.terminal import line
from fourfold_services.cli.views import notes_view
from fourfold_services.format import replies
from fourfold_services.format.wording import count, short_id
from fourfold_services.runtime.review_groups import group_actions, group_fingerprint

_HEADINGS = {
    "dispute": "DISPUTE",
    "suggestion": "SUGGESTION",
    "link": "PROPOSED LINK",
    "subject": "UNCONFIRMED SUBJECT",
}


def queue(pending: ReviewQueue, skip: int, group: str | None) -> list[RenderableType]:
    """`group` is given if the list is that group from its start, with no other filter."""
    if not pending.counts:
        return [Text("Nothing is waiting for review.")]
    totals = ", ".join(count(number, topic) for topic, number in pending.counts.items())
    summary, end = f"Waiting for review: {totals}.", skip + len(pending.matters)
    if not pending.matters:
        summary += " None is left after the filters and --skip."
    elif len(pending.matters) < sum(pending.counts.values()):
        summary += f" Showing {skip + 1:,} to {end:,} of {pending.total:,}"
        summary += f"; --skip {end} shows the next." if end < pending.total else "."
    rows = [row for item in pending.matters for row in (Text(), _item(item, group))]
    if together := _group_commands(pending, group):
        rows += [Text(), line(f"For all {end} above:", "bold"), _command_lines(together)]
    return [line(summary), *rows]


def as_json(pending: ReviewQueue, group: str | None) -> replies.Json:
    """The fields of the page's API, with `commands` for each item and for a group."""
    items = [replies.compact_json(item) | {"commands": commands(item)} for item in pending.matters]
    together = _group_commands(pending, group)
    return dict(pending) | {"matters": items} | ({"commands": together} if together else {})


def commands(item: ReviewItem) -> dict[str, str]:
    """The commands that settle an item, each under a few words that say when to choose it."""
    ids = [short_id(note.id) for note in item.notes]
    if item.finding:
        id = short_id(item.finding.id)
        verdicts = {"fixed": f"resolve {id}", "no problem": f"dismiss {id}"}
    elif item.link:
        link = f"{short_id(item.link.source)} {short_id(item.link.target)} --type {item.link.type}"
        verdicts = {"right": f"accept {link}", "wrong": f"reject {link}"}
    elif item.topic == "dispute":
        first, second = ids
        verdicts = {
            "keep first": f"accept {first} {second} --type supersedes",
            "keep second": f"accept {second} {first} --type supersedes",
            "keep both": f"reject {first} {second}",
        }
    else:
        (id,) = ids
        verdicts = {
            "for you": f"keep {id}",
            "for all": f"share {id}",
            "not needed": f"discard {id}",
        }
    # A suggestion is one person's own, so no colleague can have settled it meanwhile.
    seen = "" if item.topic == "suggestion" else f" --seen {item.seen}"
    return {label: f"fourfold review {verdict}{seen}" for label, verdict in verdicts.items()}


def _group_commands(pending: ReviewQueue, group: str | None) -> dict[str, str]:
    items = pending.matters
    if not (group and 1 < len(items) <= MOST_CHOICES):
        return {}
    these = f"{group} --limit {len(items)} --seen {group_fingerprint(items)}"
    return {action: f"fourfold review group {action} {these}" for action in group_actions(items[0])}


def _item(item: ReviewItem, group: str | None) -> RenderableType:
    offered = commands(item)
    if item.group and item.group.id != group:
        offered[f"{item.group.size:,} alike"] = f"fourfold review --group {item.group.id}"
    stake = [notes_view.indent(line(item.stake, "dim"))] if item.link and item.stake else []
    return Group(_description(item), *stake, _command_lines(offered))


def _command_lines(offered: dict[str, str]) -> RenderableType:
    return notes_view.indent(
        *(
            Text.assemble((f"{label + ':':13}", "dim"), (command, "green"))
            for label, command in offered.items()
        )
    )


def _description(item: ReviewItem) -> RenderableType:
    names = {note.id: note for note in item.notes}
    if item.finding:
        return notes_view.finding(item.finding, names)
    if item.link:
        rows = [notes_view.link_with_source(item.link, names)]
    else:
        rows = [notes_view.mention(id, names) for id in names]
        rows += [line(item.reason, "yellow")] if item.reason else []
    return Group(Text(_HEADINGS[item.topic], "bold yellow"), notes_view.indent(*rows))
