"""Finds the commits that a request brought to its base, whether merged, squashed or rebased.

The checkout answers where it can, which saves a request to the forge.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from fourfold_services.git.commands import output_or_none
from fourfold_services.git.position import default_refs, existing_commits
from fourfold_services.sources.events.operations import is_sha

#: GitHub lists no more of a request's commits.
MAX_COMMITS = 250
#: A rejected request that changes more files than this is not about any one of them.
MAX_PATHS = 30


@dataclass(frozen=True)
class Commit:
    sha: str
    authored: datetime | None
    subject: str
    parents: int = 1


@dataclass
class Merges:
    root: Path | None

    def commits(
        self,
        merge: str,
        ref: str,
        proposed: Callable[[], list[Commit]],
        ancestors: Callable[[int], list[Commit]] = lambda count: [],
    ) -> list[str]:
        """Return the shas of a request's commits, newest first.

        Args:
            merge: The commit that its base pointed to once it was merged.
            ref: The request's name, with which a squashed commit's subject ends.
            proposed: Asks the forge for the commits of the request's branch, newest first.
            ancestors: Asks the forge for so many commits, from `merge` back.
        """
        tip = self._log(merge, "-1", merge)
        if tip and tip[0].parents > 1:
            merged = self._log(merge, f"-{MAX_COMMITS}", "--no-merges", f"{merge}^1..{merge}")
            return [commit.sha for commit in merged]
        if tip and tip[0].subject.endswith(f"({ref})"):
            return []
        own = proposed()[:MAX_COMMITS]
        line = self._log(merge, f"-{len(own)}", "--first-parent", merge) if tip else []
        if not tip and is_sha(merge) and len(own) > 1:
            line = ancestors(len(own))
        # A rebase gives commits new shas, and keeps their subjects and their authors' dates.
        marks = {(commit.authored, commit.subject) for commit in own}
        rebased = list(takewhile(lambda commit: (commit.authored, commit.subject) in marks, line))
        return [commit.sha for commit in rebased or own if is_sha(commit.sha)]

    def has(self, sha: str) -> bool:
        return bool(self.root and existing_commits(self.root, [sha]))

    def is_on_default_branch(self, sha: str) -> bool:
        if not (self.root and is_sha(sha) and self._default_refs):
            return False
        return self._git("rev-list", "-1", sha, "--not", *self._default_refs, "--") == ""

    @cached_property
    def _default_refs(self) -> list[str]:
        return default_refs(self.root) if self.root else []

    def _log(self, sha: str, *arguments: str) -> list[Commit]:
        form = ("log", "--format=%H%x00%at%x00%s%x00%P")
        output = self._git(*form, *arguments, "--") if is_sha(sha) else None
        rows = (line.split("\0") for line in (output or "").split("\n") if line)
        return [
            Commit(id, datetime.fromtimestamp(int(at or 0), UTC), subject, len(parents.split()))
            for id, at, subject, parents in rows
        ]

    def _git(self, *arguments: str) -> str | None:
        return output_or_none(self.root, *arguments) if self.root else None
