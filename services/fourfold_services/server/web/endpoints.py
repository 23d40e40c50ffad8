"""What the API offers. One table makes both its routes and its OpenAPI description."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field, JsonValue
from pydantic_core import to_jsonable_python

from fourfold import Memory
from fourfold.errors import AccessError
from fourfold.model.records import Record
from fourfold.model.replies import Answer, Brief, Detail, Health
from fourfold.retrieval.surveys.coverage import Coverage
from fourfold.retrieval.surveys.timeline import Timeline
from fourfold_services.config.settings import Settings
from fourfold_services.runtime.arguments import Arguments
from fourfold_services.runtime.review import Reviewed, Verdict, review
from fourfold_services.runtime.review_queue import PendingReviews, QueueTopic, pending_reviews
from fourfold_services.server.web.history import HistoryChange, changes
from fourfold_services.server.web.matrix import matrix_csv
from fourfold_services.server.web.rendering import outside, rendered
from fourfold_services.webhooks.worker import status_rows


@dataclass(frozen=True, slots=True)
class ApiCall:
    memory: Memory
    """Limited to what the caller's token allows."""
    settings: Settings


class Dated(Arguments):
    as_of: str | None = Field(None, description="A date or time. A bare date means its end, UTC.")


class Question(Dated):
    q: str = Field(description="A question, a path, a sha or a ref.")
    limit: int = Field(8, description="At most this many notes.")


class Name(Dated):
    id: str = Field(description="An id, a prefix of one, a ref or a path.")


class Waiting(Arguments):
    topic: QueueTopic | None = None
    limit: int = 50


class Period(Arguments):
    service: str | None = None
    after: str | None = Field(None, description="A date or time, inclusive.")
    before: str | None = Field(None, description="A date or time, inclusive.")
    limit: int = 2_000


class Choice(Arguments):
    id: str
    action: Literal["keep", "share", "discard"]


class Shown(Record):
    note: Detail
    """Its earlier versions are in `changes`, not in `history`."""
    html: str
    """The content, rendered. It holds no script, style, image or markup of the source's."""
    source_url: str | None
    """The note's `url`, if that is safe to follow."""
    changes: tuple[HistoryChange, ...]
    """Newest first."""
    change_count: int
    related: dict[str, Brief]


class Condition(Health):
    webhooks: dict[str, JsonValue]
    partial: bool
    """The token sees a part of the project, so it is told nothing of spend and deliveries."""


def why(call: ApiCall, asked: Question) -> Answer:
    """The notes that answer a question, with the links between them and their findings."""
    return call.memory.traverse(asked.q, limit=asked.limit, as_of=asked.as_of)


def note(call: ApiCall, asked: Name) -> Shown:
    """One note with its rendered text, its links, and its history as before and after."""
    dossier = call.memory.dossier(asked.id, as_of=asked.as_of)
    return Shown(
        note=dossier.note.but(history=()),
        html=rendered(dossier.note),
        source_url=outside(dossier.note.url),
        changes=tuple(changes(dossier)),
        change_count=len(dossier.note.history) + len(dossier.steps),
        related=dossier.related,
    )


def agenda(call: ApiCall, asked: Waiting) -> PendingReviews:
    """What awaits a verdict, most important first."""
    return pending_reviews(call.memory, asked.topic, limit=asked.limit)


def verdict(call: ApiCall, asked: Verdict) -> Reviewed:
    """Accept or reject a link, settle a finding, revise a note, or undo any of these."""
    return review(call.memory, asked, "person")


def suggestion(call: ApiCall, asked: Choice) -> Choice:
    """Keep a suggested capture as a private note, share it with the project, or discard it."""
    memory = call.memory
    {"keep": memory.keep, "share": memory.share, "discard": memory.discard}[asked.action](asked.id)
    return asked


def coverage(call: ApiCall, asked: Dated) -> Coverage:
    """The traceability matrix, and its gaps."""
    return call.memory.coverage(as_of=asked.as_of)


def matrix(call: ApiCall, asked: Dated) -> str:
    """The traceability matrix as CSV. No cell begins a formula."""
    return matrix_csv(coverage(call, asked))


def timeline(call: ApiCall, asked: Period) -> Timeline:
    """Deploys, incidents and decisions by service, newest first."""
    return call.memory.timeline(**dict(asked))


def health(call: ApiCall, _: Arguments) -> Condition:
    """Counts, backlog, failed jobs, LLM spend and webhook deliveries."""
    try:
        webhooks, partial = to_jsonable_python(status_rows(call.memory, call.settings)), False
    except AccessError:
        webhooks, partial = {}, True
    return Condition(**dict(call.memory.status()), webhooks=webhooks, partial=partial)


@dataclass(frozen=True, slots=True)
class Endpoint:
    method: Literal["GET", "POST"]
    path: str
    takes: type[Arguments]
    """From the query of a GET, or the body of a POST."""
    gives: type[BaseModel] | None
    """None for a CSV file."""
    answer: Callable[[ApiCall, Any], BaseModel | str]


ENDPOINTS = (
    Endpoint("GET", "/api/why", Question, Answer, why),
    Endpoint("GET", "/api/note", Name, Shown, note),
    Endpoint("GET", "/api/review", Waiting, PendingReviews, agenda),
    Endpoint("POST", "/api/verdict", Verdict, Reviewed, verdict),
    Endpoint("POST", "/api/suggestion", Choice, Choice, suggestion),
    Endpoint("GET", "/api/coverage", Dated, Coverage, coverage),
    Endpoint("GET", "/api/coverage.csv", Dated, None, matrix),
    Endpoint("GET", "/api/timeline", Period, Timeline, timeline),
    Endpoint("GET", "/api/health", Arguments, Condition, health),
)
