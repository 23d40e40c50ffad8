"""Asks git what became of a file or a symbol between an earlier commit and the present one."""

import os
import re
from datetime import datetime
from functools import cache
from pathlib import Path

from fourfold_services.git.commands import output_or_none, run

#: A file is rewritten once this share of its lines is gone, as git itself judges with `-B`.
_REWRITTEN_SHARE = 0.6
#: In a shorter file, a change of a few values would count as a rewrite.
_SHORTEST_LINES = 10
#: A changelog or a guide goes on naming a symbol that the code has lost.
_PROSE = (".md", ".rst", ".txt", ".adoc")
_SHA = re.compile(r"[0-9a-f]{7,64}")


class CodeChanges:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._git = cache(self._output)

    def commit_of(self, commit: str | None, at: datetime) -> str | None:
        """Return the commit at which a note was made. None if it was made on another branch."""
        if commit and _SHA.fullmatch(commit) and self._git("cat-file", "-t", commit) == "commit":
            if self._git("merge-base", "--is-ancestor", commit, "HEAD") is not None:
                return commit
            # A commit that was squashed or rebased is on no branch, and its date must serve.
            if self._git("branch", "--all", "--contains", commit):
                return None
        return self._git("rev-list", "-1", "--first-parent", f"--before={at.isoformat()}", "HEAD")

    def symbol_is_gone(self, then: str, symbol: str) -> bool:
        return not self._is_in_code("HEAD", symbol) and self._is_in_code(then, symbol)

    def fate(self, then: str, path: str) -> str | None:
        """Say what became of a file or folder: "" if little did, and None if it never existed."""
        if not (path := self._full_path(then, path.rstrip("/"))):
            return None
        old = self._git("rev-parse", "--verify", "--quiet", f"{then}:{path}")
        new = self._git("rev-parse", "--verify", "--quiet", f"HEAD:{path}")
        if not new:
            moved = self._renames(then).get(path)
            return f"was renamed to {moved}" if moved else "is gone"
        if not old or old == new or self._git("cat-file", "-t", old) != "blob":
            return ""
        before, after = self._lines(old), self._lines(new)
        lost = len(before - after) >= _REWRITTEN_SHARE * len(before)
        return "was rewritten" if lost and len(before) >= _SHORTEST_LINES else ""

    def _full_path(self, then: str, path: str) -> str:
        """Return the path of a file that existed then or was added later, given its last parts."""
        if not path or "\0" in path or path.startswith("/") or ".." in path.split("/"):
            return ""
        if self._git("rev-parse", "--verify", "--quiet", f"{then}:{path}"):
            return path
        files = (self._git("ls-tree", "-rz", "--name-only", then) or "").split("\0")
        if len(ending := [file for file in files if file.endswith(f"/{path}")]) == 1:
            return ending[0]
        return path if self._git("rev-list", "-1", f"{then}..HEAD", "--", path) else ""

    def _renames(self, then: str) -> dict[str, str]:
        listed = self._git("diff", "-z", "--name-status", "--diff-filter=R", then, "HEAD") or ""
        fields = listed.split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=False))

    def _is_in_code(self, commit: str, symbol: str) -> bool:
        found = self._git("grep", "-Iwlz", "-F", "-e", symbol, commit) or ""
        return any(file and not file.endswith(_PROSE) for file in found.split("\0"))

    def _lines(self, blob: str) -> set[str]:
        """Return a file's lines without their spacing, so that reformatting loses few."""
        text = os.fsdecode(run(self._root, "cat-file", "blob", blob).stdout)
        return {"".join(line.split()) for line in text.splitlines()} - {""}

    def _output(self, *arguments: str) -> str | None:
        return output_or_none(self._root, *arguments)
