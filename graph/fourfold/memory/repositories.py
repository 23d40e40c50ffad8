"""The repositories of a project, and the names that they go by."""

from fourfold.graph import repositories
from fourfold.joining.registering import register
from fourfold.memory.context import MemoryContext
from fourfold.model.repositories import Repository
from fourfold.schema.keys import attribute_key
from fourfold.stores.interface import ALL
from fourfold.stores.paging import pages


class Repositories(MemoryContext):
    def repositories(self) -> list[Repository]:
        """Those that the project knows."""
        self._must_see_all("listing repositories")
        return repositories.read(self._store, self._project)

    def register(self, repository: Repository) -> Repository:
        """Add to what is known of a repository. From now on its aliases mean it, and the notes
        that were stored under one of them are its own."""
        self._must_write()
        self._must_see_all("naming a repository")
        return register(self._store, self._project, repository, self._clock())

    def work_in(self, repo: str | None) -> None:
        """Change the `repo` that this memory was opened with."""
        self._repo = repo

    def merged_commits(self, repo: str) -> dict[str, str]:
        """The ids, by sha, of the commits that were ingested from a repository's default branch
        and are not retired."""
        self._must_see_all("ingesting")
        key = attribute_key("repo", repo)
        ids = self._store.lookup(self._view().scope, [key], ALL).get(key, [])
        return {
            version.ref: stamped.entry.id
            for page in pages(self._store, self._project, ids)
            for stamped in page
            if (version := stamped.entry.latest).ref and version.status != "retired"
            if (version.source, version.repo) == ("git", repo) and not version.strings("branch")
        }
