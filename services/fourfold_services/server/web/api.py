"""The JSON API under the web page. FastAPI makes its OpenAPI description from these routes.

To add a route, write a function whose parameter `arguments` is an `Arguments` model. `CheckedRoute`
has authenticated the caller and checked the arguments before the function runs.
"""

from typing import Annotated

from fastapi import Query, Request, Response
from pydantic import Field, JsonValue
from pydantic_core import to_jsonable_python

from fourfold.errors import AccessError
from fourfold.model.records import Record
from fourfold.model.replies import Answer, Brief, Detail, Health
from fourfold.retrieval.surveys.coverage import Coverage
from fourfold.retrieval.surveys.timeline import Timeline
from fourfold_services.lines import answering
from fourfold_services.runtime.arguments import Arguments
from fourfold_services.server.callers import get_caller
from fourfold_services.server.web.checked_route import CallersMemory, api_router
from fourfold_services.server.web.history import HistoryChange, changes
from fourfold_services.server.web.matrix import matrix_csv
from fourfold_services.server.web.rendering import render_html, safe_url
from fourfold_services.webhooks.worker import status_rows

router = api_router()


class DateQuery(Arguments):
    as_of: str | None = Field(None, description="A date or time. A bare date means its end, UTC.")


class WhyQuery(DateQuery):
    q: str = Field(description="A question, a path, PATH:LINE, a symbol, a sha or a ref.")
    limit: int = Field(8, description="At most this many notes.")


class NoteQuery(DateQuery):
    id: str = Field(description="An id, a prefix of one, a ref or a path.")


class TimelineQuery(Arguments):
    service: str | None = None
    after: str | None = Field(None, description="A date or time, inclusive.")
    before: str | None = Field(None, description="A date or time, inclusive.")
    limit: int = 2_000


class NotePage(Record):
    note: Detail
    """Its earlier versions are in `changes`, not in `history`."""
    html: str
    """The content as HTML. Scripts, styles, images and HTML in the content are not passed on."""
    source_url: str | None
    """The note's `url`, if that is safe to follow."""
    changes: tuple[HistoryChange, ...]
    """Newest first."""
    change_count: int
    related: dict[str, Brief]


class HealthPage(Health):
    webhooks: dict[str, JsonValue]
    partial: bool
    """Whether the token sees only part of the project. If so, spend and deliveries are left out."""


@router.get("/why")
def why(request: Request, memory: CallersMemory, arguments: Annotated[WhyQuery, Query()]) -> Answer:
    """The notes that answer a question, with the links between them and their findings."""
    return answering.why(
        get_caller(request).project,
        memory,
        arguments.q,
        limit=arguments.limit,
        as_of=arguments.as_of,
    )


@router.get("/note")
def note(memory: CallersMemory, arguments: Annotated[NoteQuery, Query()]) -> NotePage:
    """One note with its rendered text, its links, and its history as before and after."""
    report = memory.dossier(arguments.id, as_of=arguments.as_of)
    return NotePage(
        note=report.note.but(history=()),
        html=render_html(report.note),
        source_url=safe_url(report.note.url),
        changes=tuple(changes(report)),
        change_count=len(report.note.history) + len(report.steps),
        related=report.related,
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
    """Deploys, incidents and decisions by service, newest first."""
    return memory.timeline(**dict(arguments))


@router.get("/health")
def health(memory: CallersMemory, request: Request) -> HealthPage:
    """Counts, backlog, failed jobs, LLM spend and webhook deliveries."""
    settings = get_caller(request).project.settings
    try:
        webhooks, partial = to_jsonable_python(status_rows(memory, settings)), False
    except AccessError:
        webhooks, partial = {}, True
    return HealthPage(**dict(memory.status()), webhooks=webhooks, partial=partial)
