"""Implements the methods of `Memory` for reporting on a whole project."""

from typing import get_args

from fourfold.graph.note_names import resolve
from fourfold.memory.context import MemoryContext, When
from fourfold.model import times
from fourfold.retrieval.query import check_among, check_range, parse_time_bound
from fourfold.retrieval.surveys.coverage import Coverage, coverage
from fourfold.retrieval.surveys.note_report import NoteReport, note_report
from fourfold.retrieval.surveys.review_queue import ReviewQueue, Topic, review_queue
from fourfold.retrieval.surveys.timeline import Timeline, timeline

_MOST = 10_000


def coverage_matrix(ctx: MemoryContext, *, as_of: When) -> Coverage:
    return coverage(ctx.view(as_of))


def list_events(
    ctx: MemoryContext, service: str | None, *, after: When, before: When, limit: int
) -> Timeline:
    check_range("limit", limit, 1, _MOST)
    first, last = (
        parse_time_bound("after", after, times.moment),
        parse_time_bound("before", before, times.end_of),
    )
    return timeline(ctx.view(), service, first, last, limit)


def list_for_review(ctx: MemoryContext, topic: Topic | None, *, limit: int) -> ReviewQueue:
    check_range("limit", limit, 1, _MOST)
    check_among("topic", [topic] if topic else [], get_args(Topic))
    return review_queue(ctx.view(), topic, limit)


def report_on_note(ctx: MemoryContext, note: str, *, as_of: When) -> NoteReport:
    view = ctx.view(as_of)
    return note_report(view, resolve(view, note, ctx.repo))
