"""The routes of the page's API that ask why, and that read one note or file.

FastAPI makes the OpenAPI description from the routes. To add one, write a function whose parameter
`arguments` is an `Arguments` model. `CheckedRoute` has authenticated the caller and checked the
arguments before the function runs.
"""

from functools import partial
from typing import Annotated

from fastapi import Query, Request
from pydantic import Field

from fourfold.model.records import Record
from fourfold.retrieval.surveys.sample_questions import sample_questions
from fourfold_services.ingest import behind
from fourfold_services.lines import answering
from fourfold_services.runtime.arguments import Arguments
from fourfold_services.server.callers import get_caller
from fourfold_services.server.web.answer_page import AnswerPage, answer_page
from fourfold_services.server.web.checked_route import CallersMemory, api_router, view_of
from fourfold_services.server.web.file_page import FilePage, file_page
from fourfold_services.server.web.note_page import NotePage, note_page

_SAMPLE_QUESTIONS = 4

router = api_router()


class DateQuery(Arguments):
    as_of: str | None = Field(None, description="A date or time. A bare date means its end, UTC.")


class WhyQuery(DateQuery):
    q: str = Field(description="A question, a path, PATH:LINE, a symbol, a sha or a ref.")
    limit: int = Field(8, description="At most this many notes.")


class NoteQuery(DateQuery):
    id: str = Field(description="An id, a prefix of one, a ref or a path.")


class FileQuery(Arguments):
    path: str = Field(description="From the repository's root.")
    note: str | None = Field(None, description="The id of a note of the file's repository.")
    lines: str | None = Field(
        None, pattern=r"^[1-9]\d{0,8}(-[1-9]\d{0,8})?$", description="Lines to explain, as 12-14."
    )


class Questions(Record):
    questions: tuple[str, ...]


@router.get("/why")
def why(
    request: Request, memory: CallersMemory, arguments: Annotated[WhyQuery, Query()]
) -> AnswerPage:
    """The notes that answer a question, with the links between them and their findings."""
    project, as_of = get_caller(request).project, arguments.as_of
    answer = answering.why(project, memory, arguments.q, limit=arguments.limit, as_of=as_of)
    if project.local and (lag := behind(memory, project.root)):
        answer = answer.but(notices=(*answer.notices, lag))
    return answer_page(view_of(memory, as_of), answer, project.repo)


@router.get("/questions")
def questions(request: Request, memory: CallersMemory) -> Questions:
    """A few questions that are made from the project's notes, and that it has just answered."""
    ask = partial(answering.why, get_caller(request).project, memory)
    return Questions(questions=tuple(sample_questions(view_of(memory), ask, _SAMPLE_QUESTIONS)))


@router.get("/note")
def note(memory: CallersMemory, arguments: Annotated[NoteQuery, Query()]) -> NotePage:
    """One note with its rendered text, its links, and its history as before and after."""
    report = memory.dossier(arguments.id, as_of=arguments.as_of)
    return note_page(view_of(memory, arguments.as_of), report)


@router.get("/file")
def file(
    request: Request, memory: CallersMemory, arguments: Annotated[FileQuery, Query()]
) -> FilePage:
    """The lines of a file that has been read, without its secrets, and the reasons for them."""
    numbers = [int(number) for number in arguments.lines.split("-")] if arguments.lines else []
    chosen = (min(numbers), max(numbers)) if numbers else None
    return file_page(get_caller(request).project, memory, arguments.path, arguments.note, chosen)
