"""Stores what a source yields, and remembers its cursor for the next pull."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from fourfold import Draft, FourfoldError, InputError
from fourfold.memory import MemoryAPI
from fourfold.model import times
from fourfold.text.secrets import mask
from fourfold_services.ingest.last_read import mark_read
from fourfold_services.ingest.report import IngestReport, Progress, ReportBuilder
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.pull import Batch, Retirement, Source, SourceContext
from fourfold_services.sources.pull_registry import find_source
from fourfold_services.sources.requirements import restricted

_log = logging.getLogger(__name__)

_MAX_ERROR_CHARACTERS = 300


def create_source(name: str, context: SourceContext) -> Source:
    """Create a source. Raises InputError if it is unknown, or lacks an address or a target."""
    with _failures_named(name):
        return find_source(name)(context)


def context_of(project: ProjectContext, target: str = "") -> SourceContext:
    if not (checkout := project.checkout):
        return SourceContext(project.settings, target)
    remotes = (checkout.repo, *checkout.other_remotes)
    return SourceContext(project.settings, target, checkout.root, remotes)


def pull(
    memory: MemoryAPI,
    name: str,
    source: Source,
    progress: Progress | None = None,
    *,
    restart: bool = False,
) -> IngestReport:
    """Store what has changed in a source since the last pull, then embed and link it.

    A batch's cursor is saved after its notes, so an interrupted pull loses nothing, and the next
    one continues from there.

    Args:
        memory: The memory to write to, local or the team's service.
        name: The source's name.
        source: The source, from `create_source`.
        progress: Called as the notes are embedded and linked.
        restart: Ignore the saved cursor, and fetch everything again.

    Returns:
        The counts of the notes that this pull fetched or retired, and notices for the user.

    Raises:
        InputError: The source fails, or gives a draft that the store refuses.
        AccessError: The token may not write, or may not see every domain.
    """
    bookmark, began = f"pull|{name}|{source.target}", times.now()
    cursor = memory.bookmarks(bookmark).get(bookmark)
    report = ReportBuilder(progress)
    for batch in _fetch(name, source, None if restart else cursor):
        _record(memory, name, batch.drafts, report)
        report.retired += _retire(memory, batch.retirements)
        report.doubts += [f"{name}: {doubt}" for doubt in batch.doubts]
        memory.set_bookmarks({bookmark: batch.cursor})
    mark_read(memory, name, source.target, began)
    report.notices += memory.catch_up(progress)
    return report.build()


def _fetch(name: str, source: Source, cursor: str | None) -> Iterator[Batch]:
    with _failures_named(name):
        for batch in source.fetch(cursor):
            if not (isinstance(batch, Batch) and isinstance(batch.cursor, str)):
                raise TypeError("fetch must yield Batch objects whose cursor is a string")
            if not all(isinstance(draft, Draft) for draft in batch.drafts):
                raise TypeError("a batch's drafts must be Draft objects")
            yield batch


@contextmanager
def _failures_named(name: str) -> Iterator[None]:
    """Turn any failure of a source's code into an InputError."""
    try:
        yield
    except FourfoldError:
        raise
    except Exception as error:
        _log.debug("The source %s failed", name, exc_info=True)
        # An HTTP client's error often quotes the URL, which may hold a token.
        cause = clip(mask(f"{type(error).__name__}: {error}"), _MAX_ERROR_CHARACTERS)
        raise InputError(
            f"the source {name} failed ({cause}); the next pull continues where this one stopped"
        ) from error


def _record(memory: MemoryAPI, name: str, drafts: Sequence[Draft], report: ReportBuilder) -> None:
    if not drafts:
        return
    recorded = memory.record(
        [draft.model_copy(update={"source": draft.source or f"pull/{name}"}) for draft in drafts]
    )
    report.new += recorded.new
    report.changed += recorded.changed
    for draft in drafts:
        if restricted.is_placeholder(draft):
            report.skip(draft.ref or "a comment", restricted.REASON)
        elif draft.status != "retired":
            report.count_notes([draft.kind or "note"])


def _retire(memory: MemoryAPI, retirements: Sequence[Retirement]) -> int:
    ids_by_time: dict[datetime | None, list[str]] = defaultdict(list)
    for retirement in retirements:
        ids_by_time[retirement.at].append(retirement.note_id)
    return sum(memory.retire(ids, at) for at, ids in ids_by_time.items())
