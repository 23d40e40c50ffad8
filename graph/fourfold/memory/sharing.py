"""What leaves for a pull request or another clone. Neither ever gets a private note."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from fourfold.errors import InputError
from fourfold.graph.view import View
from fourfold.guard import changes
from fourfold.memory.context import MemoryContext
from fourfold.memory.personal import PERSONAL
from fourfold.model.changes import MAX_FILES, ChangedFile, Checked
from fourfold.retrieval.listing import MAX_LISTED
from fourfold.retrieval.query import check_range
from fourfold.transfer.sync import exchanging
from fourfold.transfer.sync.format import Exchanged


class Sharing(MemoryContext):
    def check(self, files: Sequence[ChangedFile], *, limit: int = 30) -> Checked:
        """The shared notes and open findings that bear on these changed files."""
        check_range("limit", limit, 1, MAX_LISTED)
        if len(files) > MAX_FILES:
            raise InputError(
                f"the change has {len(files):,} files, and at most {MAX_FILES:,} are checked: "
                "give a narrower range"
            )
        public = View(self._store, replace(self._view(recall=True).scope, viewer=None))
        return changes.check(public, files, self._repo, limit)

    def exchange(self, pages: Mapping[str, str]) -> Exchanged:
        """Take in the pages that other clones have shared, and return them with ours added.

        A bad line stores nothing at all. Follow it with `catch_up`.
        """
        self._must_write()
        self._must_see_all("syncing")
        if self._project.startswith(PERSONAL):
            raise InputError(f"{self._project} is a personal project, which is never synced")
        admits = self._view().scope.admits if self._access else None
        return exchanging.exchange(self._store, self._project, pages, admits, self._clock)
