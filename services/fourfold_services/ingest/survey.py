"""Which files a target has, where each came from, and which of them must be read."""

import hashlib
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import product

from fourfold_services.git import lineage
from fourfold_services.git.lineage import FileHistory
from fourfold_services.git.paths import printable
from fourfold_services.git.position import Position, changed_on_branch
from fourfold_services.ingest import selection
from fourfold_services.ingest.bookmarks import FileMark, TreeMark
from fourfold_services.ingest.checkout_listing import list_checkout
from fourfold_services.ingest.reader_registry import ReaderRegistry
from fourfold_services.ingest.targets import Target
from fourfold_services.sources.files import Reader
from fourfold_services.sources.listing import Listed, Listing, list_folder, within


@dataclass(frozen=True)
class FoundFile:
    """A file that some reader accepts."""

    path: str
    listed: Listed
    line: FileHistory
    reader: Reader
    edition: str
    vault: Mapping[str, str] | None = None
    on_request: bool = False
    """It would be left out, had it not been named."""
    traced: bool = False
    branch: str = ""
    """Set where the default branch does not have the file, or has it otherwise."""
    versioned: bool = False
    """Its whole history has been replayed, in this run or an earlier one."""
    shallow: bool = False
    """Its first name is the one that a shallow clone saw."""

    @property
    def stamp(self) -> str:
        """Whatever its notes depend on, other than its name."""
        parts = (
            self.edition,
            self.vault is None,
            self.listed.stamp,
            self.branch,
            dict(self.listed.attributes),
        )
        return _digest(repr((*parts, self.line.created.timestamp(), self.line.former_paths)))


@dataclass
class Survey:
    listing: Listing
    found: list[FoundFile] = field(default_factory=list)
    deleted: dict[str, datetime] = field(default_factory=dict)
    """When a file was deleted, by its first name, where the history that was read says so."""


def survey_folder(
    target: Target, marks: Mapping[str, FileMark], equipment: ReaderRegistry
) -> Survey:
    listing = list_folder(target.root, target.location)
    survey = Survey(listing)
    readable, on_request = selection.readable(target, listing, equipment)
    vaults = selection.vaults(target, readable)
    for path, reader in readable.items():
        edited = _edited(listing.files[path])
        line = FileHistory(path, marks[path].created if path in marks else edited, edited)
        reading = (reader, equipment.edition_of(path), vaults.get(path), path in on_request)
        survey.found.append(FoundFile(path, listing.files[path], line, *reading))
    return survey


def survey_checkout(
    target: Target,
    position: Position | None,
    marks: Mapping[str, FileMark],
    tree: TreeMark | None,
    now: datetime,
    equipment: ReaderRegistry,
) -> Survey:
    listing, pending = list_checkout(target.root)
    ignored = selection.add_ignored(target, listing, equipment)
    readable, on_request = selection.readable(target, listing, equipment)
    on_request |= ignored
    vaults = selection.vaults(target, readable)
    history = None
    # A file that left the scope is only found again by following every file.
    in_scope = {
        m.path
        for m in marks.values()
        if m.stamp and not m.on_request and within(m.path, target.scope)
    }
    left_scope = bool(target.scope) and not in_scope <= set(readable)
    is_shallow = bool(position and position.cut)
    followed = [m for m in marks.values() if m.stamp and m.traced and within(m.path, target.scope)]
    unversioned = not is_shallow and not all(mark.versioned for mark in followed)
    if position and tree and tree.cut == position.cut and not (left_scope or unversioned):
        known = {
            mark.path: FileHistory(
                first_path, mark.created, mark.changed, mark.former_paths, mark.original
            )
            for first_path, mark in marks.items()
            if mark.stamp and mark.traced and within(mark.path, tree.scope)
        }
        wanted = [path for path in readable if within(path, target.scope) and path not in ignored]
        span = (tree.head, position.head)
        history = lineage.resume(target.root, span, known, wanted, pending, now)
    history = history or lineage.trace(
        target.root, position.head if position else None, pending, now
    )

    survey = Survey(listing, deleted={d.first_path: d.touched for d in history.deleted.values()})
    uncommitted = {change.path for change in pending} | ignored
    unmerged = set(map(printable, changed_on_branch(target.root, position))) if position else set()
    # An earlier release did not mark the files that a shallow clone had named.
    was_shallow = bool(tree and tree.cut)
    named_shallow = {n for n, m in marks.items() if m.shallow or (was_shallow and not m.versioned)}
    first_paths = _first_paths(history.living, marks, set(marks) if is_shallow else named_shallow)
    for path, reader in readable.items():
        line = history.living.get(path) or FileHistory(path, now, now)
        line = replace(line, first_path=first_paths.get(path, line.first_path))
        mark = marks.get(line.first_path)
        if is_shallow:
            line = _beyond_cut(line, mark)
        if within(path, target.scope) or (mark and mark.path in in_scope):
            listed = listing.files[path]
            line = _dated(line, listed, mark, now)
            shallow = line.first_path in named_shallow or (is_shallow and not mark)
            versioned = not is_shallow or bool(mark and mark.versioned)
            branch = position.branch if position and path in unmerged else ""
            reading = (reader, equipment.edition_of(path), vaults.get(path), path in on_request)
            survey.found.append(
                FoundFile(
                    path,
                    listed,
                    line,
                    *reading,
                    path not in uncommitted,
                    branch,
                    versioned,
                    shallow,
                )
            )
    return survey


def _first_paths(
    living: Mapping[str, FileHistory], marks: Mapping[str, FileMark], doubtful: Collection[str]
) -> dict[str, str]:
    """By path, where the store's name for a file differs from the one that history gives.

    A shallow clone and a deeper one disagree on where a renamed file began. It keeps its note, so
    the marks named in `doubtful` are matched by their path.
    """
    by_path = {m.path: name for name, m in marks.items() if m.stamp and name in doubtful}
    found: dict[str, str] = {}
    for path, line in living.items() if by_path else ():
        mark = marks.get(line.first_path)
        if mark and mark.created == line.created and mark.path in (path, *line.former_paths):
            found[path] = line.first_path
            by_path.pop(mark.path, None)
    # A file that is as old as the mark says comes before a newer one at the same path.
    for any_age, former in product((False, True), repeat=2):
        for path, line in living.items() if by_path else ():
            for name in reversed(line.former_paths) if former else [path]:
                first = by_path.get(name)
                if (
                    first
                    and path not in found
                    and (any_age or line.created <= marks[first].created)
                ):
                    found[path] = by_path.pop(name)
    taken = set(found.values())
    for path, line in living.items():
        if path not in found and line.first_path in taken:
            found[path] = f"{line.first_path}~{_digest(line.created.isoformat())[:8]}"
    return found


def _beyond_cut(line: FileHistory, mark: FileMark | None) -> FileHistory:
    """A shallow clone cannot see where its files began, but the store may know."""
    edits = tuple(replace(edit, first=False) for edit in line.edits)
    line = replace(line, original=False, edits=edits)
    if mark is None:
        return line
    former = tuple(dict.fromkeys((*mark.former_paths, *line.former_paths)))
    return replace(line, created=min(line.created, mark.created), former_paths=former)


def _dated(line: FileHistory, file: Listed, mark: FileMark | None, now: datetime) -> FileHistory:
    """Where history does not date a file, the last run does, or else the disk."""
    if not file.committed:
        line = replace(line, touched=_edited(file), original=False)
    if line.created == now:
        line = replace(line, created=mark.created if mark else line.touched)
    return line


def _edited(file: Listed) -> datetime:
    return datetime.fromtimestamp(file.edited, UTC)


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]
