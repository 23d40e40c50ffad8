"""What `add`, `show` and `ingest` answer, as a person reads it."""

import json
from collections.abc import Iterable
from contextlib import suppress

from rich.console import RenderableType
from rich.text import Text

from fourfold.errors import NotFoundError
from fourfold.memory import MemoryAPI
from fourfold.model.records import Finding, Link, Revision
from fourfold.model.replies import Added, Detail
from fourfold_services.cli.terminal import line, plain
from fourfold_services.cli.views import notes_view as view
from fourfold_services.format.wording import count, tally
from fourfold_services.ingest import IngestReport

_OUTCOMES = {"new": "Added", "changed": "Changed", "unchanged": "Already known"}


def mentioned_notes(
    memory: MemoryAPI, records: Iterable[Link | Revision | Finding], as_of: str | None = None
) -> view.Names:
    """Return the notes that these records name by id, as they read on that date."""
    ids: set[str] = set()
    for record in records:
        if isinstance(record, Link):
            ids |= record.ends
        else:
            ids |= {
                record.note,
                *(record.against if isinstance(record, Finding) else record.evidence),
            }
    found = {}
    for id in ids:
        with suppress(NotFoundError):  # It may be someone else's private note.
            (found[id],) = memory.get([id], as_of=as_of)
    return found


def added_note(reply: Added, known: view.Names) -> list[RenderableType]:
    note = reply.note
    known = {**known, **{n.id: n for n in (note, *reply.related, *reply.limits)}}
    raise_it = f"If it breaks one: fourfold review accept {note.id[:8]} NOTE --type conflicts_with"
    limits = [*map(view.brief, reply.limits), line(raise_it, "dim")] if reply.limits else []
    return [
        Text.assemble(f"{_OUTCOMES[reply.outcome]}: ", view.title(note)),
        view.indent(view.facts(note)),
        *view.section(
            "Links", (view.link(k, note.id, known) for k in reply.links + reply.doubtful)
        ),
        *view.section("Revisions", (view.revision(r, known) for r in reply.revisions)),
        *view.section("Findings", (view.finding(f, known) for f in reply.findings)),
        *view.section("Limits and decisions to check it against", limits),
    ]


def detail(note: Detail, known: view.Names) -> list[RenderableType]:
    attributes = {
        name: ", ".join(note.strings(name)) or json.dumps(value, ensure_ascii=False)
        for name, value in note.attributes.items()
    }
    about = [
        ("domain", note.domain),
        ("stage", "" if note.stage == "active" else note.stage),
        ("repo", note.repo),
        ("author", f"{note.author} (private)" if note.private else note.author),
        ("url", note.url),
        ("keywords", ", ".join(note.keywords)),
        ("tags", ", ".join(note.tags)),
        *attributes.items(),
    ]
    history = (f"version {v.version} · {v.changed.date()} · {v.title}" for v in note.history)
    return [
        view.title(note),
        view.indent(view.facts(note), *(line(f"{k}: {v}", "dim") for k, v in about if v)),
        Text(),
        plain(note.content.strip()),
        *view.section("Context", [plain(note.context)] if note.context else []),
        *view.section("Links", (view.link(link, note.id, known) for link in note.links)),
        *view.section("Revisions", (view.revision(r, known) for r in note.revisions)),
        *view.section("Findings", (view.finding(f, known) for f in note.findings)),
        *view.section("Earlier versions", map(line, history)),
    ]


def ingest_report(report: IngestReport) -> list[RenderableType]:
    outcomes = report.model_dump(include={"new", "changed", "unchanged", "retired"})
    skipped = (
        f"{s.reason}: {s.count:,} ({', '.join(s.examples)}{', …' * (s.count > len(s.examples))})"
        for s in report.skipped
    )
    return [
        line(f"{count(sum(report.kinds.values()), 'note')}: {tally(outcomes)}", "bold"),
        *([line(tally(report.kinds))] if report.kinds else []),
        *view.section("Skipped", map(line, skipped)),
    ]
