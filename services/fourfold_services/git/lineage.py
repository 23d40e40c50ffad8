"""Follows each file through its renames, by replaying first-parent history.

Every clone of a branch replays the same commits, so all agree on a file's first path, and therefore
on the id of its note.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from fourfold.errors import InputError
from fourfold_services.git.commands import output_lines
from fourfold_services.git.log import Commit, FileChange, log
from fourfold_services.git.position import existing_commits, is_partial

#: Asking git about more paths than this is no quicker than replaying everything.
_MAX_PATHS_TO_ASK = 100
#: How many edits are kept for each file: the latest ones, and the oldest, which dates the start of
#: the gap.
_MAX_EDITS = 40


@dataclass(frozen=True, slots=True)
class Edit:
    """A file as one commit left it."""

    at: datetime
    blob: str
    path: str
    first: bool
    """This is the content that the file was created with."""


@dataclass(frozen=True)
class FileHistory:
    """The history of one file, across its renames."""

    first_path: str
    created: datetime
    touched: datetime
    """When it was last edited, renamed or deleted."""
    former_paths: tuple[str, ...] = ()
    original: bool = False
    """It still has the content that it was created with."""
    edits: tuple[Edit, ...] = ()
    """The latest edits that were replayed, oldest first."""


class Lineage:
    """The history of each file, by its current path, as of the last commit that was replayed."""

    def __init__(self, known: Mapping[str, FileHistory] | None = None) -> None:
        self.existing = dict(known or {})
        self.deleted: dict[str, FileHistory] = {}
        self._uses: Counter[str] = Counter()

    def apply(self, changes: Sequence[FileChange], authored: datetime, committed: datetime) -> None:
        # Remove every old path before adding any new one: a commit can rename a to b and b to c.
        moved = {c.path: self.existing.pop(c.old_path, None) for c in changes if c.status == "R"}
        for change in changes:
            history = self.existing.pop(change.path, None)
            if change.status == "A":
                history = history or self.deleted.pop(change.path, None)
                history = history or FileHistory(
                    self._first_path_for(change.path), authored, committed, original=True
                )
            elif change.status == "R" and (history := moved[change.path]):
                names = dict.fromkeys((*history.former_paths, change.old_path))
                history = replace(history, former_paths=tuple(n for n in names if n != change.path))
            if history:
                histories = self.deleted if change.status == "D" else self.existing
                histories[change.path] = _with_change(history, change, committed)

    def replay(self, commits: Iterable[Commit]) -> None:
        for commit in commits:
            self.apply(commit.changes, commit.authored, commit.committed)

    def _first_path_for(self, path: str) -> str:
        """Return the first path for a new file.

        A file that was renamed keeps its first path, so a later file at that path gets a suffix.
        """
        self._uses[path] += 1
        return path if self._uses[path] == 1 else f"{path}~{self._uses[path]}"


def _with_change(history: FileHistory, change: FileChange, committed: datetime) -> FileHistory:
    edits, original = history.edits, history.original
    if change.blob and change.status != "D":
        is_creation = change.status == "A" and not edits
        original = original and (is_creation or (bool(edits) and edits[-1].blob == change.blob))
        kept = edits if len(edits) < _MAX_EDITS else (edits[0], *edits[2:])
        edits = (*kept, Edit(committed, change.blob, change.path, original))
    return FileHistory(
        history.first_path, history.created, committed, history.former_paths, original, edits
    )


def trace(root: Path, head: str | None, pending: Sequence[FileChange], now: datetime) -> Lineage:
    """Replay all history, from the first commit to the `pending` changes of the working tree."""
    lineage = Lineage()
    lineage.replay(_first_parent_commits(root, head) if head else ())
    lineage.apply(pending, now, now)
    return lineage


def resume(
    root: Path,
    span: tuple[str, str],
    known: Mapping[str, FileHistory],
    wanted: Collection[str],
    pending: Sequence[FileChange],
    now: datetime,
) -> Lineage | None:
    """Replay only the commits of `span`, starting from the histories that were `known` before it.

    Returns:
        What `trace` would give for the `wanted` paths, or None if that needs older history.
    """
    since, head = span
    lineage = Lineage(known)
    if since != head:
        commits = (
            _first_parent_commits(root, head, f"^{since}")
            if existing_commits(root, [since])
            else []
        )
        if not commits or commits[0].parents[:1] != (since,):
            return None
        lineage.replay(commits)
    lineage.apply(pending, now, now)
    if not all(path in lineage.existing for path in wanted):
        return None
    old = {(history.first_path, history.created) for history in known.values()}
    created_paths = [
        (history.former_paths or (path,))[0]
        for path in wanted
        if ((history := lineage.existing[path]).first_path, history.created) not in old
    ]
    firsts = {lineage.existing[path].first_path for path in wanted}
    if len(firsts) < len(wanted) or (
        created_paths and _may_have_existed(root, since, created_paths)
    ):
        return None
    return lineage


def _first_parent_commits(root: Path, *revisions: str) -> list[Commit]:
    selection = ["--first-parent", *revisions]
    # Comparing contents needs old versions of files, which a partial clone would download and a
    # pruned one has lost. Renames without edits can be detected without them.
    if not is_partial(root):
        with suppress(InputError):
            return list(log(root, ["-M50%", *selection]))
    return list(log(root, ["-M100%", *selection]))


def _may_have_existed(root: Path, commit: str, paths: Sequence[str]) -> bool:
    # Git would not recognise a path by the escapes that we print it with.
    if len(paths) > _MAX_PATHS_TO_ASK or any("\\" in path for path in paths):
        return True
    return bool(output_lines(root, "rev-list", "--first-parent", "-1", commit, "--", *paths))
