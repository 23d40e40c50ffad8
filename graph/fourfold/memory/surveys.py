"""Implements the methods of `Memory` for reporting on a whole project."""

from collections.abc import Collection, Iterator
from typing import get_args

from fourfold.graph.note_names import resolve
from fourfold.memory.context import MemoryContext, When
from fourfold.model import times
from fourfold.model.vocabulary import FINDING_TYPES, LINK_TYPES
from fourfold.retention.dreaming import Dreamer
from fourfold.retrieval.query import check_among, check_range, parse_time_bound
from fourfold.retrieval.surveys.coverage import Coverage, coverage
from fourfold.retrieval.surveys.link_effects import Effect
from fourfold.retrieval.surveys.note_report import NoteReport, note_report
from fourfold.retrieval.surveys.review_queue import QueueFilter, ReviewQueue, review_queue
from fourfold.retrieval.surveys.review_ranking import Topic, Waiting, dispute, ranked
from fourfold.retrieval.surveys.timeline import Timeline, timeline
from fourfold.stores.records import ALL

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


def list_for_review(
    ctx: MemoryContext, wanted: QueueFilter, *, limit: int, skip: int, also: Collection[str]
) -> ReviewQueue:
    check_range("limit", limit, 1, _MOST)
    check_range("skip", skip, 0, ALL)
    for name, given, allowed in (
        ("topic", wanted.topic, get_args(Topic)),
        ("effect", wanted.effect, get_args(Effect)),
        ("type", wanted.type, (*LINK_TYPES, *FINDING_TYPES)),
    ):
        check_among(name, [given] if given else [], allowed)
    waiting = ranked(ctx.view(), _disputes(ctx))
    return review_queue(waiting, wanted, slice(skip, skip + limit), also)


def _disputes(ctx: MemoryContext) -> Iterator[Waiting]:
    """Yield the pairs that a dream would leave to a person. A limited token cannot plan one."""
    if ctx.view().scope.partial:
        return
    for view in (target.view() for target in ctx.with_personal()):
        for queued in Dreamer(view, ctx.forgetting, ctx.clock()).plan().queued:
            yield dispute(view, queued.notes, queued.reason)


def report_on_note(ctx: MemoryContext, note: str, *, as_of: When) -> NoteReport:
    view = ctx.view(as_of)
    return note_report(view, resolve(view, note, ctx.repo))
