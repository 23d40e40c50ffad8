"""Lists the files under a folder without opening them."""

import os
import stat
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fourfold_services.git.paths import decode_path
from fourfold_services.sources import exclusions

#: Hidden folders that are read: tools keep specifications, workflows, owners and conventions there.
_READ_THOUGH_HIDDEN = (".kiro", ".github", ".gitlab", ".circleci", ".claude")


@dataclass(frozen=True)
class ListedFile:
    location: Path
    stamp: str
    """Changes whenever the content may have: the blob's id, or the size and modification time."""
    committed: bool = False
    """Its content is the same as in the last commit."""
    edited: float = 0
    """For an uncommitted file, its modification time in seconds since 1970."""
    attributes: Mapping[str, str] = field(default_factory=dict)
    """Its values from `.gitattributes`."""


@dataclass
class Listing:
    """The files that were found and left out, by their path from the root.

    The path of a folder that is left out whole ends in a slash.
    """

    files: dict[str, ListedFile] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason why each of these paths is not read."""
    unavailable: dict[str, str] = field(default_factory=dict)
    """The same for paths that cannot be read now but may still exist, so their notes are kept."""

    def add_from_disk(self, path: str, location: Path) -> None:
        try:
            status = location.lstat()
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            self.unavailable[path] = _unreadable_reason(error)
            return
        if stat.S_ISREG(status.st_mode):
            stamp = f"{status.st_size}@{status.st_mtime_ns}"
            self.files[path] = ListedFile(location, stamp, edited=status.st_mtime)
        elif stat.S_ISLNK(status.st_mode):
            self.left_out[path] = exclusions.SYMLINK
        elif not stat.S_ISDIR(status.st_mode):
            self.left_out[path] = "not a regular file"


def is_within(path: str, scope: str) -> bool:
    """Whether `path` is `scope` or lies in that folder. The empty scope holds every path."""
    scope = scope.rstrip("/")
    return not scope or path == scope or path.startswith(f"{scope}/")


def _unreadable_reason(error: OSError) -> str:
    return f"unreadable ({error.strerror or type(error).__name__})"


def list_folder(root: Path, start: Path) -> Listing:
    """List the files at or below `start`, without asking git."""
    listing = Listing()

    def name(location: Path) -> str:
        return decode_path(os.fsencode(location.relative_to(root).as_posix()))

    pending = [start]
    while pending:
        location = pending.pop()
        path = name(location)
        try:
            if location.is_symlink() or not location.is_dir():
                listing.add_from_disk(path, location)
            elif location != start and (reason := _reason_to_skip(location)):
                listing.left_out[f"{path}/"] = reason
            else:
                pending += sorted(location.iterdir(), reverse=True)
        except OSError as error:
            listing.unavailable["" if location == root else f"{path}/"] = _unreadable_reason(error)
    return listing


def _reason_to_skip(folder: Path) -> str | None:
    if (folder / ".git").exists():
        return exclusions.OTHER_REPOSITORY
    hidden = folder.name.startswith(".") and folder.name not in _READ_THOUGH_HIDDEN
    return exclusions.reason_by_path(f"{folder.name}/", {}) or ("hidden folder" if hidden else None)
