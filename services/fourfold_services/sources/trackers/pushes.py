"""Pulls the commits that reached the default branch since the last pull.

They stand in for pushes whose webhooks were lost. Older commits, and those that the checkout has,
are left to `ingest`, which needs no request for each.
"""

from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote

from fourfold import Draft
from fourfold_services.sources import json_fields
from fourfold_services.sources.events.operations import is_sha
from fourfold_services.sources.events.provider import Body
from fourfold_services.sources.pull import Batch
from fourfold_services.sources.trackers.api import Api, RefusedError
from fourfold_services.sources.trackers.merges import MAX_COMMITS, Merges
from fourfold_services.sources.trackers.reading import Reading


class _Commits:
    def __init__(self, api: Api, path: str, branch: str) -> None:
        self._api, self._path, self.branch = api, path, branch

    def _get_if_any(self, path: str, **query: str) -> Any:
        """An empty repository has no branch, and a commit may be gone after a forced push."""
        try:
            return self._api.get(f"{self._path}/{path}", **query)
        except RefusedError as error:
            if error.status not in (404, 409, 422):
                raise
            return None


class GitHubCommits(_Commits):
    def head(self) -> str:
        return json_fields.text(self._get_if_any(f"branches/{quote(self.branch)}"), "commit", "sha")

    def between(self, old: str, new: str) -> list[str]:
        found = json_fields.items(self._get_if_any(f"compare/{old}...{new}"), "commits")
        return [json_fields.text(commit, "sha") for commit in found]

    def commit(self, sha: str) -> Body:
        """Return a commit as a push lists it."""
        found = self._api.get(f"{self._path}/commits/{sha}")
        return {
            "id": sha,
            "message": json_fields.text(found, "commit", "message"),
            "timestamp": json_fields.text(found, "commit", "committer", "date"),
            "author": json_fields.get(found, "commit", "author"),
            "url": json_fields.text(found, "html_url"),
            "modified": [
                json_fields.text(f, "filename") for f in json_fields.items(found, "files")
            ],
        }


class GitLabCommits(_Commits):
    def head(self) -> str:
        found = self._get_if_any(f"repository/branches/{quote(self.branch, safe='')}")
        return json_fields.text(found, "commit", "id")

    def between(self, old: str, new: str) -> list[str]:
        found = self._get_if_any("repository/compare", **{"from": old, "to": new})
        return [json_fields.text(commit, "id") for commit in json_fields.items(found, "commits")]

    def commit(self, sha: str) -> Body:
        """Return a commit as a push lists it."""
        path = f"{self._path}/repository/commits/{sha}"
        found, files = self._api.get(path), self._api.first_items(f"{path}/diff")
        return {
            "id": sha,
            "message": json_fields.text(found, "message"),
            "timestamp": json_fields.text(found, "committed_date"),
            "author": {"name": json_fields.text(found, "author_name")},
            "url": json_fields.text(found, "web_url"),
            "modified": [json_fields.text(file, "new_path") for file in files],
        }


def new_commits(
    reading: Reading,
    merges: Merges,
    forge: GitHubCommits | GitLabCommits,
    push: Callable[[Body], list[Draft]],
) -> Iterator[Batch]:
    """Yield the drafts of the new commits. `push` maps the body of a push event."""
    mark = reading.marks["commits"]
    if not is_sha(head := forge.head()) or head == mark.digest:
        return
    shas = forge.between(mark.digest, head) if is_sha(mark.digest) else []
    missing = [sha for sha in shas if is_sha(sha) and not merges.is_on_default_branch(sha)]
    if len(shas) >= MAX_COMMITS and missing:
        reading.doubts.append(f"read {MAX_COMMITS} of the new commits; `ingest` reads the rest")
    for sha in missing[-MAX_COMMITS:]:
        body = {"ref": f"refs/heads/{forge.branch}", "after": sha, "commits": [forge.commit(sha)]}
        yield reading.batch(push(body))
    mark.digest = head
    yield reading.batch()
