"""Turns the paths on a command line into the repositories and folders to ingest."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fourfold import InputError
from fourfold.memory import MemoryAPI
from fourfold.model.identity import digest
from fourfold_services.git.checkout import Checkout, find_checkout
from fourfold_services.git.commands import output_lines, output_or_none
from fourfold_services.git.paths import decode_path
from fourfold_services.git.position import Position
from fourfold_services.runtime.identify import identify
from fourfold_services.runtime.repository_evidence import RepositoryEvidence
from fourfold_services.sources.listing import is_within


@dataclass(frozen=True)
class Target:
    """One repository, folder or file to ingest."""

    root: Path
    """The folder that the paths of notes are relative to: a checkout, or the folder that
    was named.
    """
    location: Path
    """The folder or file to read, at or below `root`."""
    checkout: Checkout | None
    named: tuple[Path, ...] = ()
    """The location, and the paths within it that the user also named."""
    repo: str = ""
    """The repository's name in the store. `identify_target` sets this and the fields below."""
    aliases: tuple[str, ...] = ()
    clone_id: str = ""
    """A hash that tells this clone from other clones of the repository."""

    @property
    def in_git(self) -> bool:
        return self.checkout is not None

    @property
    def git_scope(self) -> str:
        """The part of the root to read, as git knows it; empty for all of it."""
        return "" if self.location == self.root else self.location.relative_to(self.root).as_posix()

    @property
    def scope(self) -> str:
        """The same as `git_scope`, spelt as the paths of notes are."""
        return decode_path(os.fsencode(self.git_scope))


def targets_of(paths: Sequence[Path]) -> list[Target]:
    """Return a target for each path that does not lie within another.

    Raises:
        InputError: A path cannot be read. Every path is checked before any is ingested.
    """
    targets = list(dict.fromkeys(map(_target_of, paths)))
    return [
        replace(
            target, named=tuple(other.location for other in targets if _contains(target, other))
        )
        for target in targets
        if not any(other != target and _contains(other, target) for other in targets)
    ]


def identify_target(memory: MemoryAPI, target: Target) -> tuple[Target, Position | None]:
    """Return the target with its repository's name in the store, and its checkout's position."""
    seen = RepositoryEvidence(target.root, target.checkout, part=target.location)
    known = identify(memory, seen)
    named = replace(target, repo=known.name, aliases=known.aliases, clone_id=digest(seen.place))
    return named, seen.position


def _contains(outer: Target, inner: Target) -> bool:
    return outer.root == inner.root and is_within(inner.scope, outer.scope)


def _target_of(path: Path) -> Target:
    try:
        location = path.resolve(strict=True)
        folder = location if location.is_dir() else location.parent
        looks_like_git = (folder / ".git").exists()
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or "its symbolic links form a loop"
        raise InputError(f"{path}: {cause}") from None
    if (checkout := find_checkout(folder)) and location.is_relative_to(checkout.root):
        return Target(checkout.root, location, checkout)
    if output_or_none(folder, "rev-parse", "--is-inside-git-dir") == "true":
        raise InputError(f"{path}: this is git's own data, with no files: ingest a checkout of it")
    if looks_like_git:
        # Reading it as a plain folder would hide the problem, and git can say what that is.
        output_lines(folder, "rev-parse", "--show-toplevel")
    return Target(folder, location, None)
