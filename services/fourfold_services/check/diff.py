"""Reads the files and hunks that a range of git history changes."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from fourfold.errors import InputError
from fourfold.model.changes import ChangedFile
from fourfold_services.git.commands import output_lines, output_or_none, stream_fields
from fourfold_services.git.position import USUAL_DEFAULTS, is_shallow

_DEFAULT_BRANCHES = (
    "origin/HEAD",
    *(f"{remote}{name}" for remote in ("origin/", "") for name in USUAL_DEFAULTS),
)
_RANGE = re.compile(r"(.*?)(\.\.\.?)(.*)", re.DOTALL)
_HUNK = re.compile(r"@@ -\S+ \+(\d+)")
_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "-M")
_SHALLOW_ADVICE = (
    "this clone is shallow, so run `git fetch --unshallow` "
    "(on GitHub, set `fetch-depth: 0`; on GitLab, `GIT_DEPTH: 0`)"
)


@dataclass(frozen=True, slots=True)
class Hunk:
    line: int
    """Where it begins in the new file."""
    changed: list[str]
    """The lines that it adds or removes."""


@dataclass(frozen=True, slots=True)
class Diff:
    root: Path
    name: str
    ends: tuple[str, ...]
    """Two commits, or one that is compared with the working tree."""

    @classmethod
    def of(cls, root: Path, range: str | None) -> Self:
        """Parse a range.

        `A..B` and `A...B` mean what they do in git. `A` alone means every change since the merge
        base with A, including those in the working tree.
        """
        range = (range or "").strip() or _default_branch(root)
        if not (parts := _RANGE.fullmatch(range)):
            return cls(root, range, (_merge_base(root, range, "HEAD"),))
        base, head = parts[1] or "HEAD", parts[3] or "HEAD"
        first = _merge_base(root, base, head) if parts[2] == "..." else _require_commit(root, base)
        return cls(root, range, (first, _require_commit(root, head)))

    def files(self) -> list[ChangedFile]:
        listed = stream_fields(self.root, *_DIFF, "--name-status", "-z", *self.ends, "--")
        words = (field.decode(errors="backslashreplace") for field in listed)
        files = []
        for status in words:
            former = next(words) if status[0] in "RC" else None
            files.append(ChangedFile(path=next(words), former=former, deleted=status == "D"))
        return files

    def hunks(self, file: ChangedFile) -> list[Hunk]:
        """Return a file's hunks.

        They are parsed here because `unidiff` fails on paths with " b/".
        """
        names = filter(None, (file.former, file.path))
        hunks: list[Hunk] = []
        in_hunk = False
        bare = ("-U0", "--inter-hunk-context=0")
        for line in output_lines(self.root, *_DIFF, *bare, *self.ends, "--", *names):
            if start := _HUNK.match(line):
                hunks.append(Hunk(max(1, int(start[1])), []))
                in_hunk = True
            elif line.startswith("diff "):  # A file that became a link has a second header.
                in_hunk = False
            elif in_hunk and line.startswith(("+", "-")):
                hunks[-1].changed.append(line[1:])
        return hunks


def _default_branch(root: Path) -> str:
    if name := next((name for name in _DEFAULT_BRANCHES if _find_commit(root, name)), None):
        return name
    advice = _SHALLOW_ADVICE if is_shallow(root) else "give a range, such as develop...HEAD"
    raise InputError(f"{root}: there is no default branch to compare with: {advice}")


def _merge_base(root: Path, base: str, head: str) -> str:
    if fork := output_or_none(
        root, "merge-base", _require_commit(root, base), _require_commit(root, head)
    ):
        return fork
    advice = (
        _SHALLOW_ADVICE if is_shallow(root) else f"write {base}..{head} to compare them as they are"
    )
    raise InputError(f"{base} and {head} have no commit in common here: {advice}")


def _require_commit(root: Path, name: str) -> str:
    if sha := _find_commit(root, name):
        return sha
    advice = _SHALLOW_ADVICE if is_shallow(root) else "check its spelling, or fetch it"
    raise InputError(f"{name!r:.100} is not a commit in {root}: {advice}")


def _find_commit(root: Path, name: str) -> str | None:
    if "\0" in name or name.startswith(("-", "^")):
        return None
    return output_or_none(root, "rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")
