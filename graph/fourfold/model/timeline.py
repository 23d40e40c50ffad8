"""The steps of an incident, as monitoring reports them one by one."""

from datetime import datetime
from typing import Literal

from pydantic import JsonValue, TypeAdapter, ValidationError

from fourfold.model.drafts import Draft
from fourfold.model.records import Record, Version
from fourfold.model.times import Moment

TIMELINE = "timeline"

StepKind = Literal["triggered", "updated", "note", "resolved"]


class IncidentStep(Record):
    at: Moment
    event: StepKind
    since: Moment | None = None
    """When the incident began, if the step says so."""
    title: str = ""
    text: str = ""
    service: str = ""
    environment: str = ""
    severity: str = ""

    @property
    def began(self) -> datetime:
        return min(self.at, self.since or self.at)

    @property
    def stored(self) -> JsonValue:
        return self.model_dump(mode="json", exclude_defaults=True)


_STEPS = TypeAdapter(list[IncidentStep])


def steps_of(incident: Draft | Version) -> list[IncidentStep]:
    """Return an incident's steps. There are none if `timeline` is absent or has another shape."""
    try:
        return _STEPS.validate_python(incident.attributes.get(TIMELINE, []))
    except ValidationError:
        return []
