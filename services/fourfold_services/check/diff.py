"""What a range of git history changes."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from fourfold.errors import InputError
from fourfold.model.changes import ChangedFile
from fourfold_services.git.commands import ask, fields, lines
from fourfold_services.git.position import USUAL_DEFAULTS, is_shallow

_DEFAULTS = (
    "origin/HEAD",
    *(f"{remote}{name}" for remote in ("origin/", "") for name in USUAL_DEFAULTS),
)
_RANGE = re.compile(r"(.*?)(\.\.\.?)(.*)", re.DOTALL)
_HUNK = re.compile(r"@@ -\S+ \+(\d+)")
_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "-M")
_DEEPEN = (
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
        """`A..B` and `A...B` are git's. `A` alone is all that was done here since leaving it."""
        range = (range or "").strip() or _default(root)
        if not (parts := _RANGE.fullmatch(range)):
            return cls(root, range, (_fork(root, range, "HEAD"),))
        base, head = parts[1] or "HEAD", parts[3] or "HEAD"
        first = _fork(root, base, head) if parts[2] == "..." else _commit(root, base)
        return cls(root, range, (first, _commit(root, head)))

    def files(self) -> list[ChangedFile]:
        listed = fields(self.root, *_DIFF, "--name-status", "-z", *self.ends, "--")
        words = (field.decode(errors="backslashreplace") for field in listed)
        files = []
        for status in words:
            former = next(words) if status[0] in "RC" else None
            files.append(ChangedFile(path=next(words), former=former, deleted=status == "D"))
        return files

    def hunks(self, file: ChangedFile) -> list[Hunk]:
        names = filter(None, (file.former, file.path))
        hunks: list[Hunk] = []
        bare = ("-U0", "--inter-hunk-context=0")
        for line in lines(self.root, *_DIFF, *bare, *self.ends, "--", *names):
            if start := _HUNK.match(line):
                hunks.append(Hunk(max(1, int(start[1])), []))
            elif hunks and line.startswith(("+", "-")):
                hunks[-1].changed.append(line[1:])
        return hunks


def _default(root: Path) -> str:
    if name := next((name for name in _DEFAULTS if _find(root, name)), None):
        return name
    advice = _DEEPEN if is_shallow(root) else "give a range, such as develop...HEAD"
    raise InputError(f"{root}: there is no default branch to compare with: {advice}")


def _fork(root: Path, base: str, head: str) -> str:
    if fork := ask(root, "merge-base", _commit(root, base), _commit(root, head)):
        return fork
    advice = _DEEPEN if is_shallow(root) else f"write {base}..{head} to compare them as they are"
    raise InputError(f"{base} and {head} have no commit in common here: {advice}")


def _commit(root: Path, name: str) -> str:
    if sha := _find(root, name):
        return sha
    advice = _DEEPEN if is_shallow(root) else "check its spelling, or fetch it"
    raise InputError(f"{name!r:.100} is not a commit in {root}: {advice}")


def _find(root: Path, name: str) -> str | None:
    if "\0" in name or name.startswith(("-", "^")):
        return None
    return ask(root, "rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")
