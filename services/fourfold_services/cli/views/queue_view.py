"""The review queue, with the commands that settle each item."""

from rich.console import Group, RenderableType
from rich.text import Text

from fourfold_services.cli.terminal import line
from fourfold_services.cli.views import notes_view
from fourfold_services.format import replies
from fourfold_services.format.wording import count, short_id
from fourfold_services.runtime.review_queue import PendingReview, PendingReviews

_HEADINGS = {
    "dispute": "DISPUTE",
    "suggestion": "SUGGESTION",
    "link": "PROPOSED LINK",
    "subject": "UNCONFIRMED SUBJECT",
}


def queue(pending: PendingReviews) -> list[RenderableType]:
    if not pending.matters:
        return [Text("Nothing is waiting for review.")]
    totals = ", ".join(count(number, topic) for topic, number in pending.counts.items())
    summary = f"Waiting for review: {totals}."
    if len(pending.matters) < sum(pending.counts.values()):
        summary += f" Showing the first {len(pending.matters):,}; --limit shows more."
    return [line(summary), *(row for item in pending.matters for row in (Text(), _item(item)))]


def as_json(pending: PendingReviews) -> replies.Json:
    """The fields of the page's API, and for each item its `commands`."""
    items = [replies.compact_json(item) | {"commands": commands(item)} for item in pending.matters]
    return {"matters": items, "counts": pending.counts}


def commands(item: PendingReview) -> dict[str, str]:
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
    return {label: f"fourfold review {verdict}" for label, verdict in verdicts.items()}


def _item(item: PendingReview) -> RenderableType:
    settling = (
        Text.assemble((f"{label + ':':13}", "dim"), (command, "green"))
        for label, command in commands(item).items()
    )
    return Group(_description(item), notes_view.indent(*settling))


def _description(item: PendingReview) -> RenderableType:
    names = {note.id: note for note in item.notes}
    if item.finding:
        return notes_view.finding(item.finding, names)
    if item.link:
        rows = [notes_view.link_with_source(item.link, names)]
    else:
        rows = [notes_view.mention(id, names) for id in names]
        rows += [line(item.reason, "yellow")] if item.reason else []
    return Group(Text(_HEADINGS[item.topic], "bold yellow"), notes_view.indent(*rows))
