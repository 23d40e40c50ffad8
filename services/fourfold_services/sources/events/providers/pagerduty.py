"""PagerDuty's events, in version 3."""

from collections.abc import Sequence

from fourfold import Draft
from fourfold.model.timeline import IncidentStep, StepKind
from fourfold_services.sources import loose
from fourfold_services.sources.events import signatures
from fourfold_services.sources.events.operations import incident_draft
from fourfold_services.sources.events.provider import (
    Event,
    EventProvider,
    Handler,
    Skip,
    needed,
    needed_time,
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
    data, kind = loose.table(event.body, "event", "data"), _STEPS[event.name]
    incident = loose.table(data, "incident") if kind == "note" else data
    step = IncidentStep(
        at=needed_time(event.body, "event", "occurred_at"),
        event=kind,
        since=loose.time(incident, "created_at"),
        title=loose.text(incident, "title") or loose.text(incident, "summary"),
        text=loose.text(data, "content") or loose.text(data, "message"),
        service=event.service(*(loose.text(incident, "service", k) for k in ("summary", "id"))),
        severity=loose.text(incident, "priority", "summary") or loose.text(incident, "urgency"),
    )
    return [incident_draft(needed(incident, "id"), step, url=loose.text(incident, "html_url"))]


def _ping(event: Event) -> Sequence[Draft]:
    raise Skip("a ping only tests the hook")


PROVIDER = EventProvider(
    name="pagerduty",
    event_of=lambda headers, body: loose.text(body, "event", "event_type"),
    key_of=lambda headers, body: headers.get("x-webhook-id", ""),
    verify=signatures.pagerduty,
    handlers=dict.fromkeys(_STEPS, Handler(_step, "infrastructure"))
    | {"pagey.ping": Handler(_ping, None)},
)
