"""What earlier runs have read. Each bookmark is written after the notes that it vouches for."""

from collections.abc import Iterable
from datetime import datetime
from typing import TypeVar

from pydantic import BaseModel, JsonValue, ValidationError

from fourfold import Memory
from fourfold_services.config.sources import SourceSettings
from fourfold_services.sources.measures import Coverage, Ownership


class FileMark(BaseModel):
    """One file, kept under the name that it began with."""

    path: str
    stamp: str = ""
    """Of the content that was read; empty once the file has gone."""
    notes: dict[str, str] = {}
    """The kind of each, by id."""
    parts: dict[str, str] = {}
    """What each of several notes is known by within the file, by id."""
    aliases: dict[str, str] = {}
    """The part that a reworded requirement began as, by the part that it now reads as."""
    copies: dict[str, str] = {}
    """The notes that live in a tracker, with the ref of each that has one."""
    declined: tuple[str, ...] = ()
    measured: dict[str, JsonValue] = {}
    """What its module took from reports and CODEOWNERS."""
    owns: bool = False
    """It gives modules their owners."""
    on_request: bool = False
    """It was read only because it was named."""
    passed_over: str = ""
    created: datetime
    changed: datetime
    former_paths: tuple[str, ...] = ()
    traced: bool = False
    """Its names and dates are those of committed history, so a later run can build on them."""
    original: bool = False
    """What was read is the content that the file began with."""
    versioned: bool = False
    """Its earlier versions were read, as far as git has them."""
    shallow: bool = False
    """It got the name that it is kept under in a shallow clone, which cannot see where it began."""


class MeasureMark(BaseModel):
    """What one report or CODEOWNERS said, for the modules that are read later."""

    path: str
    at: datetime
    coverage: Coverage | None = None
    ownership: Ownership | None = None


class SettledMark(BaseModel):
    """The measures and the modules that were last brought into agreement."""

    stamp: str


class TreeMark(BaseModel):
    """Every file mark within `scope` is true of this commit."""

    head: str
    scope: str = ""
    cut: tuple[str, ...] = ()


class HistoryMark(BaseModel):
    """How far the commits of a repository, or of one part of it, have been read."""

    merged: tuple[str, ...] = ()
    """These commits of the default branch are recorded, with all their ancestors."""
    head: str = ""
    """Where the checkout stood when a run last finished."""
    branch: str = ""
    cut: tuple[str, ...] = ()


class PublishedMark(BaseModel):
    """The latest state of the remote's default branch that a clone has had."""

    tips: tuple[str, ...] = ()
    committed: int = 0
    """In seconds since 1970."""
    place: str = ""
    """That clone."""


class CloneMark(BaseModel):
    """What only one clone can tell the fate of."""

    unpublished: tuple[str, ...] = ()
    """The commits that it had checked out, and the remote's default branch lacked."""


class NewestMark(BaseModel):
    """The latest state of the default branch that anyone has brought to the team's service."""

    committed: int
    """In seconds since 1970."""


Mark = TypeVar("Mark", bound=BaseModel)


def repositories(memory: Memory) -> set[str]:
    """Those of which a file has been read."""
    return {name.split("|")[2] for name in memory.bookmarks("ingest|file|")}


class Bookmarks:
    def __init__(self, memory: Memory, repo: str) -> None:
        self._memory = memory
        self._repo = repo

    def files(self) -> dict[str, FileMark]:
        return self._load("file", FileMark)

    def tree(self) -> TreeMark | None:
        return self._load("tree", TreeMark).get("")

    def histories(self) -> dict[str, HistoryMark]:
        """By scope."""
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
        """By a hash of their place."""
        return self._load("clone", CloneMark)

    def save_clone(self, place: str, mark: CloneMark) -> None:
        self._save("clone", [(place, mark if mark.unpublished else None)])

    def save_tree(self, mark: TreeMark | None) -> None:
        self._save("tree", [("", mark)])

    def save_history(self, scope: str, mark: HistoryMark) -> None:
        self._save("history", [(scope, mark)])

    def _prefix(self, what: str) -> str:
        return f"ingest|{what}|{self._repo}|"

    def _load(self, what: str, model: type[Mark]) -> dict[str, Mark]:
        prefix, marks = self._prefix(what), {}
        for name, value in self._memory.bookmarks(prefix).items():
            try:
                marks[name.removeprefix(prefix)] = model.model_validate_json(value)
            except ValidationError:
                # From another version, or an edited export. Reading again is always safe.
                continue
        return marks

    def _save(self, what: str, marks: Iterable[tuple[str, BaseModel | None]]) -> None:
        prefix = self._prefix(what)
        values = {
            prefix + name: mark.model_dump_json(exclude_defaults=True) if mark else None
            for name, mark in marks
        }
        if values:
            self._memory.set_bookmarks(values)
