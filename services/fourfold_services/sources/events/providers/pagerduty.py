"""Reads PagerDuty's webhook events (version 3)."""

from collections.abc import Sequence

from fourfold import Draft
from fourfold.model.timeline import IncidentStep, StepKind
from fourfold_services.sources import json_fields
from fourfold_services.sources.events import signatures
from fourfold_services.sources.events.operations import incident_draft
from fourfold_services.sources.events.provider import (
    Event,
    EventProvider,
    Handler,
    Skip,
    required_text,
    required_time,
)

_STEPS: dict[str, StepKind] = {
    "incident.triggered": "triggered",
    "incident.reopened": "triggered",
    "incident.acknowledged": "updated",
    "incident.priority_updated": "updated",
    "incident.service_updated": "updated",
    "incident.resolved": "resolved",
    "incident.annotated": "note",
    "incident.status_update_published": "note",
}


def _step(event: Event) -> Sequence[Draft]:
    data, kind = json_fields.mapping(event.body, "event", "data"), _STEPS[event.name]
    incident = json_fields.mapping(data, "incident") if kind == "note" else data
    step = IncidentStep(
        at=required_time(event.body, "event", "occurred_at"),
        event=kind,
        since=json_fields.time(incident, "created_at"),
        title=json_fields.text(incident, "title") or json_fields.text(incident, "summary"),
        text=json_fields.text(data, "content") or json_fields.text(data, "message"),
        service=event.service(
            *(json_fields.text(incident, "service", k) for k in ("summary", "id"))
        ),
        severity=json_fields.text(incident, "priority", "summary")
        or json_fields.text(incident, "urgency"),
    )
    return [
        incident_draft(
            required_text(incident, "id"), step, url=json_fields.text(incident, "html_url")
        )
    ]


def _ping(event: Event) -> Sequence[Draft]:
    raise Skip("a ping only tests the hook")


PROVIDER = EventProvider(
    name="pagerduty",
    event_of=lambda headers, body: json_fields.text(body, "event", "event_type"),
    key_of=lambda headers, body: headers.get("x-webhook-id", ""),
    verify=signatures.pagerduty,
    handlers=dict.fromkeys(_STEPS, Handler(_step, "infrastructure"))
    | {"pagey.ping": Handler(_ping, None)},
)
