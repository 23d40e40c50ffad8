"""Reads Fourfold's own event format, which any script or tool can send."""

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
from fourfold_services.sources import json_fields
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.events import operations
from fourfold_services.sources.events.operations import (
    MAX_TITLE,
    CiRun,
    Deploy,
    join_paragraphs,
    make_ref,
    without_empty,
)
from fourfold_services.sources.events.provider import Body, Event, EventProvider, Handler, Headers

_STEPS: dict[str, StepKind] = {"open": "triggered", "update": "note", "resolved": "resolved"}


def _sha(text: str) -> str:
    if text and not operations.is_sha(text):
        raise ValueError(f"{text!r:.70} is not a commit's sha")
    return text.lower()


Sha = Annotated[str, AfterValidator(_sha)]


class GenericEvent(BaseModel):
    """The fields of a generic event."""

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
    def _parse_time(cls, value: object) -> datetime | None:
        digits = isinstance(value, str) and value.isdecimal() and len(value) > len("20260331")
        if (at := json_fields.time(int(str(value)) if digits else value)) is None:
            raise ValueError(f"{value!r:.60} is not a time: write 2026-03-31T14:00:00Z")
        return at

    @property
    def repository(self) -> str | None:
        return normalise_remote(self.repo) or self.repo or None

    def require_one_of(self, *names: str) -> None:
        """Raise InputError unless at least one of these fields is given."""
        if not any(getattr(self, name) for name in names):
            raise InputError(f"{' or '.join(names)}: needed where the type is {self.type}")

    def checked_status(self, *known: str) -> str:
        """Return the status, which must be one of `known`. The first of them is the default."""
        if (status := self.status.lower() or known[0]) not in known:
            raise InputError(f"status: for the type {self.type}, give one of {', '.join(known)}")
        return status


def _parse(event: Event) -> tuple[GenericEvent, datetime, str]:
    """Return the event's fields, its time, and its id, which is derived from them if it
    has none.
    """
    given = {name: value for name, value in event.body.items() if value not in (None, "")}
    fields = GenericEvent.model_validate(given | {"type": event.name})
    at = fields.at or event.received
    return fields, at, fields.id or digest(fields.model_dump(exclude={"at"}), at)[:10]


def _deploy(event: Event) -> Sequence[Draft]:
    fields, at, id = _parse(event)
    fields.require_one_of("service")
    service, status = (
        event.service(fields.service),
        fields.checked_status("succeeded", "failed", "rollback"),
    )
    environment = fields.environment or "production"
    return [
        Deploy(
            ref=make_ref("deploy", service, environment, id)
            if fields.id
            else make_ref("deploy", id),
            at=at,
            service=service,
            environment=environment,
            verb="Rolled back" if status == "rollback" else "Deployed",
            version=fields.version,
            head=fields.sha,
            commits=fields.commits,
            failed=status == "failed",
            title=fields.title,
            text=fields.text,
            repo=fields.repository,
            url=fields.url,
        ).draft()
    ]


def _incident(event: Event) -> Sequence[Draft]:
    fields, at, id = _parse(event)
    kind = _STEPS[fields.checked_status(*_STEPS)]
    fields.require_one_of(*(("title", "text") if kind == "triggered" else ("id",)))
    step = IncidentStep(
        at=at,
        event=kind,
        title=fields.title or fields.text.partition("\n")[0],
        text=fields.text or (fields.title if kind != "triggered" else ""),
        service=event.service(fields.service),
        environment=fields.environment,
        severity=fields.severity,
    )
    ref = fields.id or make_ref("incident", id)
    return [operations.incident_draft(ref, step, url=fields.url, repo=fields.repository)]


def _test(event: Event) -> Sequence[Draft]:
    fields, at, id = _parse(event)
    fields.require_one_of("status")
    return [
        CiRun(
            ref=make_ref(
                "test", id, digest(fields.repository, fields.title)[:6] if fields.id else ""
            ),
            at=at,
            name=fields.title or "Tests",
            outcome=fields.checked_status("passed", "failed"),
            sha=fields.sha,
            branch=fields.branch,
            paths=fields.paths,
            text=fields.text,
            repo=fields.repository,
            url=fields.url,
        ).draft()
    ]


def _feedback(event: Event) -> Sequence[Draft]:
    fields, at, id = _parse(event)
    if fields.metric or fields.value:
        fields.require_one_of("metric")
        fields.require_one_of("value")
    fields.require_one_of("metric", "text", "title")
    figure = fields.metric and f"{fields.metric}: {fields.value}"
    about = Citation(target=fields.requirement, quote=f"{event.name} of {fields.requirement}")
    attributes = {
        "metric": fields.metric,
        "value": fields.value,
        "service": event.service(fields.service),
    }
    draft = _common_fields(
        fields, at, make_ref(event.name, id), join_paragraphs(fields.title, figure, fields.text)
    )
    return [
        Draft(
            **draft,
            domain="requirements",
            kind="feedback",
            citations=(about,) if fields.requirement else (),
            attributes=without_empty(attributes),
        )
    ]


def _config(event: Event) -> Sequence[Draft]:
    fields, at, id = _parse(event)
    fields.require_one_of("title", "text")
    where = without_empty(
        {"service": event.service(fields.service), "environment": fields.environment}
    )
    draft = _common_fields(
        fields, at, make_ref("config", id), join_paragraphs(fields.title, fields.text)
    )
    return [Draft(**draft, domain="infrastructure", kind="config", attributes=where)]


def _common_fields(fields: GenericEvent, at: datetime, ref: str, content: str) -> Body:
    title = clip(content.partition("\n")[0], MAX_TITLE)
    place = {"repo": fields.repository, "url": fields.url or None}
    return {"ref": ref, "title": title, "content": content, "at": at, "changed": at} | place


def _key_of(headers: Headers, body: Body) -> str:
    """Return the key that detects a redelivery. An event with no id and no time is always a new
    one.
    """
    known = body.get("id") or body.get("at")
    return headers.get("idempotency-key") or ("" if known else uuid.uuid4().hex)


PROVIDER = EventProvider(
    name="generic",
    event_of=lambda headers, body: json_fields.text(body, "type").lower(),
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
