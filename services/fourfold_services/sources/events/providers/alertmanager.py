"""Alertmanager's groups of alerts."""

from collections.abc import Sequence

from fourfold import Draft
from fourfold.model.drafts import MAX_LINE
from fourfold.model.identity import digest
from fourfold.model.timeline import IncidentStep
from fourfold.schema.domains.infrastructure import REHEARSAL_ENVIRONMENT
from fourfold_services.sources import loose
from fourfold_services.sources.clipping import first_characters
from fourfold_services.sources.events.operations import incident_draft, paragraphs
from fourfold_services.sources.events.provider import (
    Event,
    EventProvider,
    Handler,
    Skip,
    needed_time,
)

_SERVICES = ("service", "app", "application", "deployment", "job")
_ENVIRONMENTS = ("environment", "env", "stage")
#: These name the environment only by convention, so only a rehearsal's name is believed.
_PLACES = ("namespace", "cluster")
#: The alerts that Prometheus's operator keeps firing on purpose.
_NO_TROUBLE = "none"


def _alerts(event: Event) -> Sequence[Draft]:
    alerts = loose.items(event.body, "alerts")
    real = [alert for alert in alerts if loose.text(alert, "labels", "severity") != _NO_TROUBLE]
    if not real:
        raise Skip("the group holds no alert of any severity")
    return [_alert(event, alert) for alert in real]


def _alert(event: Event, alert: object) -> Draft:
    labels = {name: loose.text(value) for name, value in loose.table(alert, "labels").items()}
    said = loose.table(event.body, "commonAnnotations") | loose.table(alert, "annotations")
    began = needed_time(alert, "startsAt")
    resolved = (loose.text(alert, "status") or loose.text(event.body, "status")) == "resolved"
    # The year 1 stands for no time, and a firing alert's end is only a forecast.
    at = max(began, loose.time(alert, "endsAt") or began) if resolved else began
    places = filter(REHEARSAL_ENVIRONMENT.search, (labels.get(name, "") for name in _PLACES))
    step = IncidentStep(
        at=at,
        event="resolved" if resolved else "triggered",
        since=began if at > began else None,
        title=loose.text(said, "summary") or labels.get("alertname") or "Alert",
        text=paragraphs(
            loose.text(said, "description") or loose.text(said, "message"),
            "Labels: " + ", ".join(f"{name} {value}" for name, value in sorted(labels.items())),
        ),
        service=event.service(*(labels.get(name, "") for name in _SERVICES)),
        environment=next(filter(None, [*map(labels.get, _ENVIRONMENTS), *places]), ""),
        severity=labels.get("severity", ""),
    )
    # A fingerprint is a hash of the labels too, but some versions send none.
    name = f"alert-{digest(labels)[:10]}"
    url = first_characters(loose.text(alert, "generatorURL"), MAX_LINE)
    return incident_draft(f"{name}-{began:%Y%m%d}", step, url=url, thread=name)


PROVIDER = EventProvider(
    name="alertmanager",
    event_of=lambda headers, body: "alerts" if "alerts" in body else "",
    handlers={"alerts": Handler(_alerts, "infrastructure")},
)
