"""Finds the files of a target that a reader accepts, and the history of each."""

import hashlib
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import product

from fourfold_services.git import lineage
from fourfold_services.git.lineage import FileHistory
from fourfold_services.git.paths import decode_path
from fourfold_services.git.position import Position, changed_on_branch
from fourfold_services.ingest import selection
from fourfold_services.ingest.bookmarks import FileMark, TreeMark
from fourfold_services.ingest.checkout_listing import list_checkout
from fourfold_services.ingest.reader_registry import ReaderRegistry
from fourfold_services.ingest.targets import Target
from fourfold_services.sources.files import Reader
from fourfold_services.sources.listing import ListedFile, Listing, is_within, list_folder


@dataclass(frozen=True)
class FoundFile:
    """A file that some reader accepts."""

    path: str
    listed: ListedFile
    history: FileHistory
    reader: Reader
    edition: str
    vault: Mapping[str, str] | None = None
    """The pages of its Obsidian vault by link name, if it is in one."""
    on_request: bool = False
    """It is normally left out, and is read only because the user named it."""
    traced: bool = False
    """Its path and dates come from committed history."""
    branch: str = ""
    """The current branch, if the default branch lacks the file or has other content for it."""
    versioned: bool = False
    """Its whole history has been replayed, in this run or an earlier one."""
    shallow: bool = False
    """Its first path was taken from a shallow clone."""

    @property
    def stamp(self) -> str:
        """A hash of everything that its notes depend on, other than its path."""
        parts = (
            self.edition,
            self.vault is None,
            self.listed.stamp,
            self.branch,
            dict(self.listed.attributes),
        )
        return _digest(repr((*parts, self.history.created.timestamp(), self.history.former_paths)))


@dataclass
class Survey:
    listing: Listing
    found: list[FoundFile] = field(default_factory=list)
    deleted: dict[str, datetime] = field(default_factory=dict)
    """When each file was deleted, by its first path, as far as the replayed history shows."""


def survey_folder(
    target: Target, marks: Mapping[str, FileMark], registry: ReaderRegistry
) -> Survey:
    listing = list_folder(target.root, target.location)
    survey = Survey(listing)
    readable, on_request = selection.choose_readers(target, listing, registry)
    vaults = selection.vault_pages(target, readable)
    for path, reader in readable.items():
        edited = _modified_time(listing.files[path])
        history = FileHistory(path, marks[path].created if path in marks else edited, edited)
        reading = (reader, registry.edition_of(path), vaults.get(path), path in on_request)
        survey.found.append(FoundFile(path, listing.files[path], history, *reading))
    return survey


def survey_checkout(
    target: Target,
    position: Position | None,
    marks: Mapping[str, FileMark],
    tree: TreeMark | None,
    now: datetime,
    registry: ReaderRegistry,
) -> Survey:
    """Find the files of a git checkout, replaying only the new commits where that is possible."""
    listing, pending = list_checkout(target.root)
    ignored = selection.add_ignored(target, listing, registry)
    readable, on_request = selection.choose_readers(target, listing, registry)
    on_request |= ignored
    vaults = selection.vault_pages(target, readable)
    replayed = None
    # A file that left the scope is only found again by following every file.
    in_scope = {
        m.path
        for m in marks.values()
        if m.stamp and not m.on_request and is_within(m.path, target.scope)
    }
    left_scope = bool(target.scope) and not in_scope <= set(readable)
    is_shallow = bool(position and position.cut)
    followed = [
        m for m in marks.values() if m.stamp and m.traced and is_within(m.path, target.scope)
    ]
    unversioned = not is_shallow and not all(mark.versioned for mark in followed)
    if position and tree and tree.cut == position.cut and not (left_scope or unversioned):
        known = {
            mark.path: FileHistory(
                first_path, mark.created, mark.changed, mark.former_paths, mark.original
            )
            for first_path, mark in marks.items()
            if mark.stamp and mark.traced and is_within(mark.path, tree.scope)
        }
        wanted = [
            path for path in readable if is_within(path, target.scope) and path not in ignored
        ]
        span = (tree.head, position.head)
        replayed = lineage.resume(target.root, span, known, wanted, pending, now)
    replayed = replayed or lineage.trace(
        target.root, position.head if position else None, pending, now
    )

    survey = Survey(listing, deleted={d.first_path: d.touched for d in replayed.deleted.values()})
    uncommitted = {change.path for change in pending} | ignored
    unmerged = (
        set(map(decode_path, changed_on_branch(target.root, position))) if position else set()
    )
    # Marks of an earlier release do not say that their first path came from a shallow clone.
    was_shallow = bool(tree and tree.cut)
    named_shallow = {n for n, m in marks.items() if m.shallow or (was_shallow and not m.versioned)}
    first_paths = _first_paths(
        replayed.existing, marks, set(marks) if is_shallow else named_shallow
    )
    for path, reader in readable.items():
        history = replayed.existing.get(path) or FileHistory(path, now, now)
        history = replace(history, first_path=first_paths.get(path, history.first_path))
        mark = marks.get(history.first_path)
        if is_shallow:
            history = _with_stored_history(history, mark)
        if is_within(path, target.scope) or (mark and mark.path in in_scope):
            listed = listing.files[path]
            history = _with_dates(history, listed, mark, now)
            shallow = history.first_path in named_shallow or (is_shallow and not mark)
            versioned = not is_shallow or bool(mark and mark.versioned)
            branch = position.branch if position and path in unmerged else ""
            reading = (reader, registry.edition_of(path), vaults.get(path), path in on_request)
            survey.found.append(
                FoundFile(
                    path,
                    listed,
                    history,
                    *reading,
                    path not in uncommitted,
                    branch,
                    versioned,
                    shallow,
                )
            )
    return survey


def _first_paths(
    existing: Mapping[str, FileHistory], marks: Mapping[str, FileMark], doubtful: Collection[str]
) -> dict[str, str]:
    """Return the first path that the store uses for a file, by its current path.

    A shallow clone and a deeper one disagree on the first path of a renamed file. The file must
    keep its note, so the marks named in `doubtful` are matched by their current path.
    """
    by_path = {m.path: name for name, m in marks.items() if m.stamp and name in doubtful}
    found: dict[str, str] = {}
    for path, history in existing.items() if by_path else ():
        mark = marks.get(history.first_path)
        if mark and mark.created == history.created and mark.path in (path, *history.former_paths):
            found[path] = history.first_path
            by_path.pop(mark.path, None)
    # A file that is as old as the mark is preferred to a newer one at the same path.
    for any_age, former in product((False, True), repeat=2):
        for path, history in existing.items() if by_path else ():
            for name in reversed(history.former_paths) if former else [path]:
                first = by_path.get(name)
                if (
                    first
                    and path not in found
                    and (any_age or history.created <= marks[first].created)
                ):
                    found[path] = by_path.pop(name)
    taken = set(found.values())
    for path, history in existing.items():
        if path not in found and history.first_path in taken:
            found[path] = f"{history.first_path}~{_digest(history.created.isoformat())[:8]}"
    return found


def _with_stored_history(history: FileHistory, mark: FileMark | None) -> FileHistory:
    """Complete the history that a shallow clone gives for a file with what the store knows."""
    edits = tuple(replace(edit, first=False) for edit in history.edits)
    history = replace(history, original=False, edits=edits)
    if mark is None:
        return history
    former = tuple(dict.fromkeys((*mark.former_paths, *history.former_paths)))
    return replace(history, created=min(history.created, mark.created), former_paths=former)


def _with_dates(
    history: FileHistory, file: ListedFile, mark: FileMark | None, now: datetime
) -> FileHistory:
    """Fill in the dates that git does not give, from the last run or else from the disk."""
    if not file.committed:
        history = replace(history, touched=_modified_time(file), original=False)
    if history.created == now:
        history = replace(history, created=mark.created if mark else history.touched)
    return history


def _modified_time(file: ListedFile) -> datetime:
    return datetime.fromtimestamp(file.edited, UTC)


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]
