"""The evidence of which repository a checkout or folder is. Git is run only when needed."""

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
from fourfold_services.git.checkout import Checkout, find_checkout
from fourfold_services.git.commands import output_or_none
from fourfold_services.git.paths import decode_path
from fourfold_services.git.position import Position, existing_commits, position_of
from fourfold_services.git.remotes import normalise_remote
from fourfold_services.sources.listing import list_folder

_SAME_TIME = timedelta(milliseconds=1)
#: Matches the reflog entry of a commit that was made here, as opposed to fetched.
_COMMITTING = re.compile(r"commit|cherry-pick|revert|am:|rebase.* \(pick\)|.*: Merge made by")


@dataclass(frozen=True)
class RepositoryEvidence:
    root: Path
    checkout: Checkout | None
    owns_store: bool = False
    """Whether the store is this checkout's default one, and so moves with it."""
    part: Path | None = None
    """The part of a folder outside git that is being read, if not all of it."""

    @cached_property
    def name(self) -> str:
        name = self.checkout.repo if self.checkout else self.root.name
        return decode_path(os.fsencode(name)).strip() or "root"

    @cached_property
    def remote_names(self) -> tuple[str, ...]:
        spellings = self.checkout.spellings if self.checkout else ()
        return tuple(decode_path(os.fsencode(name)) for name in spellings)

    @cached_property
    def place(self) -> str:
        """The machine and folder.

        It is the same for all worktrees, and before and after `git init`.
        """
        return _place_of(self.checkout.common_dir if self.checkout else self.root)

    @cached_property
    def clone_source(self) -> str | None:
        """The location of the local repository that this was cloned from, if any."""
        path = self.checkout and self.checkout.local_remote
        return _place_of(Path(os.path.realpath(path))) if path else None

    @cached_property
    def position(self) -> Position | None:
        return position_of(self.root) if self.checkout else None

    @cached_property
    def tips(self) -> tuple[str, ...]:
        return (self.position.merged_tips or (self.position.head,)) if self.position else ()

    def record(self, name: str, *, with_roots: bool) -> Repository:
        """Build the repository's record.

        `with_roots` is slow: it walks the whole default branch.
        """
        options = ("rev-list", "--max-parents=0", "--first-parent", *self.tips, "--")
        roots = output_or_none(self.root, *options) if self.tips and with_roots else None
        return Repository(
            name=name,
            roots=tuple((roots or "").split()),
            tips=self.tips,
            files={} if self.checkout else self._oldest_files(),
        )

    def shares_history(self, known: Repository) -> bool:
        return bool(self.position and existing_commits(self.root, [*known.roots, *known.tips]))

    def continues(self, known: Repository) -> bool:
        """Whether this checkout's history includes all that is known of that default branch."""
        if not (
            self.position
            and known.tips
            and existing_commits(self.root, known.tips) == [*known.tips]
        ):
            return False
        return output_or_none(self.root, "rev-list", "-1", *known.tips, "--not", "HEAD", "--") == ""

    def made_last_commits_of(self, known: Repository) -> bool:
        """Whether the known repository's last commits were made in this clone."""
        # The reflog is newest first, so the dict keeps each commit's earliest entry.
        came = dict(self._reflog)
        made = {sha for sha, action in came.items() if _COMMITTING.match(action)}
        return bool(known.tips) and made.issuperset(known.tips)

    def was_cloned_from(self, known: Repository) -> bool:
        prefix = "clone: from "
        urls = [action.removeprefix(prefix) for _, action in self._reflog if prefix in action]
        return any(normalise_remote(url) in known.names for url in urls)

    def has_files_of(self, known: Repository) -> bool:
        """Whether this is the known folder, or that folder moved. Moving keeps the files' times."""
        if known.folder == hashlib.sha256(os.fsencode(self.root)).hexdigest()[:16]:
            return True
        times = ((_modified_at(self.root / path), at) for path, at in known.files.items())
        same = sum(bool(now and abs(now - at) <= _SAME_TIME) for now, at in times)
        return 0 < len(known.files) <= 2 * same

    def other_checkouts(self, known: Repository) -> list[str]:
        """Return the repository's names in its other checkouts that still exist on this machine."""
        here = _place_of(Path("/")).removesuffix(str(Path("/")))
        return [
            name
            for place, name in known.places.items()
            if name and place != self.place and place.startswith(here)
            if os.path.lexists(place.removeprefix(here))
        ]

    def has_neighbour(self, known: Repository) -> bool:
        """Whether a sibling folder is a checkout of the known repository.

        An earlier release did not record where its checkouts were.
        """
        own = self.checkout.main_root if self.checkout else self.root
        found = find_checkout(own.parent / known.name.rpartition("/")[2])
        beside = found and found.main_root != own and found.main_root.parent == own.parent
        return bool(found and beside and known.name in (found.repo, *found.spellings))

    @cached_property
    def _reflog(self) -> list[tuple[str, str]]:
        listed = self.position and output_or_none(
            self.root, "log", "-g", "--format=%H %gs", "HEAD", "--"
        )
        return [line.partition(" ")[::2] for line in (listed or "").splitlines()]

    def _oldest_files(self) -> dict[str, datetime]:
        """Return the modification times of the files that have gone longest without an edit."""
        files = list_folder(self.root, self.part or self.root).files
        oldest = sorted(files, key=lambda path: (files[path].edited, path))[:SAMPLED_FILES]
        return {path: datetime.fromtimestamp(files[path].edited, UTC) for path in oldest}


def _place_of(folder: Path) -> str:
    folder = folder.parent if folder.name == ".git" else folder
    return f"{digest(platform.node())[:8]}:{decode_path(os.fsencode(folder))}"


def _modified_at(path: Path) -> datetime | None:
    try:
        return datetime.fromtimestamp(path.stat().st_mtime, UTC)
    except (OSError, ValueError):
        return None
