"""The files under a folder, before any of them is opened."""

import os
import stat
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fourfold_services.git.paths import printable
from fourfold_services.sources import exclusions

#: Tools keep specifications, workflows, owners and conventions in these.
_READ_THOUGH_HIDDEN = (".kiro", ".github", ".gitlab", ".circleci", ".claude")


@dataclass(frozen=True)
class Listed:
    location: Path
    stamp: str
    """Differs whenever the content may."""
    committed: bool = False
    """It reads as it does in the last commit."""
    edited: float = 0
    """Otherwise, when it was written to disk, in seconds since 1970."""
    attributes: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Listing:
    """Keys are paths from the root; that of a folder left out whole ends in a slash."""

    files: dict[str, Listed] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason for each."""
    out_of_reach: dict[str, str] = field(default_factory=dict)
    """Also left out, but perhaps still there: their notes are not retired."""

    def add_from_disk(self, path: str, location: Path) -> None:
        try:
            status = location.lstat()
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            self.out_of_reach[path] = unreadable(error)
            return
        if stat.S_ISREG(status.st_mode):
            stamp = f"{status.st_size}@{status.st_mtime_ns}"
            self.files[path] = Listed(location, stamp, edited=status.st_mtime)
        elif stat.S_ISLNK(status.st_mode):
            self.left_out[path] = exclusions.SYMLINK
        elif not stat.S_ISDIR(status.st_mode):
            self.left_out[path] = "not a regular file"


def within(path: str, scope: str) -> bool:
    """Whether `path` is the file or lies in the folder `scope`. The empty scope holds all."""
    scope = scope.rstrip("/")
    return not scope or path == scope or path.startswith(f"{scope}/")


def unreadable(error: OSError) -> str:
    return f"unreadable ({error.strerror or type(error).__name__})"


def list_folder(root: Path, start: Path) -> Listing:
    """The files at or below `start`, outside git."""
    listing = Listing()

    def name(location: Path) -> str:
        return printable(os.fsencode(location.relative_to(root).as_posix()))

    pending = [start]
    while pending:
        location = pending.pop()
        path = name(location)
        try:
            if location.is_symlink() or not location.is_dir():
                listing.add_from_disk(path, location)
            elif location != start and (reason := _leave_folder(location)):
                listing.left_out[f"{path}/"] = reason
            else:
                pending += sorted(location.iterdir(), reverse=True)
        except OSError as error:
            listing.out_of_reach["" if location == root else f"{path}/"] = unreadable(error)
    return listing


def _leave_folder(folder: Path) -> str | None:
    if (folder / ".git").exists():
        return exclusions.OTHER_REPOSITORY
    hidden = folder.name.startswith(".") and folder.name not in _READ_THOUGH_HIDDEN
    return exclusions.by_name(f"{folder.name}/", {}) or ("hidden folder" if hidden else None)
