"""Finds the repository that a folder belongs to.

Every command does this as it starts, so this module imports nothing heavy.
"""

from dataclasses import dataclass, field
from pathlib import Path

from fourfold_services.git import remotes
from fourfold_services.git.commands import output_or_none


@dataclass(frozen=True)
class Checkout:
    root: Path
    """The top of the working tree."""
    main_root: Path
    """The same as `root`, but for a worktree it is the checkout that the worktree belongs to."""
    repo: str
    """The name that its remote gives, such as `github.com/acme/shop`, or else its folder's name. A
    store may know it by an earlier name: see `runtime.identify`.
    """
    common_dir: Path
    """Git's common directory, which all worktrees of the repository share."""
    spellings: tuple[str, ...] = field(default=(), compare=False)
    """Every name that can be derived from its remote."""
    other_remotes: tuple[str, ...] = field(default=(), compare=False)
    """The names that its further remotes give."""
    local_remote: Path | None = field(default=None, compare=False)
    """Where it was cloned from, if all its remotes are on this machine."""


def find_checkout(folder: Path) -> Checkout | None:
    """Return the checkout that holds `folder`, or None if there is none or git is not installed."""
    found = output_or_none(
        folder, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir"
    )
    if found is None or len(lines := found.split("\n")) != 3:
        return None
    root, own, shared = ((folder / line).resolve() for line in lines)
    main_root = shared.parent if own != shared and shared.name == ".git" else root
    urls, rewrites = _remotes(root)
    for index, url in enumerate(urls):
        if names := remotes.names_of(url, rewrites):
            others = (
                remotes.normalise_remote(remotes.expand_url(u, rewrites)) for u in urls[index + 1 :]
            )
            return Checkout(root, main_root, names[0], shared, (*names,), (*filter(None, others),))
    # The worktrees of a bare repository have no main checkout, but still need one name.
    name = main_root.name if own == shared or main_root != root else _bare_name(shared)
    paths = [main_root / remotes.expand_url(url, rewrites).removeprefix("file://") for url in urls]
    return Checkout(root, main_root, name, shared, local_remote=next(iter(paths), None))


def _remotes(root: Path) -> tuple[list[str], dict[str, str]]:
    """Return the remotes' URLs, origin's first, and the base of each `insteadOf` by its value."""
    listed = output_or_none(
        root, "config", "-z", "--get-regexp", r"^(remote\..*\.url|url\..*\.insteadof)$"
    )
    settings = [entry.partition("\n")[::2] for entry in (listed or "").split("\0") if entry]
    settings.sort(key=lambda setting: setting[0] != "remote.origin.url")
    urls = [value for key, value in settings if key.startswith("remote.") and value]
    rewrites = {
        value: key.removeprefix("url.").removesuffix(".insteadof")
        for key, value in settings
        if key.startswith("url.")
    }
    return urls, rewrites


def _bare_name(folder: Path) -> str:
    return folder.parent.name if folder.name.startswith(".") else folder.name.removesuffix(".git")
