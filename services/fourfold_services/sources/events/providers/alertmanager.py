"""Turns Alertmanager's groups of alerts into incidents."""

from collections.abc import Sequence

from fourfold import Draft
from fourfold.model.drafts import MAX_LINE
from fourfold.model.identity import digest
from fourfold.model.timeline import IncidentStep
from fourfold.schema.domains.infrastructure import NON_PRODUCTION_ENVIRONMENT
from fourfold_services.sources import json_fields
from fourfold_services.sources.clipping import first_characters
from fourfold_services.sources.events.operations import incident_draft, join_paragraphs
from fourfold_services.sources.events.provider import (
    Event,
    EventProvider,
    Handler,
    Skip,
    required_time,
)

_SERVICE_LABELS = ("service", "app", "application", "deployment", "job")
_ENVIRONMENT_LABELS = ("environment", "env", "stage")
#: These labels name the environment only by convention, so they count only if they name a test
#: environment.
_CLUSTER_LABELS = ("namespace", "cluster")
#: The severity of the alerts that the Prometheus operator keeps firing on purpose.
_HEARTBEAT_SEVERITY = "none"


def _alerts(event: Event) -> Sequence[Draft]:
    alerts = json_fields.items(event.body, "alerts")
    real = [
        alert
        for alert in alerts
        if json_fields.text(alert, "labels", "severity") != _HEARTBEAT_SEVERITY
    ]
    if not real:
        raise Skip("the group holds no alert of any severity")
    return [_alert(event, alert) for alert in real]


def _alert(event: Event, alert: object) -> Draft:
    labels = {
        name: json_fields.text(value)
        for name, value in json_fields.mapping(alert, "labels").items()
    }
    annotations = json_fields.mapping(event.body, "commonAnnotations") | json_fields.mapping(
        alert, "annotations"
    )
    began = required_time(alert, "startsAt")
    resolved = (
        json_fields.text(alert, "status") or json_fields.text(event.body, "status")
    ) == "resolved"
    # The year 1 stands for no time, and a firing alert's end is only a forecast.
    at = max(began, json_fields.time(alert, "endsAt") or began) if resolved else began
    places = filter(
        NON_PRODUCTION_ENVIRONMENT.search, (labels.get(name, "") for name in _CLUSTER_LABELS)
    )
    step = IncidentStep(
        at=at,
        event="resolved" if resolved else "triggered",
        since=began if at > began else None,
        title=json_fields.text(annotations, "summary") or labels.get("alertname") or "Alert",
        text=join_paragraphs(
            json_fields.text(annotations, "description")
            or json_fields.text(annotations, "message"),
            "Labels: " + ", ".join(f"{name} {value}" for name, value in sorted(labels.items())),
        ),
        service=event.service(*(labels.get(name, "") for name in _SERVICE_LABELS)),
        environment=next(filter(None, [*map(labels.get, _ENVIRONMENT_LABELS), *places]), ""),
        severity=labels.get("severity", ""),
    )
    # A fingerprint is a hash of the labels too, but some versions send none.
    name = f"alert-{digest(labels)[:10]}"
    url = first_characters(json_fields.text(alert, "generatorURL"), MAX_LINE)
    return incident_draft(f"{name}-{began:%Y%m%d}", step, url=url, thread=name)


PROVIDER = EventProvider(
    name="alertmanager",
    event_of=lambda headers, body: "alerts" if "alerts" in body else "",
    handlers={"alerts": Handler(_alerts, "infrastructure")},
)
