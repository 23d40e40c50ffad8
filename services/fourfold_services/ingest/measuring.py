"""Giving modules their coverage and owners, whichever of the files was read first."""

from collections.abc import Callable, Collection, Mapping
from datetime import datetime, timedelta
from functools import cached_property

from pydantic import JsonValue

from fourfold import Memory
from fourfold.model.identity import digest
from fourfold_services.ingest.bookmarks import Bookmarks, FileMark, MeasureMark
from fourfold_services.ingest.parts import redraft, stored
from fourfold_services.sources.reports import codeowners, matching

#: In the bookmarks, this stands for the repository of a report that lay outside any.
ANYWHERE = "*"
ATTRIBUTES = ("coverage", "owners")
_BATCH = 200


class Measures:
    """What the reports and the CODEOWNERS read so far say of one repository's modules."""

    def __init__(self, memory: Memory, repo: str, modules: Collection[str]) -> None:
        self._modules = modules
        self._own = Bookmarks(memory, repo).measures()
        self._loose = Bookmarks(memory, ANYWHERE).measures()

    @property
    def stamp(self) -> str:
        marks = [mark.model_dump_json() for mark in (*self._own.values(), *self._loose.values())]
        return digest(sorted(marks), sorted(self._modules)) if marks else ""

    def of(self, path: str) -> dict[str, JsonValue]:
        found: dict[str, JsonValue] = {}
        if path in self._shares:
            found["coverage"] = self._shares[path]
        if owners := self._owners(path):
            found["owners"] = list(owners)
        return found

    @cached_property
    def _shares(self) -> dict[str, float]:
        """Where reports overlap, the latest counts."""
        shares: dict[str, float] = {}
        marks = [*self._own.values(), *self._loose.values()]
        for mark in sorted(marks, key=lambda mark: (mark.at, mark.path)):
            if mark.coverage:
                found = matching.covered(mark.coverage, mark.path, self._modules)
                # A stray report that shares an `index.js` with a repository is not about it.
                if mark in self._own.values() or 2 * len(found) >= len(mark.coverage.shares):
                    shares |= found
        return shares

    @cached_property
    def _owners(self) -> Callable[[str], list[str]]:
        stated = {mark.path: mark.ownership for mark in self._own.values()}
        ownership = next(filter(None, map(stated.get, codeowners.PLACES)), None)
        return codeowners.owners_by(ownership) if ownership else lambda path: []


def keep(memory: Memory, repo: str, first_path: str, mark: MeasureMark, *, loose: bool) -> None:
    Bookmarks(memory, repo).save_measure(first_path, mark)
    if loose and mark.coverage:
        Bookmarks(memory, ANYWHERE).save_measure(f"{repo}/{first_path}", mark)


def modules_in(marks: Mapping[str, FileMark]) -> set[str]:
    return {mark.path for mark in marks.values() if "module" in mark.notes.values()}


def settle(memory: Memory, repo: str, marks: Mapping[str, FileMark], now: datetime) -> int:
    """Write a new version of each module whose figures have changed, and count those."""
    bookmarks, measures = Bookmarks(memory, repo), Measures(memory, repo, modules_in(marks))
    if (stamp := measures.stamp) == bookmarks.settled():
        return 0
    behind = [
        (id, first_path)
        for first_path, mark in marks.items()
        for id, kind in mark.notes.items()
        if kind == "module" and mark.measured != measures.of(mark.path)
    ]
    changed = 0
    for start in range(0, len(behind), _BATCH):
        first_paths, drafts, updated = dict(behind[start : start + _BATCH]), [], {}
        for note in stored(memory, list(first_paths)):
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
