"""What the paths on a command line stand for."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fourfold import InputError, Memory
from fourfold.model.identity import digest
from fourfold_services.git.checkout import Checkout, locate
from fourfold_services.git.commands import ask, lines
from fourfold_services.git.paths import printable
from fourfold_services.git.position import Position
from fourfold_services.runtime.identify import identify
from fourfold_services.runtime.repository_evidence import RepositoryEvidence
from fourfold_services.sources.listing import within


@dataclass(frozen=True)
class Target:
    root: Path
    """What the paths of notes start from: a checkout, or else the folder that was named."""
    location: Path
    checkout: Checkout | None
    named: tuple[Path, ...] = ()
    """The location, and those within it that were named too."""
    repo: str = ""
    """What its notes call it. This and the rest are set by `identified`."""
    aliases: tuple[str, ...] = ()
    place: str = ""
    """Tells this clone from the others."""

    @property
    def in_git(self) -> bool:
        return self.checkout is not None

    @property
    def git_scope(self) -> str:
        """The part of the root to read, as git knows it; empty for all of it."""
        return "" if self.location == self.root else self.location.relative_to(self.root).as_posix()

    @property
    def scope(self) -> str:
        """The same, as notes spell their paths."""
        return printable(os.fsencode(self.git_scope))


def targets_of(paths: Sequence[Path]) -> list[Target]:
    """Checks every path before any is read, and drops those that lie within another."""
    targets = list(dict.fromkeys(map(_target, paths)))
    return [
        replace(target, named=tuple(other.location for other in targets if _holds(target, other)))
        for target in targets
        if not any(other != target and _holds(other, target) for other in targets)
    ]


def identified(memory: Memory, target: Target) -> tuple[Target, Position | None]:
    seen = RepositoryEvidence(target.root, target.checkout, part=target.location)
    known = identify(memory, seen)
    named = replace(target, repo=known.name, aliases=known.aliases, place=digest(seen.place))
    return named, seen.position


def _holds(outer: Target, inner: Target) -> bool:
    return outer.root == inner.root and within(inner.scope, outer.scope)


def _target(path: Path) -> Target:
    try:
        location = path.resolve(strict=True)
        folder = location if location.is_dir() else location.parent
        looks_like_git = (folder / ".git").exists()
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or "its links form a loop"
        raise InputError(f"{path}: {cause}") from None
    if (checkout := locate(folder)) and location.is_relative_to(checkout.root):
        return Target(checkout.root, location, checkout)
    if ask(folder, "rev-parse", "--is-inside-git-dir") == "true":
        raise InputError(f"{path}: this is git's own data, with no files: ingest a checkout of it")
    if looks_like_git:
        # Reading it as a plain folder would hide the problem, and git can say what that is.
        lines(folder, "rev-parse", "--show-toplevel")
    return Target(folder, location, None)
