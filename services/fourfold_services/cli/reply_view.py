"""Whole replies, as a person reads them."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress

from rich.console import RenderableType
from rich.text import Text

from fourfold import Memory
from fourfold.errors import NotFoundError
from fourfold.model.records import Finding, Link, Revision
from fourfold.model.replies import Added, Detail, Estimate, Health, Tuning, Usage
from fourfold_services.cli import notes_view as view
from fourfold_services.cli.terminal import count, line, plain
from fourfold_services.ingest import Report

_OUTCOMES = {"new": "Added", "changed": "Changed", "unchanged": "Already known"}


def names(memory: Memory, records: Iterable[Link | Revision | Finding]) -> view.Names:
    """The notes that these records speak of by id."""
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
            (found[id],) = memory.get([id])
    return found


def added(reply: Added, known: view.Names) -> list[RenderableType]:
    note = reply.note
    known = {**known, **{n.id: n for n in (note, *reply.related, *reply.limits)}}
    return [
        Text.assemble(f"{_OUTCOMES[reply.outcome]}: ", view.title(note)),
        view.indented(view.facts(note)),
        *view.section(
            "Links", (view.link(k, note.id, known) for k in reply.links + reply.doubtful)
        ),
        *view.section("Revisions", (view.revision(r, known) for r in reply.revisions)),
        *view.section("Findings", (view.finding(f, known) for f in reply.findings)),
        *view.section("Limits that it may break", map(view.brief, reply.limits)),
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
        view.indented(view.facts(note), *(line(f"{k}: {v}", "dim") for k, v in about if v)),
        Text(),
        plain(note.content.strip()),
        *view.section("Context", [plain(note.context)] if note.context else []),
        *view.section("Links", (view.link(link, note.id, known) for link in note.links)),
        *view.section("Revisions", (view.revision(r, known) for r in note.revisions)),
        *view.section("Findings", (view.finding(f, known) for f in note.findings)),
        *view.section("Earlier versions", map(line, history)),
    ]


def ingested(report: Report) -> list[RenderableType]:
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


def health(status: Health, store: str, events: Mapping[str, object]) -> list[RenderableType]:
    rows = [("store", store), ("project", status.project), ("model", status.model or "none yet")]
    rows += [(domain, tally(kinds)) for domain, kinds in status.notes.items()] or [
        ("notes", "none")
    ]
    rows += [("links", tally(status.links)), ("findings", tally(status.findings))]
    rows += [
        (f"{job.stage} jobs", tally({"waiting": job.waiting, "failed": job.failed}) + last)
        for job in status.jobs
        for last in [f"; last error: {job.error}" if job.error else ""]
    ]
    rows += [(name.replace("_", " "), _spelled(value)) for name, value in events.items() if value]
    return table(rows + (spending(status.llm) if status.llm else []))


def _spelled(value: object) -> str:
    if isinstance(value, dict):
        return tally(value)
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def table(rows: list[tuple[str, str]]) -> list[RenderableType]:
    return [Text.assemble((f"{label:15} ", "bold"), line(value)) for label, value in rows]


def estimate(likely: Estimate) -> str:
    if not likely.calls:
        return "There is nothing to ask the LLM."
    price = "its price is not known" if likely.cost is None else f"about ${likely.cost:,.4f}"
    return (
        f"{count(likely.notes, 'note')} for {likely.model}: about {count(likely.calls, 'call')}, "
        f"{likely.input_tokens:,} tokens in and {likely.output_tokens:,} out; {price}."
    )


def tuning(fit: Tuning) -> list[str]:
    if fit.verdicts < fit.needed:
        return [
            f"Tuning needs {fit.needed} verdicts on the local judge's links, and there are "
            f"{fit.verdicts}. Give more with `fourfold review accept` and `reject`."
        ]
    scores = (
        f"Of {fit.verdicts} verdicts, the threshold in use gets {fit.right_before} right. "
        f"Thresholds fitted without the verdict that they judge get {fit.right_after} right."
    )
    move = f"from {fit.threshold_before:g} to {fit.threshold_after:g}"
    if fit.applied:
        return [scores, f"The threshold has moved {move}. `fourfold tune --undo` moves it back."]
    if fit.right_after > fit.right_before:
        return [scores, f"The threshold would move {move}."]
    return [scores, f"That is no gain, so it stays at {fit.threshold_before:g}."]


def spending(usage: Usage) -> list[tuple[str, str]]:
    spent = (
        f"{count(usage.calls, 'call')}, {usage.input_tokens:,} tokens in and "
        f"{usage.output_tokens:,} out, ${usage.cost:,.4f}"
    )
    if usage.unpriced_calls:
        spent += f" ({count(usage.unpriced_calls, 'call')} of unknown price)"
    rows = [
        ("llm", f"{usage.model}: {spent}" if usage.calls else "no calls yet"),
        ("llm faults", tally(usage.faults) if usage.faults else ""),
        ("llm last fault", usage.last_fault or ""),
        ("llm paused", f"until {usage.paused_until:%F %T} UTC" if usage.paused_until else ""),
        ("llm dropped", tally(usage.dropped) if usage.dropped else ""),
    ]
    return [(label, value) for label, value in rows if value]


def tally(numbers: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in numbers.items() if number) or "none"
