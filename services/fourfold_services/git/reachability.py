"""Finds which commits a clone's branches still lead to, and which are published."""

from collections.abc import Collection, Sequence
from pathlib import Path

from fourfold_services.git.commands import output_lines, output_or_none, stream_fields
from fourfold_services.git.position import Position, default_refs, existing_commits

#: A clone with more unpublished commits than this has a history of its own. Only so many are
#: tracked.
_MAX_UNPUBLISHED = 2_000


def has_remote(root: Path) -> bool:
    return bool(output_or_none(root, "for-each-ref", "--count=1", "refs/remotes"))


def fetches_every_branch(root: Path) -> bool:
    fetched = (
        output_or_none(root, "config", "--get-regexp", r"^remote\..*\.fetch$") or ""
    ).splitlines()
    return not fetched or any("*" in line for line in fetched)


def published_tip(root: Path, position: Position) -> str | None:
    """Return the last commit of the remote's default branch, or of the local one if there is no
    remote.
    """
    refs = sorted(default_refs(root), key=lambda ref: not ref.startswith("refs/remotes/origin/"))
    if has_remote(root):
        refs = [ref for ref in refs if ref.startswith("refs/remotes/")]
    elif not refs:
        return position.head
    return output_or_none(root, "rev-parse", "--quiet", "--verify", refs[0]) if refs else None


def commit_time(root: Path, sha: str) -> int:
    """Return a commit's time, in seconds since 1970."""
    return int(output_or_none(root, "show", "--no-patch", "--format=%ct", sha, "--") or 0)


def contains(root: Path, tip: str, shas: Sequence[str]) -> bool:
    """Whether each of `shas` is `tip` or one of its ancestors."""
    return existing_commits(root, shas) == list(shas) and not _rev_list(root, shas, f"^{tip}", "-1")


def reachable_commits(root: Path) -> set[str]:
    return set(output_lines(root, "rev-list", "--all", "--"))


def abandoned_commits(root: Path, tips: Collection[str]) -> set[str]:
    """Return those of these commits and their ancestors that no branch, tag or worktree
    leads to.
    """
    return set(_rev_list(root, tips, "--not", "--all"))


def abandoned_in_shallow_clone(root: Path, tips: Collection[str], position: Position) -> set[str]:
    """Return the abandoned commits of a shallow clone that descend from its oldest commits."""
    return {sha for sha in abandoned_commits(root, tips) if contains(root, sha, position.cut)} - {
        *position.cut
    }


def unpublished_commits(
    root: Path, position: Position, published: str | None, earlier: Collection[str]
) -> tuple[str, ...]:
    """Return the commits that `published` lacks: the checkout's, and `earlier` ones that remain."""
    own = _rev_list(
        root,
        [position.head, *existing_commits(root, earlier)],
        *[f"^{published}"] * bool(published),
    )
    gone = abandoned_commits(root, existing_commits(root, earlier))
    return tuple(sha for sha in own if sha not in gone)[:_MAX_UNPUBLISHED]


def _rev_list(root: Path, tips: Collection[str], *options: str) -> list[str]:
    if not tips:
        return []
    feed = "".join(f"{sha}\n" for sha in tips).encode()
    found = stream_fields(root, "rev-list", "--stdin", *options, "--", feed=feed, end=b"\n")
    return [sha.decode() for sha in found]
