"""The routes of the page's API that report on the whole project."""

from datetime import timedelta
from typing import Annotated, Literal

from fastapi import Query, Request, Response
from pydantic import Field

from fourfold.errors import InputError
from fourfold.graph.note_names import resolve
from fourfold.model import times
from fourfold.model.records import Record
from fourfold.model.replies import Brief
from fourfold.retrieval.query import parse_time_bound
from fourfold.retrieval.surveys import changes as changing
from fourfold.retrieval.surveys.coverage import Coverage
from fourfold.retrieval.surveys.recent import recent_notes
from fourfold.retrieval.surveys.timeline import Timeline
from fourfold_services.runtime.arguments import Arguments
from fourfold_services.server.callers import get_caller
from fourfold_services.server.web.api import DateQuery
from fourfold_services.server.web.checked_route import CallersMemory, api_router, view_of
from fourfold_services.server.web.health_page import HealthPage, health_page
from fourfold_services.server.web.holdings import Holdings, holdings
from fourfold_services.server.web.matrix import matrix_csv

_RECENT = 6
#: A commit's clock may be ahead of the server's, but a plan for next month is no news.
_CLOCK_ERROR = timedelta(days=1)
_CHANGES = 200

router = api_router()


class PeriodQuery(Arguments):
    after: str | None = Field(None, description="A date or time, inclusive.")
    before: str | None = Field(None, description="A date or time, inclusive.")


class TimelineQuery(PeriodQuery):
    service: str | None = None
    limit: int = 2_000


class ChangesQuery(PeriodQuery):
    kind: Literal["configuration"] | None = Field(None, description="Only changes of this kind.")


class IncidentQuery(Arguments):
    id: str = Field(description="An incident's id, a prefix of it, its ref or its path.")


class StartPage(Record):
    holdings: Holdings
    recent: tuple[Brief, ...]


@router.get("/start")
def start(request: Request, memory: CallersMemory) -> StartPage:
    """The project's name, what each domain holds, and the newest notes."""
    return StartPage(
        holdings=holdings(get_caller(request), memory, memory.status()),
        recent=tuple(recent_notes(view_of(memory), times.now() + _CLOCK_ERROR, _RECENT)),
    )


@router.get("/coverage")
def coverage(memory: CallersMemory, arguments: Annotated[DateQuery, Query()]) -> Coverage:
    """The traceability matrix, and its gaps."""
    return memory.coverage(as_of=arguments.as_of)


@router.get(
    "/coverage.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}}
)
def matrix(memory: CallersMemory, arguments: Annotated[DateQuery, Query()]) -> Response:
    """The traceability matrix as CSV. No cell begins a formula."""
    download = {"Content-Disposition": 'attachment; filename="traceability.csv"'}
    return Response(matrix_csv(coverage(memory, arguments)), 200, download, "text/csv")


@router.get("/timeline")
def timeline(memory: CallersMemory, arguments: Annotated[TimelineQuery, Query()]) -> Timeline:
    """Releases, deploys, incidents and decisions by service, newest first."""
    return memory.timeline(**dict(arguments))


@router.get("/changes")
def changes(memory: CallersMemory, arguments: Annotated[ChangesQuery, Query()]) -> changing.Changes:
    """The newest commits and changes of configuration in a period, and how many commits it has."""
    after = parse_time_bound("after", arguments.after, times.moment)
    before = parse_time_bound("before", arguments.before, times.end_of)
    only = arguments.kind is not None
    return changing.changes(view_of(memory), after, before, _CHANGES, only_configuration=only)


@router.get("/lead-up")
def lead_up(memory: CallersMemory, arguments: Annotated[IncidentQuery, Query()]) -> changing.LeadUp:
    """What changed in the three days before an incident, or else last before it."""
    view = view_of(memory)
    if (incident := resolve(view, arguments.id, None)).kind != "incident":
        raise InputError(f"id: {incident.name} is not an incident")
    return changing.lead_up(view, incident)


@router.get("/health")
def health(memory: CallersMemory, request: Request) -> HealthPage:
    """Faults and their next steps, when each source was read, counts, spend and deliveries."""
    return health_page(get_caller(request), memory)
