"""Reading a project as a whole: its coverage, its timeline, and what awaits review."""

from typing import get_args

from fourfold.graph.note_names import resolve
from fourfold.memory.context import MemoryContext, When
from fourfold.model import times
from fourfold.retrieval.query import bound, check_among, check_range
from fourfold.retrieval.surveys.coverage import Coverage, coverage
from fourfold.retrieval.surveys.note_report import NoteReport, note_report
from fourfold.retrieval.surveys.review_queue import ReviewQueue, Topic, review_queue
from fourfold.retrieval.surveys.timeline import Timeline, timeline

_MOST = 10_000


class Surveys(MemoryContext):
    def coverage(self, *, as_of: When = None) -> Coverage:
        """The traceability matrix, and the requirements, decisions and incidents that it lacks."""
        return coverage(self._view(as_of))

    def timeline(
        self,
        service: str | None = None,
        *,
        after: When = None,
        before: When = None,
        limit: int = 2_000,
    ) -> Timeline:
        """The newest deploys, incidents and decisions, each with its services."""
        check_range("limit", limit, 1, _MOST)
        first, last = bound("after", after, times.moment), bound("before", before, times.end_of)
        return timeline(self._view(), service, first, last, limit)

    def agenda(self, topic: Topic | None = None, *, limit: int = 50) -> ReviewQueue:
        """Open findings, proposed links, suggestions and unconfirmed subjects, gravest first."""
        check_range("limit", limit, 1, _MOST)
        check_among("topic", [topic] if topic else [], get_args(Topic))
        return review_queue(self._view(), topic, limit)

    def dossier(self, note: str, *, as_of: When = None) -> NoteReport:
        """As `get`, with the notes that it names, and each revision as before and after."""
        view = self._view(as_of)
        return note_report(view, resolve(view, note, self._repo))
