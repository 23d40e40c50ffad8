"""Fourfold's own small form, for any script or tool."""

import uuid
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator

from fourfold import Citation, Draft, InputError
from fourfold.model.drafts import MAX_CONTENT, Line
from fourfold.model.identity import digest
from fourfold.model.timeline import IncidentStep, StepKind
from fourfold_services.git.remotes import normalise_remote
from fourfold_services.sources import loose
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.events import operations
from fourfold_services.sources.events.operations import (
    TITLE,
    CiRun,
    Deploy,
    label,
    paragraphs,
    stated,
)
from fourfold_services.sources.events.provider import Body, Event, EventProvider, Handler, Headers

_STEPS: dict[str, StepKind] = {"open": "triggered", "update": "note", "resolved": "resolved"}


def _sha(text: str) -> str:
    if text and not operations.is_sha(text):
        raise ValueError(f"{text!r:.70} is not a commit's sha")
    return text.lower()


Sha = Annotated[str, AfterValidator(_sha)]


class Form(BaseModel):
    model_config = ConfigDict(
        extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    type: Literal["deploy", "incident", "test", "usage", "feedback", "config"]
    id: Line = ""
    at: datetime | None = None
    title: Line = ""
    text: str = Field(default="", max_length=MAX_CONTENT)
    status: Line = ""
    service: Line = ""
    environment: Line = ""
    severity: Line = ""
    version: Line = ""
    sha: Sha = ""
    commits: tuple[Sha, ...] = ()
    branch: Line = ""
    paths: tuple[Line, ...] = ()
    requirement: Line = ""
    metric: Line = ""
    value: Line = ""
    repo: Line = ""
    url: Line = ""

    @field_validator("at", mode="before")
    @classmethod
    def _any_spelling(cls, value: object) -> datetime | None:
        digits = isinstance(value, str) and value.isdecimal() and len(value) > len("20260331")
        if (at := loose.time(int(str(value)) if digits else value)) is None:
            raise ValueError(f"{value!r:.60} is not a time: write 2026-03-31T14:00:00Z")
        return at

    @property
    def repository(self) -> str | None:
        return normalise_remote(self.repo) or self.repo or None

    def need(self, *names: str) -> None:
        if not any(getattr(self, name) for name in names):
            raise InputError(f"{' or '.join(names)}: needed where the type is {self.type}")

    def state(self, *known: str) -> str:
        """The first is the default."""
        if (status := self.status.lower() or known[0]) not in known:
            raise InputError(f"status: for the type {self.type}, give one of {', '.join(known)}")
        return status


def _read(event: Event) -> tuple[Form, datetime, str]:
    """With its time, and the id that it has or is given."""
    given = {name: value for name, value in event.body.items() if value not in (None, "")}
    form = Form.model_validate(given | {"type": event.name})
    at = form.at or event.received
    return form, at, form.id or digest(form.model_dump(exclude={"at"}), at)[:10]


def _deploy(event: Event) -> Sequence[Draft]:
    form, at, id = _read(event)
    form.need("service")
    service, status = event.service(form.service), form.state("succeeded", "failed", "rollback")
    environment = form.environment or "production"
    return [
        Deploy(
            ref=label("deploy", service, environment, id) if form.id else label("deploy", id),
            at=at,
            service=service,
            environment=environment,
            verb="Rolled back" if status == "rollback" else "Deployed",
            version=form.version,
            head=form.sha,
            commits=form.commits,
            failed=status == "failed",
            title=form.title,
            text=form.text,
            repo=form.repository,
            url=form.url,
        ).draft()
    ]


def _incident(event: Event) -> Sequence[Draft]:
    form, at, id = _read(event)
    kind = _STEPS[form.state(*_STEPS)]
    form.need(*(("title", "text") if kind == "triggered" else ("id",)))
    step = IncidentStep(
        at=at,
        event=kind,
        title=form.title or form.text.partition("\n")[0],
        text=form.text or (form.title if kind != "triggered" else ""),
        service=event.service(form.service),
        environment=form.environment,
        severity=form.severity,
    )
    ref = form.id or label("incident", id)
    return [operations.incident_draft(ref, step, url=form.url, repo=form.repository)]


def _test(event: Event) -> Sequence[Draft]:
    form, at, id = _read(event)
    form.need("status")
    return [
        CiRun(
            ref=label("test", id, digest(form.repository, form.title)[:6] if form.id else ""),
            at=at,
            name=form.title or "Tests",
            outcome=form.state("passed", "failed"),
            sha=form.sha,
            branch=form.branch,
            paths=form.paths,
            text=form.text,
            repo=form.repository,
            url=form.url,
        ).draft()
    ]


def _feedback(event: Event) -> Sequence[Draft]:
    form, at, id = _read(event)
    if form.metric or form.value:
        form.need("metric")
        form.need("value")
    form.need("metric", "text", "title")
    figure = form.metric and f"{form.metric}: {form.value}"
    about = Citation(target=form.requirement, quote=f"{event.name} of {form.requirement}")
    attributes = {
        "metric": form.metric,
        "value": form.value,
        "service": event.service(form.service),
    }
    draft = _note(form, at, label(event.name, id), paragraphs(form.title, figure, form.text))
    return [
        Draft(
            **draft,
            domain="requirements",
            kind="feedback",
            citations=(about,) if form.requirement else (),
            attributes=stated(attributes),
        )
    ]


def _config(event: Event) -> Sequence[Draft]:
    form, at, id = _read(event)
    form.need("title", "text")
    where = stated({"service": event.service(form.service), "environment": form.environment})
    draft = _note(form, at, label("config", id), paragraphs(form.title, form.text))
    return [Draft(**draft, domain="infrastructure", kind="config", attributes=where)]


def _note(form: Form, at: datetime, ref: str, content: str) -> Body:
    title = clip(content.partition("\n")[0], TITLE)
    place = {"repo": form.repository, "url": form.url or None}
    return {"ref": ref, "title": title, "content": content, "at": at, "changed": at} | place


def _key_of(headers: Headers, body: Body) -> str:
    """With nothing to tell it by, "deployed again" is another deploy."""
    known = body.get("id") or body.get("at")
    return headers.get("idempotency-key") or ("" if known else uuid.uuid4().hex)


PROVIDER = EventProvider(
    name="generic",
    event_of=lambda headers, body: loose.text(body, "type").lower(),
    key_of=_key_of,
    checked_at_once=True,
    handlers={
        "deploy": Handler(_deploy, "infrastructure"),
        "incident": Handler(_incident, "infrastructure"),
        "config": Handler(_config, "infrastructure"),
        "test": Handler(_test, "code"),
        "usage": Handler(_feedback, "requirements"),
        "feedback": Handler(_feedback, "requirements"),
    },
)
GENERIC = PROVIDER
