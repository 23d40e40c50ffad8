"""The routes of the page's API that list the review queue and take verdicts."""

from typing import Annotated, Literal

from fastapi import Query
from pydantic import Field

from fourfold.model.verdicts import Choice, Given, History
from fourfold.retrieval.surveys.link_effects import Effect
from fourfold.retrieval.surveys.review_queue import ReviewQueue
from fourfold.retrieval.surveys.review_ranking import Topic
from fourfold_services.runtime.arguments import Arguments
from fourfold_services.runtime.review import Verdict, review
from fourfold_services.server.web.checked_route import CallersMemory, api_router

router = api_router()


class PageQuery(Arguments):
    limit: int = 50
    skip: int = 0


class ReviewQuery(PageQuery):
    topic: Topic | None = None
    effect: Effect | None = None
    type: str | None = Field(None, description="A type of link or finding.")
    words: str = Field("", description="Each must be in a note's title, path, ref or id.")
    group: str | None = None
    also: str = Field("", description="Ids of further items, with commas between them.")


class Choices(Arguments):
    choices: list[Choice]


class SuggestionVerdict(Arguments):
    id: str
    action: Literal["keep", "share", "discard"]


@router.get("/review", operation_id="agenda")
def review_queue(memory: CallersMemory, arguments: Annotated[ReviewQuery, Query()]) -> ReviewQueue:
    """What is waiting for a verdict, most important first."""
    also = arguments.also.replace(",", " ").split()
    return memory.agenda(**arguments.model_dump(exclude={"also"}), also=also)


@router.get("/verdicts")
def verdicts(memory: CallersMemory, arguments: Annotated[PageQuery, Query()]) -> History:
    """The verdicts that were given, newest first."""
    return memory.verdicts(**dict(arguments))


@router.post("/verdicts")
def give_verdict(memory: CallersMemory, arguments: Choices) -> Given:
    """Give one verdict on one or more items of the queue. All of it is applied, or none."""
    return memory.give_verdict(arguments.choices)


@router.post("/verdict")
def verdict(memory: CallersMemory, arguments: Verdict) -> Given:
    """Accept or reject a link, settle a finding, revise a note, or undo any verdict."""
    return review(memory, arguments, "person")


@router.post("/suggestion")
def suggestion(memory: CallersMemory, arguments: SuggestionVerdict) -> SuggestionVerdict:
    """Keep a suggested capture as a private note, share it with the project, or discard it."""
    memory.give_verdict([Choice(**dict(arguments))])
    return arguments
