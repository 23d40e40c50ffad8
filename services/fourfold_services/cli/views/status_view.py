"""How a store's health, a tuning and the LLM's cost read in a terminal."""

from collections.abc import Mapping
from datetime import datetime

from rich.console import RenderableType
from rich.text import Text

from fourfold.model.replies import Estimate, Health, Tuning, Usage
from fourfold_services.cli.terminal import line
from fourfold_services.cli.views.notes_view import section
from fourfold_services.format.gaps import gap_line
from fourfold_services.format.wording import count, tally


def health(
    status: Health, store: str, events: Mapping[str, object], read: Mapping[str, datetime]
) -> list[RenderableType]:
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
    rows += [(name.replace("_", " "), _as_text(value)) for name, value in events.items() if value]
    rows += [("last read", f"{when:%F %H:%M} UTC, {source}") for source, when in read.items()]
    return table(rows + (spending(status.llm) if status.llm else []))


def gaps(empty: Mapping[str, str]) -> list[RenderableType]:
    return [*section("Empty domains", (line(gap_line(*gap)) for gap in empty.items()))]


def _as_text(value: object) -> str:
    if isinstance(value, dict):
        return tally(value)
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def table(rows: list[tuple[str, str]]) -> list[RenderableType]:
    return [Text.assemble((f"{label:15} ", "bold"), line(value)) for label, value in rows]


def estimate(guess: Estimate) -> str:
    if not guess.calls:
        return "There is nothing to ask the LLM."
    price = "its price is not known" if guess.cost is None else f"about ${guess.cost:,.4f}"
    return (
        f"{count(guess.notes, 'note')} for {guess.model}: about {count(guess.calls, 'call')}, "
        f"{guess.input_tokens:,} tokens in and {guess.output_tokens:,} out; {price}."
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
