"""Which commits a clone's branches still lead to."""

from collections.abc import Collection, Sequence
from pathlib import Path

from fourfold_services.git.commands import ask, fields, lines
from fourfold_services.git.position import Position, default_refs, present

#: More commits than this, on no remote's default branch, are a history of their own.
_MOST_UNPUBLISHED = 2_000


def has_remote(root: Path) -> bool:
    return bool(ask(root, "for-each-ref", "--count=1", "refs/remotes"))


def fetches_every_branch(root: Path) -> bool:
    fetched = (ask(root, "config", "--get-regexp", r"^remote\..*\.fetch$") or "").splitlines()
    return not fetched or any("*" in line for line in fetched)


def published_tip(root: Path, position: Position) -> str | None:
    """The default branch as the remote has it, or as this clone does if it has no remote."""
    refs = sorted(default_refs(root), key=lambda ref: not ref.startswith("refs/remotes/origin/"))
    if has_remote(root):
        refs = [ref for ref in refs if ref.startswith("refs/remotes/")]
    elif not refs:
        return position.head
    return ask(root, "rev-parse", "--quiet", "--verify", refs[0]) if refs else None


def committed(root: Path, sha: str) -> int:
    """In seconds since 1970."""
    return int(ask(root, "show", "--no-patch", "--format=%ct", sha, "--") or 0)


def contains(root: Path, tip: str, shas: Sequence[str]) -> bool:
    return present(root, shas) == list(shas) and not _listed(root, shas, f"^{tip}", "-1")


def reachable(root: Path) -> set[str]:
    return set(lines(root, "rev-list", "--all", "--"))


def abandoned(root: Path, tips: Collection[str]) -> set[str]:
    """These commits and their ancestors, as far as no branch, tag or worktree leads to them."""
    return set(_listed(root, tips, "--not", "--all"))


def abandoned_above_cut(root: Path, tips: Collection[str], position: Position) -> set[str]:
    """In a shallow clone, only those that descend from its oldest commits."""
    return {sha for sha in abandoned(root, tips) if contains(root, sha, position.cut)} - {
        *position.cut
    }


def unpublished(
    root: Path, position: Position, published: str | None, earlier: Collection[str]
) -> tuple[str, ...]:
    """The commits of the checkout, and of `earlier` ones that remain, which `published` lacks."""
    own = _listed(
        root, [position.head, *present(root, earlier)], *[f"^{published}"] * bool(published)
    )
    gone = abandoned(root, present(root, earlier))
    return tuple(sha for sha in own if sha not in gone)[:_MOST_UNPUBLISHED]


def _listed(root: Path, tips: Collection[str], *options: str) -> list[str]:
    if not tips:
        return []
    feed = "".join(f"{sha}\n" for sha in tips).encode()
    found = fields(root, "rev-list", "--stdin", *options, "--", feed=feed, end=b"\n")
    return [sha.decode() for sha in found]
