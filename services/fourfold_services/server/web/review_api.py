"""The routes of the page's API that list the review queue and take verdicts."""

from typing import Annotated, Literal

from fastapi import Query

from fourfold_services.runtime.arguments import Arguments
from fourfold_services.runtime.review import Reviewed, Verdict, review
from fourfold_services.runtime.review_queue import PendingReviews, QueueTopic, pending_reviews
from fourfold_services.server.web.checked_route import CallersMemory, api_router

router = api_router()


class ReviewQuery(Arguments):
    topic: QueueTopic | None = None
    limit: int = 50


class SuggestionVerdict(Arguments):
    id: str
    action: Literal["keep", "share", "discard"]


@router.get("/review", operation_id="agenda")
def review_queue(
    memory: CallersMemory, arguments: Annotated[ReviewQuery, Query()]
) -> PendingReviews:
    """What is waiting for a verdict, most important first."""
    return pending_reviews(memory, arguments.topic, limit=arguments.limit)


@router.post("/verdict")
def verdict(memory: CallersMemory, arguments: Verdict) -> Reviewed:
    """Accept or reject a link, settle a finding, revise a note, or undo any of these."""
    return review(memory, arguments, "person")


@router.post("/suggestion")
def suggestion(memory: CallersMemory, arguments: SuggestionVerdict) -> SuggestionVerdict:
    """Keep a suggested capture as a private note, share it with the project, or discard it."""
    actions = {"keep": memory.keep, "share": memory.share, "discard": memory.discard}
    actions[arguments.action](arguments.id)
    return arguments
