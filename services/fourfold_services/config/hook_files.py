"""Locates the repository in which a hook runs, and the folder for the hooks' files.

It reads git's files directly, because starting git would be too slow for a hook.
"""

import os
import sys
import zlib

from fourfold_services.config import hook_settings
from fourfold_services.config.hook_json import dump, parse_object

TYPE_CHECKING = False  # Importing `typing` would slow every hook.
if TYPE_CHECKING:
    from typing import Any

_PLAIN_FOLDER = ".fourfold"
_BRANCH = "ref: refs/heads/"
#: This file exists from when an agent is asked to record a conversation until it next finishes.
ASKED = "recording.asked"


class HookFiles:
    """The paths of a repository, and of the current user's folder of hook files in it."""

    def __init__(self, start: str) -> None:
        start = top = os.path.realpath(start)
        while not os.path.exists(os.path.join(top, ".git")) and os.path.dirname(top) != top:
            top = os.path.dirname(top)
        self.git = os.path.join(top, ".git")
        self.root = top if os.path.exists(self.git) else start
        if pointer := read_text(self.git).removeprefix("gitdir:").strip():
            self.git = os.path.realpath(os.path.join(top, pointer))
        common = read_text(os.path.join(self.git, "commondir")).strip()
        self.shared = os.path.realpath(os.path.join(self.git, common))
        linked = common and os.path.basename(self.shared) == ".git"
        self.main = os.path.dirname(self.shared) if linked else self.root
        """The main checkout. A worktree may be removed before what was said in it is stored."""
        self.user = os.getuid() if hasattr(os, "getuid") else short_hash(os.path.expanduser("~"))
        # Use git's directory: a clone cannot bring files into it, and `git clean` leaves it alone.
        self._in_git = os.path.isdir(self.shared)
        self.stem = (
            os.path.join(self.shared, "fourfold-hooks-")
            if self._in_git
            else os.path.join(self.main, _PLAIN_FOLDER, "hooks-")
        )
        """The common prefix of the paths of all users' folders."""
        self.folder = f"{self.stem}{self.user}"

    def file(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def prepare(self) -> None:
        """Create the folder, with access for its user only."""
        if not os.path.isdir(self.folder):
            if not os.path.isdir(parent := os.path.dirname(self.folder)):
                # Raises if the repository is gone, so that it is not created again.
                os.stat(self.main)
                os.makedirs(parent, 0o700, exist_ok=True)
            if not self._in_git and not os.path.exists(ignored := f"{parent}/.gitignore"):
                with open(ignored, "w") as stream:
                    stream.write("*\n")
            os.makedirs(self.folder, 0o700, exist_ok=True)
        foreign = hasattr(os, "getuid") and os.lstat(self.folder).st_uid != os.getuid()
        if foreign or os.path.islink(self.folder):
            raise PermissionError(f"{self.folder} is not this user's own folder: remove it")

    def is_used(self) -> bool:
        """Whether Fourfold was ever set up or run in this repository."""
        signs = (self.folder, f"{self.shared}/fourfold", f"{self.main}/{_PLAIN_FOLDER}")
        return any(map(os.path.exists, (*signs, f"{self.main}/fourfold.toml")))

    def branch(self) -> str | None:
        """Return the current branch.

        None if there is none, or if only git can read it (reftables).
        """
        head = read_text(os.path.join(self.git, "HEAD")).strip()
        named = head.startswith(_BRANCH) and not head.endswith("/.invalid")
        return head.removeprefix(_BRANCH) if named else None

    def configuration(self) -> list[str]:
        """Return the settings files that decide which memory is opened, and for which user."""
        parent = os.path.expanduser("~")
        config = os.environ.get("XDG_CONFIG_HOME") or os.path.join(parent, ".config")
        return [
            *(os.path.join(top, "fourfold.toml") for top in (self.root, self.main)),
            os.path.join(self.shared, "config"),
            os.environ.get("GIT_CONFIG_GLOBAL") or os.path.join(parent, ".gitconfig"),
            os.path.join(config, "git", "config"),
        ]


def worker_name() -> str:
    """Name the worker. Hooks share one only if they have the same settings and installation."""
    variables = [v for v in os.environ.items() if v[0].startswith("FOURFOLD_")]
    chosen = sorted(variable for variable in variables if variable[0] != hook_settings.NOW)
    return f"worker-{short_hash(chosen, sys.prefix, file_stamps([__file__]))}"


def short_hash(*parts: object) -> str:
    """Return a short checksum, for telling one user's few things apart. It is not cryptographic."""
    return f"{zlib.crc32(ascii(parts).encode()):08x}"


def file_stamps(paths: list[str]) -> list[list[int]]:
    """Return each file's time, size and inode, which change whenever its content may have.

    An empty file gives the same as a missing one.
    """
    found = []
    for path in paths:
        try:
            status = os.stat(path)
        except OSError:
            status = None
        found.append(
            [status.st_mtime_ns, status.st_size, status.st_ino] if status and status.st_size else []
        )
    return found


def read_text(path: str) -> str:
    """Return a file's text, or "" if it cannot be read."""
    try:
        with open(path, encoding="utf-8", errors="replace") as stream:
            return stream.read()
    except OSError:
        return ""


def load_json(path: str) -> "dict[str, Any]":
    """Return the JSON object in a file, or an empty one if the file is missing or damaged."""
    return parse_object(read_text(path))


def save_json(path: str, value: object) -> None:
    """Write a JSON file atomically."""
    temporary = f"{path}.{os.urandom(4).hex()}.draft"
    with open(temporary, "w", encoding="ascii") as stream:
        stream.write(dump(value))
    os.replace(temporary, path)


def remove(path: str) -> None:
    try:
        os.remove(path)
    except FileNotFoundError:
        return
