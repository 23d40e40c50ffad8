"""How fading notes, disputes, dreams and purges read in a terminal."""

from collections.abc import Iterable

from rich.console import Group, RenderableType
from rich.text import Text

from fourfold.retention.reports import Dispute, Dream, DreamStep, Purge, RetentionStatus
from fourfold_services.cli.terminal import line
from fourfold_services.cli.views.notes_view import indent, section
from fourfold_services.format.wording import count, short_id

_HEADINGS = {
    "merged": "Merged",
    "superseded": "Superseded",
    "promoted": "Promoted",
    "active": "Active again",
    "stale": "Stale",
    "review": "For review",
    "archived": "Archived",
}


def retention_status(note: RetentionStatus) -> RenderableType:
    facts = [note.stage, note.kind, count(note.uses, "use")]
    if note.score is not None:
        facts += [f"score {note.score:.2f}", f"idle since {note.idle_since.date()}"]
    return Group(_title_with_id(note.title, note.id), indent(line(" · ".join(facts), "dim")))


def disputes(queued: Iterable[Dispute]) -> list[RenderableType]:
    rows: list[RenderableType] = [
        Group(*map(_title_with_id, one.titles, one.notes), indent(line(one.reason, "yellow")))
        for one in queued
    ]
    advice = "Settle a pair with `fourfold review accept RIGHT WRONG --type supersedes`, "
    advice += "or keep both with `fourfold review reject A B`."
    return section("Disputes for you to settle", [*rows, line(advice, "dim")] if rows else [])


def dream(report: Dream, summary: str) -> list[RenderableType]:
    blocks: list[RenderableType] = [line(summary, "bold")]
    for action, heading in _HEADINGS.items():
        blocks += section(heading, (_step(step) for step in report.steps if step.action == action))
    return blocks + disputes(report.queued)


def purge(report: Purge) -> list[RenderableType]:
    did = "Erased" if report.applied else "Would erase"
    removed = ", ".join(f"{what}: {number:,}" for what, number in sorted(report.removed.items()))
    return [
        line(f"{did} {count(len(report.erased), 'note')}: {' '.join(report.erased)}", "bold")
        if report.erased
        else line("No such note is here.", "bold"),
        *([line(removed)] if removed else []),
        *section("Not here, but kept out from now on", map(line, report.absent)),
        *section("Other notes that say the same", map(line, report.still_in)),
        *section(
            "What a purge cannot reach", (line(f"- {place}") for place in report.beyond_reach)
        ),
    ]


def _step(step: DreamStep) -> RenderableType:
    kept = f"; kept {short_id(step.kept)}" if step.kept else ""
    return Group(_title_with_id(step.title, step.note), indent(line(step.reason + kept, "dim")))


def _title_with_id(title: str, id: str) -> Text:
    return Text.assemble(line(title, "bold"), " ", line(f"({short_id(id)})", "dim"))
