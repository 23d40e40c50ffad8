"""What a checkout or a plain folder shows of which repository it is. Git is asked only on need."""

import hashlib
import os
import platform
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path

from fourfold.model.identity import digest
from fourfold.model.repositories import SAMPLED_FILES, Repository
from fourfold_services.git.checkout import Checkout, locate
from fourfold_services.git.commands import ask
from fourfold_services.git.paths import printable
from fourfold_services.git.position import Position, position_of, present
from fourfold_services.git.remotes import normalise_remote
from fourfold_services.sources.listing import list_folder

_SAME_TIME = timedelta(milliseconds=1)
#: How the reflog tells of a commit that was made, as opposed to fetched.
_COMMITTING = re.compile(r"commit|cherry-pick|revert|am:|rebase.* \(pick\)|.*: Merge made by")


@dataclass(frozen=True)
class RepositoryEvidence:
    root: Path
    checkout: Checkout | None
    home: bool = False
    """The store is this checkout's own, and has moved with it."""
    part: Path | None = None
    """What is read of a plain folder, if not all of it."""

    @cached_property
    def name(self) -> str:
        name = self.checkout.repo if self.checkout else self.root.name
        return printable(os.fsencode(name)).strip() or "root"

    @cached_property
    def remote_names(self) -> tuple[str, ...]:
        spellings = self.checkout.spellings if self.checkout else ()
        return tuple(printable(os.fsencode(name)) for name in spellings)

    @cached_property
    def place(self) -> str:
        """The same for all worktrees, and for a folder before and after `git init`."""
        return _place(self.checkout.common_dir if self.checkout else self.root)

    @cached_property
    def source(self) -> str | None:
        """The place that it was cloned from, which its sibling clones have too."""
        path = self.checkout and self.checkout.local_remote
        return _place(Path(os.path.realpath(path))) if path else None

    @cached_property
    def position(self) -> Position | None:
        return position_of(self.root) if self.checkout else None

    @cached_property
    def tips(self) -> tuple[str, ...]:
        return (self.position.merged_tips or (self.position.head,)) if self.position else ()

    def record(self, name: str, *, with_roots: bool) -> Repository:
        """Finding the roots walks the whole default branch."""
        options = ("rev-list", "--max-parents=0", "--first-parent", *self.tips, "--")
        roots = ask(self.root, *options) if self.tips and with_roots else None
        return Repository(
            name=name,
            roots=tuple((roots or "").split()),
            tips=self.tips,
            files={} if self.checkout else self._sample(),
        )

    def shares_history(self, known: Repository) -> bool:
        return bool(self.position and present(self.root, [*known.roots, *known.tips]))

    def continues(self, known: Repository) -> bool:
        """Whether all that was seen of its default branch is in the history here."""
        if not (self.position and known.tips and present(self.root, known.tips) == [*known.tips]):
            return False
        return ask(self.root, "rev-list", "-1", *known.tips, "--not", "HEAD", "--") == ""

    def committed(self, known: Repository) -> bool:
        """Whether its last commits were made in this very clone."""
        # The reflog is newest first, so each commit is left with how it first came here.
        came = dict(self._reflog)
        made = {sha for sha, action in came.items() if _COMMITTING.match(action)}
        return bool(known.tips) and made.issuperset(known.tips)

    def was_cloned_from(self, known: Repository) -> bool:
        prefix = "clone: from "
        urls = [action.removeprefix(prefix) for _, action in self._reflog if prefix in action]
        return any(normalise_remote(url) in known.names for url in urls)

    def has_files_of(self, known: Repository) -> bool:
        """A folder that is moved keeps the times of its files."""
        if known.folder == hashlib.sha256(os.fsencode(self.root)).hexdigest()[:16]:
            return True
        times = ((_edited(self.root / path), at) for path, at in known.files.items())
        same = sum(bool(now and abs(now - at) <= _SAME_TIME) for now, at in times)
        return 0 < len(known.files) <= 2 * same

    def other_checkouts(self, known: Repository) -> list[str]:
        """The names that its other checkouts on this machine gave, if those are still there."""
        here = _place(Path("/")).removesuffix(str(Path("/")))
        return [
            name
            for place, name in known.places.items()
            if name and place != self.place and place.startswith(here)
            if os.path.lexists(place.removeprefix(here))
        ]

    def has_neighbour(self, known: Repository) -> bool:
        """Whether the folder beside this one is a checkout of it. An earlier release did not keep
        where its checkouts were."""
        own = self.checkout.main_root if self.checkout else self.root
        found = locate(own.parent / known.name.rpartition("/")[2])
        beside = found and found.main_root != own and found.main_root.parent == own.parent
        return bool(found and beside and known.name in (found.repo, *found.spellings))

    @cached_property
    def _reflog(self) -> list[tuple[str, str]]:
        listed = self.position and ask(self.root, "log", "-g", "--format=%H %gs", "HEAD", "--")
        return [line.partition(" ")[::2] for line in (listed or "").splitlines()]

    def _sample(self) -> dict[str, datetime]:
        """The files that have gone longest without an edit."""
        files = list_folder(self.root, self.part or self.root).files
        oldest = sorted(files, key=lambda path: (files[path].edited, path))[:SAMPLED_FILES]
        return {path: datetime.fromtimestamp(files[path].edited, UTC) for path in oldest}


def _place(folder: Path) -> str:
    folder = folder.parent if folder.name == ".git" else folder
    return f"{digest(platform.node())[:8]}:{printable(os.fsencode(folder))}"


def _edited(path: Path) -> datetime | None:
    try:
        return datetime.fromtimestamp(path.stat().st_mtime, UTC)
    except (OSError, ValueError):
        return None
