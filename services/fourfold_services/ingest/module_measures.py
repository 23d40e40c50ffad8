"""Gives modules their coverage and owners, whether the reports or the modules were read first."""

from collections.abc import Callable, Collection, Mapping
from datetime import datetime, timedelta
from functools import cached_property

from pydantic import JsonValue

from fourfold.memory import MemoryAPI
from fourfold.model.identity import digest
from fourfold_services.ingest.bookmarks import Bookmarks, FileMark, MeasureMark
from fourfold_services.ingest.parts import existing_notes, redraft
from fourfold_services.sources.reports import codeowners, path_matching

#: In bookmarks, this is the repository name for reports that are outside any repository.
ANY_REPOSITORY = "*"
ATTRIBUTES = ("coverage", "owners")
_BATCH = 200


class Measures:
    """The coverage and owners of one repository's modules, from the files that were read so far."""

    def __init__(self, memory: MemoryAPI, repo: str, modules: Collection[str]) -> None:
        self._modules = modules
        self._own = Bookmarks(memory, repo).measures()
        self._standalone = Bookmarks(memory, ANY_REPOSITORY).measures()

    @property
    def stamp(self) -> str:
        """A hash of the reports and the modules, or "" if there are no reports."""
        marks = [
            mark.model_dump_json() for mark in (*self._own.values(), *self._standalone.values())
        ]
        return digest(sorted(marks), sorted(self._modules)) if marks else ""

    def of(self, path: str) -> dict[str, JsonValue]:
        """Return the attributes `coverage` and `owners` for the module at this path."""
        found: dict[str, JsonValue] = {}
        if path in self._coverage:
            found["coverage"] = self._coverage[path]
        if owners := self._owners(path):
            found["owners"] = list(owners)
        return found

    @cached_property
    def _coverage(self) -> dict[str, float]:
        """The coverage of each module. Where reports overlap, the latest counts."""
        shares: dict[str, float] = {}
        marks = [*self._own.values(), *self._standalone.values()]
        for mark in sorted(marks, key=lambda mark: (mark.at, mark.path)):
            if mark.coverage:
                found = path_matching.coverage_by_module(mark.coverage, mark.path, self._modules)
                # A report from outside the repository must match at least half of its files: one
                # common name such as `index.js` proves nothing.
                if mark in self._own.values() or 2 * len(found) >= len(mark.coverage.shares):
                    shares |= found
        return shares

    @cached_property
    def _owners(self) -> Callable[[str], list[str]]:
        stated = {mark.path: mark.ownership for mark in self._own.values()}
        ownership = next(filter(None, map(stated.get, codeowners.LOCATIONS)), None)
        return codeowners.owner_lookup(ownership) if ownership else lambda path: []


def save_measure(
    memory: MemoryAPI, repo: str, first_path: str, mark: MeasureMark, *, standalone: bool
) -> None:
    """Save a report's content. A `standalone` one may be about any repository."""
    Bookmarks(memory, repo).save_measure(first_path, mark)
    if standalone and mark.coverage:
        Bookmarks(memory, ANY_REPOSITORY).save_measure(f"{repo}/{first_path}", mark)


def module_paths(marks: Mapping[str, FileMark]) -> set[str]:
    return {mark.path for mark in marks.values() if "module" in mark.notes.values()}


def update_modules(
    memory: MemoryAPI, repo: str, marks: Mapping[str, FileMark], now: datetime
) -> int:
    """Write a new version of each module whose coverage or owners changed, and return how many."""
    bookmarks, measures = Bookmarks(memory, repo), Measures(memory, repo, module_paths(marks))
    if (stamp := measures.stamp) == bookmarks.settled():
        return 0
    outdated = [
        (id, first_path)
        for first_path, mark in marks.items()
        for id, kind in mark.notes.items()
        if kind == "module" and mark.measured != measures.of(mark.path)
    ]
    changed = 0
    for start in range(0, len(outdated), _BATCH):
        first_paths, drafts, updated = dict(outdated[start : start + _BATCH]), [], {}
        for note in existing_notes(memory, list(first_paths)):
            mark = marks[first_path := first_paths[note.id]]
            at, measured = (
                max(now, mark.changed + timedelta(milliseconds=1)),
                measures.of(mark.path),
            )
            others = {k: v for k, v in note.attributes.items() if k not in ATTRIBUTES}
            drafts.append(redraft(note, first_path, at, attributes=others | measured))
            updated[first_path] = mark.model_copy(update={"measured": measured, "changed": at})
        changed += memory.record(drafts).changed
        bookmarks.save_files(updated.items())
    bookmarks.save_settled(stamp)
    return changed
