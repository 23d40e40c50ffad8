"""Which repository a folder belongs to. Every command asks, so this imports nothing heavy."""

import re
from dataclasses import dataclass
from pathlib import Path

from fourfold_services.sources.git.commands import _environment as environment  # noqa: F401
from fourfold_services.sources.git.commands import ask as ask

_URL = re.compile(r"(?!file:)[a-z][a-z0-9+.-]*://(?:.*@)?([^/:]+)(?::\d*)?/([^?#]+)", re.I)
#: `git@host:path`. A host has two letters or more, which leaves out `C:\folder`.
_SCP = re.compile(r"(?:[^/]*@)?([^/:\\]{2,}):(?!//)(.+)")


@dataclass(frozen=True)
class Checkout:
    root: Path
    """The top of the working tree."""
    main_root: Path
    """The same, but for a worktree it is the checkout that the worktree belongs to."""
    repo: str
    """The name on which all clones agree, such as `github.com/acme/shop`."""
    common_dir: Path
    """Git's common directory, which all worktrees of the repository share."""


def locate(folder: Path) -> Checkout | None:
    """The checkout that holds `folder`, if there is one and git is installed."""
    found = ask(folder, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir")
    if found is None or len(lines := found.split("\n")) != 3:
        return None
    root, own, shared = ((folder / line).resolve() for line in lines)
    main_root = shared.parent if own != shared and shared.name == ".git" else root
    # The worktrees of a bare repository have no main checkout, but still need one name.
    name = main_root.name if own == shared or main_root != root else _bare_name(shared)
    return Checkout(root, main_root, _remote_name(root) or name, shared)


def normalise_remote(url: str) -> str | None:
    """`host/owner/name`, however the remote is spelt; None for a path on this machine."""
    match = _URL.match(url.strip()) or _SCP.fullmatch(url.strip())
    if not match:
        return None
    return f"{match[1]}/{match[2].strip('/').removesuffix('.git')}".lower()


def _remote_name(root: Path) -> str | None:
    listed = ask(root, "config", "--get-regexp", r"^remote\..*\.url$") or ""
    remotes = [line.partition(" ") for line in listed.splitlines()]
    remotes.sort(key=lambda remote: remote[0] != "remote.origin.url")
    return next(filter(None, (normalise_remote(url) for _, _, url in remotes)), None)


def _bare_name(folder: Path) -> str:
    return folder.parent.name if folder.name.startswith(".") else folder.name.removesuffix(".git")
