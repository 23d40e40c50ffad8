"""Where each file came from, by replaying first-parent history.

Every clone of a branch replays the same steps, so all agree on a file's first name, and with it
on the id of its note.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from fourfold.errors import InputError
from fourfold_services.git.commands import lines
from fourfold_services.git.log import Commit, FileChange, log
from fourfold_services.git.position import is_partial, present

#: Asking git about more names than this is no quicker than replaying everything.
_NAMES_WORTH_ASKING = 100
#: Of each file. Beyond them only the oldest is kept, which dates the start of the gap.
_EDITS_KEPT = 40


@dataclass(frozen=True, slots=True)
class Edit:
    """A file as one commit left it."""

    at: datetime
    blob: str
    path: str
    first: bool
    """It is the content that the file began with."""


@dataclass(frozen=True)
class FileHistory:
    """One file through all its names."""

    first_path: str
    created: datetime
    touched: datetime
    former_paths: tuple[str, ...] = ()
    original: bool = False
    """It still has the content that it began with."""
    edits: tuple[Edit, ...] = ()
    """The latest of those that were replayed, oldest first."""


class Lineage:
    def __init__(self, known: Mapping[str, FileHistory] | None = None) -> None:
        self.living = dict(known or {})
        self.deleted: dict[str, FileHistory] = {}
        self._uses: Counter[str] = Counter()

    def apply(self, changes: Sequence[FileChange], authored: datetime, committed: datetime) -> None:
        # All sources leave before any target arrives: one commit can shift a chain of names.
        moved = {c.path: self.living.pop(c.old_path, None) for c in changes if c.status == "R"}
        for change in changes:
            line = self.living.pop(change.path, None)
            if change.status == "A":
                line = line or self.deleted.pop(change.path, None)
                line = line or FileHistory(
                    self._name(change.path), authored, committed, original=True
                )
            elif change.status == "R" and (line := moved[change.path]):
                names = dict.fromkeys((*line.former_paths, change.old_path))
                line = replace(line, former_paths=tuple(n for n in names if n != change.path))
            if line:
                place = self.deleted if change.status == "D" else self.living
                place[change.path] = _after(line, change, committed)

    def replay(self, commits: Iterable[Commit]) -> None:
        for commit in commits:
            self.apply(commit.changes, commit.authored, commit.committed)

    def _name(self, path: str) -> str:
        """A renamed file took its first name along, so the next one there needs another."""
        self._uses[path] += 1
        return path if self._uses[path] == 1 else f"{path}~{self._uses[path]}"


def _after(line: FileHistory, change: FileChange, committed: datetime) -> FileHistory:
    edits, original = line.edits, line.original
    if change.blob and change.status != "D":
        is_birth = change.status == "A" and not edits
        original = original and (is_birth or (bool(edits) and edits[-1].blob == change.blob))
        kept = edits if len(edits) < _EDITS_KEPT else (edits[0], *edits[2:])
        edits = (*kept, Edit(committed, change.blob, change.path, original))
    return FileHistory(line.first_path, line.created, committed, line.former_paths, original, edits)


def trace(root: Path, head: str | None, pending: Sequence[FileChange], now: datetime) -> Lineage:
    """From the first commit to the working tree."""
    lineage = Lineage()
    lineage.replay(_mainline(root, head) if head else ())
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
    """What `trace` would say of `wanted`, from what was `known` at the start of `span`.

    None where that takes older history.
    """
    since, head = span
    lineage = Lineage(known)
    if since != head:
        commits = _mainline(root, head, f"^{since}") if present(root, [since]) else []
        if not commits or commits[0].parents[:1] != (since,):
            return None
        lineage.replay(commits)
    lineage.apply(pending, now, now)
    if not all(path in lineage.living for path in wanted):
        return None
    old = {(line.first_path, line.created) for line in known.values()}
    born = [
        (line.former_paths or (path,))[0]
        for path in wanted
        if ((line := lineage.living[path]).first_path, line.created) not in old
    ]
    firsts = {lineage.living[path].first_path for path in wanted}
    if len(firsts) < len(wanted) or (born and _may_have_existed(root, since, born)):
        return None
    return lineage


def _mainline(root: Path, *revisions: str) -> list[Commit]:
    selection = ["--first-parent", *revisions]
    # Comparing contents takes old versions of files, which a partial clone would download and a
    # pruned one has lost. Renames that change nothing can be told without them.
    if not is_partial(root):
        with suppress(InputError):
            return list(log(root, ["-M50%", *selection]))
    return list(log(root, ["-M100%", *selection]))


def _may_have_existed(root: Path, commit: str, paths: Sequence[str]) -> bool:
    # Git would not know a name by the escapes that we print it with.
    if len(paths) > _NAMES_WORTH_ASKING or any("\\" in path for path in paths):
        return True
    return bool(lines(root, "rev-list", "--first-parent", "-1", commit, "--", *paths))
