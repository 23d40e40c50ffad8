"""Keeps up to date the notes that are worked out from a repository's history, such as releases."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice

from pydantic import BaseModel, ValidationError

from fourfold import Draft
from fourfold.memory import MemoryAPI
from fourfold.model.identity import digest, note_id
from fourfold.model.times import now
from fourfold_services.ingest.commits import BATCH
from fourfold_services.ingest.report import ReportBuilder
from fourfold_services.ingest.targets import Target


class DerivedMark(BaseModel):
    """What one clone last worked out. It retires only what it had itself: another may lack tags."""

    stamp: str = ""
    """A hash of everything that the notes were made from."""
    notes: dict[str, str] = {}
    """A hash of each draft, by its note's id."""


def sync_derived(
    memory: MemoryAPI,
    target: Target,
    report: ReportBuilder,
    name: str,
    kind: str,
    inputs: object,
    make: Callable[[], Iterable[Draft]],
) -> None:
    """Record the drafts that changed, and retire the notes that are no longer made.

    Args:
        name: What the notes are called, in the bookmark and in the progress bar.
        kind: Their kind.
        inputs: What they are made from. While it stays the same, `make` is not called.
        make: Returns all the drafts.
    """
    key, mark = f"ingest|{name}|{target.repo}|{target.clone_id}", DerivedMark()
    with suppress(KeyError, ValidationError):
        mark = DerivedMark.model_validate_json(memory.bookmarks(key)[key])
    if (stamp := digest(target.repo, inputs)) != mark.stamp:
        drafts = {note_id(draft, kind): draft for draft in make()}
        hashes = {id: digest(draft.model_dump_json()) for id, draft in drafts.items()}
        due = [draft for id, draft in drafts.items() if hashes[id] != mark.notes.get(id)]
        remaining, done = iter(due), 0
        while batch := list(islice(remaining, BATCH)):
            recorded = memory.record(batch)
            report.new += recorded.new
            report.changed += recorded.changed
            done += len(batch)
            report.progress(f"Reading {name}", done, len(due))
        if gone := mark.notes.keys() - hashes.keys():
            report.retired += memory.retire(gone, now())
        if hashes or mark.notes:
            mark = DerivedMark(stamp=stamp, notes=hashes)
            memory.set_bookmarks({key: mark.model_dump_json()})
    report.count_notes(kind for _ in mark.notes)
