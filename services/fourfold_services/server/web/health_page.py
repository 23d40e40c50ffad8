"""A project's health: its faults with what to do about each, and when its sources were read."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from fourfold import Memory
from fourfold.errors import AccessError
from fourfold.model import times
from fourfold.model.records import Record
from fourfold.model.replies import Health
from fourfold.model.times import Moment
from fourfold_services.config.settings import Settings
from fourfold_services.format.wording import count
from fourfold_services.ingest import behind
from fourfold_services.ingest.last_read import last_reads
from fourfold_services.server.callers import Caller
from fourfold_services.server.web.holdings import Holdings, holdings
from fourfold_services.webhooks.worker import status_rows

#: A source that nothing else vouches for is taken to be out of date after a working week.
_OLD = timedelta(days=7)
#: A scheduled pull is overdue once it has missed this many rounds.
_ROUNDS = 3


class Fault(Record):
    problem: str
    next_step: str
    """Backticks mark a command."""
    cause: str | None = None
    """An error's own words."""
    is_failure: bool = False
    """Something has failed, and is not only late."""


class SourceRead(Record):
    name: str
    at: Moment
    command: str
    """What reads it again."""


class HealthPage(Health):
    holdings: Holdings
    faults: tuple[Fault, ...]
    sources: tuple[SourceRead, ...]
    compared: bool
    """Whether the store was compared with a checkout."""
    webhooks: dict[str, JsonValue]
    partial: bool
    """Whether the token sees only part of the project. If so, sources, spend and deliveries are
    left out."""


def health_page(caller: Caller, memory: Memory) -> HealthPage:
    project, health, now = caller.project, memory.status(), times.now()
    try:
        webhooks, partial = to_jsonable_python(status_rows(memory, project.settings)), False
    except AccessError:
        webhooks, partial = {}, True
    # The holder of a token works in a clone that the server cannot see.
    compared = caller.grant is None and project.checkout is not None
    lag = behind(memory, project.root) if compared else None
    read = last_reads(memory)
    vouched = [f"ingest {project.repo}"] if compared else []
    scheduling = project.settings if caller.is_in_servers_project and not partial else None
    faults = [
        *_jobs(health),
        *_llm(health, now),
        *_deliveries(webhooks),
        *_behind(lag),
        *_unread({k: at for k, at in read.items() if k not in vouched}, scheduling, now),
    ]
    return HealthPage(
        **dict(health),
        holdings=holdings(caller, memory, health),
        faults=tuple(sorted(faults, key=lambda fault: not fault.is_failure)),
        sources=tuple(
            SourceRead(name=_name(k), at=at, command=_command(k)) for k, at in read.items()
        ),
        compared=compared,
        webhooks=webhooks,
        partial=partial,
    )


def _behind(notice: str | None) -> Iterator[Fault]:
    if notice:
        problem, _, advice = notice.rpartition(": ")
        yield Fault(problem=problem, next_step=advice)


def _unread(read: dict[str, datetime], settings: Settings | None, now: datetime) -> Iterator[Fault]:
    """Yield the sources that are overdue. `settings` schedule the project's pulls."""
    unscheduled = dict(read)
    for entry in settings.pull if settings else ():
        tracker, _, target = entry.lower().partition(" ")
        own = [
            k for k in read if k.startswith(f"{tracker} ") and k.lower().endswith(target.strip())
        ]
        last = max((unscheduled.pop(source, read[source]) for source in own), default=None)
        if not last or (
            settings and now - last > timedelta(minutes=_ROUNDS * settings.pull_minutes)
        ):
            since = f"since {last:%F %H:%M} UTC" if last else "yet"
            yield Fault(
                problem=f"The scheduled pull of {entry} has not succeeded {since}",
                next_step=f"Run `fourfold pull {entry}`, which says why if it fails.",
            )
    for source, at in unscheduled.items():
        if now - at > _OLD:
            yield Fault(
                problem=f"{_name(source)} was last read on {at:%F}",
                next_step=f"Run `{_command(source)}` in its clone.",
            )


def _jobs(health: Health) -> Iterator[Fault]:
    for job in (job for job in health.jobs if job.failed):
        yield Fault(
            problem=f"{count(job.failed, 'job')} failed at “{job.stage}”",
            cause=job.error,
            next_step="Run `fourfold doctor` and mend the cause. They are then tried again.",
            is_failure=True,
        )
    # Without a model or an LLM, their jobs wait for good, and that is as it was asked for.
    optional = ("refine",) if health.model else ("refine", "embed")
    if waiting := sum(job.waiting - job.failed for job in health.jobs if job.stage not in optional):
        yield Fault(
            problem=f"{count(waiting, 'job')} not yet done, so answers may miss notes or links",
            next_step="Keep this server running, or run `fourfold ingest .` to finish them now.",
        )


def _llm(health: Health, now: datetime) -> Iterator[Fault]:
    if (usage := health.llm) and (usage.faults_in_a_row or (usage.paused_until or now) > now):
        yield Fault(
            problem="The LLM judge is not working",
            cause=usage.last_fault,
            next_step="Check its key and `FOURFOLD_LLM`, then run `fourfold refine`.",
            is_failure=True,
        )


def _deliveries(webhooks: dict[str, JsonValue]) -> Iterator[Fault]:
    deliveries, unmapped = webhooks.get("deliveries"), webhooks.get("unmapped_services")
    if isinstance(deliveries, dict) and isinstance(failed := deliveries.get("failed"), int):
        yield Fault(
            problem=f"{failed:,} of the webhooks' deliveries failed",
            next_step="`fourfold deliveries` says why, and with `--replay` it tries them again.",
            is_failure=True,
        )
    if isinstance(unmapped, list):
        yield Fault(
            problem="Webhooks name services that the settings do not",
            cause=", ".join(map(str, unmapped)),
            next_step="List each under `[services]` in `fourfold.toml`, with its other names.",
        )


def _name(source: str) -> str:
    reader, _, target = source.partition(" ")
    return f"The repository {target}" if reader == "ingest" else f"The tracker {target} ({reader})"


def _command(source: str) -> str:
    return "fourfold ingest ." if source.startswith("ingest ") else f"fourfold pull {source}"
