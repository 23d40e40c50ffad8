"""The bookmarks in which ingest records what it has read.

Each is saved after the notes that it describes, so an interrupted run never skips anything. They
are stored as JSON, so their field names must not change.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import TypeVar

from pydantic import BaseModel, JsonValue, ValidationError

from fourfold.memory import MemoryAPI
from fourfold_services.config.sources import SourceSettings
from fourfold_services.sources.measures import Coverage, Ownership


class FileMark(BaseModel):
    """What was last read of one file. It is stored under the file's first path."""

    path: str
    stamp: str = ""
    """A hash of the content that was read. Empty once the file has been deleted."""
    notes: dict[str, str] = {}
    """The kind of each of the file's notes, by note id."""
    parts: dict[str, str] = {}
    """The `part` of each note, by note id, if the file holds several notes."""
    aliases: dict[str, str] = {}
    """Maps the `part` that a reworded requirement would have now to the one that it first had."""
    copies: dict[str, str] = {}
    """The notes that are copies of a tracker's items: the ref of each (or ""), by note id."""
    declined: tuple[str, ...] = ()
    """The refs of the file's tickets that were skipped because of their type."""
    measured: dict[str, JsonValue] = {}
    """The coverage and owners that the file's module note was given."""
    owns: bool = False
    """The file is a CODEOWNERS file."""
    on_request: bool = False
    """The file is normally left out, and was read only because the user named it."""
    passed_over: str = ""
    """Why the file gave no notes, if it gave none."""
    created: datetime
    changed: datetime
    former_paths: tuple[str, ...] = ()
    traced: bool = False
    """Its paths and dates come from committed history, so a later run can build on them."""
    original: bool = False
    """The file still had its first content when it was read."""
    versioned: bool = False
    """Its earlier versions were read, as far as git has them."""
    shallow: bool = False
    """Its first path was taken from a shallow clone, which may not see the true first path."""


class MeasureMark(BaseModel):
    """The content of one coverage report or CODEOWNERS file, kept for modules that are
    read later.
    """

    path: str
    at: datetime
    coverage: Coverage | None = None
    ownership: Ownership | None = None


class SettledMark(BaseModel):
    """A hash of the reports and modules for which coverage and owners were last brought
    up to date.
    """

    stamp: str


class TreeMark(BaseModel):
    """Says that every `FileMark` within the folder `scope` is up to date with the commit `head`."""

    head: str
    scope: str = ""
    cut: tuple[str, ...] = ()
    """The commits whose parents the clone lacked, if it was shallow."""


class HistoryMark(BaseModel):
    """How far the commits of a repository, or of one part of it, have been read."""

    merged: tuple[str, ...] = ()
    """These commits of the default branch are recorded, with all their ancestors."""
    head: str = ""
    """The commit that was checked out when a run last finished."""
    branch: str = ""
    cut: tuple[str, ...] = ()
    edition: int = 0
    """Which edition of the commits' drafts was written."""


class PublishedMark(BaseModel):
    """The latest state of the remote's default branch that any clone has seen."""

    tips: tuple[str, ...] = ()
    committed: int = 0
    """The commit time of `tips`, in seconds since 1970."""
    place: str = ""
    """The id of the clone that saw it."""


class CloneMark(BaseModel):
    """The commits that exist only in one clone, so that only it can tell when they are dropped."""

    unpublished: tuple[str, ...] = ()
    """The commits that the clone had checked out and the remote's default branch lacked."""


class NewestMark(BaseModel):
    """The latest state of the default branch that anyone has brought to the team's service."""

    committed: int
    """Its commit time, in seconds since 1970."""


Mark = TypeVar("Mark", bound=BaseModel)


def ingested_repositories(memory: MemoryAPI) -> set[str]:
    """Return the names of the repositories from which a file has been read."""
    return {name.split("|")[2] for name in memory.bookmarks("ingest|file|")}


class Bookmarks:
    """Loads and saves the bookmarks of one repository."""

    def __init__(self, memory: MemoryAPI, repo: str) -> None:
        self._memory = memory
        self._repo = repo

    def files(self) -> dict[str, FileMark]:
        return self._load("file", FileMark)

    def tree(self) -> TreeMark | None:
        return self._load("tree", TreeMark).get("")

    def histories(self) -> dict[str, HistoryMark]:
        """Return how far commits have been read, by folder. The key "" is the whole repository."""
        return self._load("history", HistoryMark)

    def measures(self) -> dict[str, MeasureMark]:
        return self._load("measure", MeasureMark)

    def settled(self) -> str:
        return self._load("settled", SettledMark).get("", SettledMark(stamp="")).stamp

    def settings(self) -> SourceSettings:
        return self._load("settings", SourceSettings).get("", SourceSettings())

    def save_settings(self, settings: SourceSettings) -> None:
        self._save("settings", [("", settings)])

    def save_measure(self, first_path: str, mark: MeasureMark | None) -> None:
        self._save("measure", [(first_path, mark)])

    def save_settled(self, stamp: str) -> None:
        self._save("settled", [("", SettledMark(stamp=stamp))])

    def save_files(self, marks: Iterable[tuple[str, FileMark]]) -> None:
        self._save("file", marks)

    def newest(self) -> NewestMark | None:
        return self._load("newest", NewestMark).get("")

    def save_newest(self, mark: NewestMark) -> None:
        self._save("newest", [("", mark)])

    def published(self) -> PublishedMark | None:
        return self._load("published", PublishedMark).get("")

    def save_published(self, mark: PublishedMark) -> None:
        self._save("published", [("", mark)])

    def clones(self) -> dict[str, CloneMark]:
        """Return each clone's mark, by the clone's id."""
        return self._load("clone", CloneMark)

    def save_clone(self, clone_id: str, mark: CloneMark) -> None:
        self._save("clone", [(clone_id, mark if mark.unpublished else None)])

    def save_tree(self, mark: TreeMark | None) -> None:
        self._save("tree", [("", mark)])

    def save_history(self, scope: str, mark: HistoryMark) -> None:
        self._save("history", [(scope, mark)])

    def _prefix(self, category: str) -> str:
        return f"ingest|{category}|{self._repo}|"

    def _load(self, category: str, model: type[Mark]) -> dict[str, Mark]:
        prefix, marks = self._prefix(category), {}
        for name, value in self._memory.bookmarks(prefix).items():
            try:
                marks[name.removeprefix(prefix)] = model.model_validate_json(value)
            except ValidationError:
                # It is from another version, or from an edited export. Reading again is always
                # safe.
                continue
        return marks

    def _save(self, category: str, marks: Iterable[tuple[str, BaseModel | None]]) -> None:
        prefix = self._prefix(category)
        values = {
            prefix + name: mark.model_dump_json(exclude_defaults=True) if mark else None
            for name, mark in marks
        }
        if values:
            self._memory.set_bookmarks(values)
