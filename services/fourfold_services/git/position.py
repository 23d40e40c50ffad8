"""Finds a checkout's commit and branch, and how they relate to the default branch."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from fourfold_services.git.commands import output_lines, output_or_none, stream_fields
from fourfold_services.git.paths import decode_path

#: Tried in this order where no remote says which branch is the default.
USUAL_DEFAULTS = ("main", "master", "trunk")
_SHA = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


@dataclass(frozen=True)
class Position:
    head: str
    branch: str
    unmerged: frozenset[str]
    """The commits of the checkout that the default branch lacks."""
    merged_tips: tuple[str, ...]
    """The newest commits that the checkout shares with the default branch."""
    cut: tuple[str, ...]
    """The commits whose parents this clone lacks. Empty unless the clone is shallow."""


def head_of(root: Path) -> str | None:
    """Return the commit that is checked out, or None in a repository without commits."""
    return output_or_none(root, "rev-parse", "--quiet", "--verify", "HEAD^{commit}")


def position_of(root: Path) -> Position | None:
    if not (head := head_of(root)):
        return None
    current = output_or_none(root, "symbolic-ref", "--quiet", "HEAD") or "detached"
    branch = current.removeprefix("refs/heads/")
    defaults = default_refs(root) or [head]
    walked = output_lines(root, "rev-list", "--boundary", head, "--not", *defaults, "--")
    unmerged = frozenset(sha for sha in walked if not sha.startswith("-"))
    tips = sorted(sha[1:] for sha in walked if sha.startswith("-")) if unmerged else [head]
    return Position(head, branch, unmerged, tuple(tips), shallow_boundary(root))


def existing_commits(root: Path, shas: Iterable[str]) -> list[str]:
    """Return those of the commits that this clone has.

    A bookmark may come from another clone, or name a commit that a rebase has removed.
    """
    wanted = [sha for sha in shas if _SHA.fullmatch(sha)]
    if not wanted:
        return []
    # With `--missing`, a partial clone does not ask its remote for what it lacks.
    options = ("rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
    feed = "".join(f"{sha}\n" for sha in wanted).encode()
    found = set(stream_fields(root, *options, feed=feed, end=b"\n"))
    return [sha for sha in wanted if sha.encode() in found]


def is_shallow(root: Path) -> bool:
    return output_or_none(root, "rev-parse", "--is-shallow-repository") == "true"


def is_partial(root: Path) -> bool:
    """Whether this is a partial clone, which would have to download old versions of files."""
    return bool(output_or_none(root, "config", "--get-regexp", r"^remote\..*\.partialclonefilter$"))


def changed_on_branch(root: Path, position: Position) -> set[bytes]:
    """Return the paths that this branch's unmerged commits add or edit."""
    if not (position.unmerged and position.merged_tips):
        return set()
    options = ("diff-tree", "-r", "-z", "-M", "--name-only", "--diff-filter=AM")
    added = (set(stream_fields(root, *options, tip, position.head)) for tip in position.merged_tips)
    return set.intersection(*added)


def edited_since_default_branch(root: Path, position: Position) -> set[str]:
    """Return the default branch's paths that are edited, moved or deleted in the working tree.

    Both paths of a moved file are included.
    """
    options = ("diff", "-z", "--name-status", "-M", "--no-relative", "--diff-filter=a")
    paths: set[str] = set()
    for tip in position.merged_tips:
        output = stream_fields(root, *options, tip, "--")
        for status in output:
            paths.update(decode_path(next(output)) for _ in range(2 if status[:1] == b"R" else 1))
    return paths


def default_refs(root: Path) -> list[str]:
    """Return the default branch's refs, local and remote: unpushed work on it counts as merged."""
    listed = output_lines(
        root, "for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes"
    )
    refs = dict(line.split(" ", 1) for line in listed)
    stated = _branch_name(refs.get("refs/remotes/origin/HEAD", ""))
    for name in (stated, *USUAL_DEFAULTS):
        if found := [ref for ref in refs if _branch_name(ref) == name]:
            return found
    return []


def _branch_name(ref: str) -> str:
    return ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1]


def shallow_boundary(root: Path) -> tuple[str, ...]:
    shallow = root / (output_or_none(root, "rev-parse", "--git-path", "shallow") or ".git/shallow")
    return tuple(sorted(shallow.read_text().split())) if shallow.is_file() else ()
