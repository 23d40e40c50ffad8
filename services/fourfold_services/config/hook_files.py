"""Where a hook runs, and where it keeps its files. It reads git's files sooner than start git."""

import json
import os
import sys
import zlib

from fourfold_services.config import hook_settings

TYPE_CHECKING = False  # Nor is typing free.
if TYPE_CHECKING:
    from typing import Any

_PLAIN_FOLDER = ".fourfold"
_BRANCH = "ref: refs/heads/"


class HookFiles:
    def __init__(self, start: str) -> None:
        start = top = os.path.realpath(start)
        while not os.path.exists(os.path.join(top, ".git")) and os.path.dirname(top) != top:
            top = os.path.dirname(top)
        self.git = os.path.join(top, ".git")
        self.root = top if os.path.exists(self.git) else start
        if pointer := read(self.git).removeprefix("gitdir:").strip():
            self.git = os.path.realpath(os.path.join(top, pointer))
        common = read(os.path.join(self.git, "commondir")).strip()
        self.shared = os.path.realpath(os.path.join(self.git, common))
        linked = common and os.path.basename(self.shared) == ".git"
        self.main = os.path.dirname(self.shared) if linked else self.root
        """A worktree can be gone before what was said in it is stored."""
        self.user = os.getuid() if hasattr(os, "getuid") else mark(os.path.expanduser("~"))
        # In git's directory, no clone can bring files into it and `git clean` takes none away.
        self._in_git = os.path.isdir(self.shared)
        self.stem = (
            os.path.join(self.shared, "fourfold-hooks-")
            if self._in_git
            else os.path.join(self.main, _PLAIN_FOLDER, "hooks-")
        )
        """What the path of each user's folder begins with."""
        self.folder = f"{self.stem}{self.user}"

    def file(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def prepare(self) -> None:
        """Make the folder, which only its user may enter."""
        if not os.path.isdir(self.folder):
            if not os.path.isdir(home := os.path.dirname(self.folder)):
                os.stat(self.main)  # A repository that is gone is not made again.
                os.makedirs(home, 0o700, exist_ok=True)
            if not self._in_git and not os.path.exists(ignored := f"{home}/.gitignore"):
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
        """None also where only git can tell, as with reftables."""
        head = read(os.path.join(self.git, "HEAD")).strip()
        named = head.startswith(_BRANCH) and not head.endswith("/.invalid")
        return head.removeprefix(_BRANCH) if named else None

    def configuration(self) -> list[str]:
        """The files that say which memory this is, and who is looking."""
        home = os.path.expanduser("~")
        config = os.environ.get("XDG_CONFIG_HOME") or os.path.join(home, ".config")
        return [
            *(os.path.join(top, "fourfold.toml") for top in (self.root, self.main)),
            os.path.join(self.shared, "config"),
            os.environ.get("GIT_CONFIG_GLOBAL") or os.path.join(home, ".gitconfig"),
            os.path.join(config, "git", "config"),
        ]


def worker_name() -> str:
    """Hooks share a worker only if they have the same settings and the same installation."""
    variables = [v for v in os.environ.items() if v[0].startswith("FOURFOLD_")]
    chosen = sorted(variable for variable in variables if variable[0] != hook_settings.NOW)
    return f"worker-{mark(chosen, sys.prefix, stamps([__file__]))}"


def mark(*parts: object) -> str:
    """A short name for a few things of one user. It keeps no secret and resists no attack."""
    return f"{zlib.crc32(ascii(parts).encode()):08x}"


def stamps(paths: list[str]) -> list[list[int]]:
    """They differ whenever a content may. An empty file is as good as none."""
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


def read(path: str) -> str:
    """Empty if it cannot be read."""
    try:
        with open(path, encoding="utf-8", errors="replace") as stream:
            return stream.read()
    except OSError:
        return ""


def load(path: str) -> "dict[str, Any]":
    """Empty if it is missing or damaged."""
    return parsed(read(path))


def parsed(text: str | bytes) -> "dict[str, Any]":
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def save(path: str, value: object) -> None:
    """A reader sees all of the old or all of the new."""
    draft = f"{path}.{os.urandom(4).hex()}.draft"
    with open(draft, "w", encoding="ascii") as stream:
        stream.write(json.dumps(value))
    os.replace(draft, path)


def remove(path: str) -> None:
    try:
        os.remove(path)
    except FileNotFoundError:
        return
