"""Pulls GitHub's pull requests, with the reviews, commits and files that no list has in bulk."""

from collections.abc import Iterator
from functools import partial

from fourfold import Draft
from fourfold_services.sources import json_fields
from fourfold_services.sources.events.provider import Body, pick_fields
from fourfold_services.sources.events.pull_requests import COMMITS, PATHS
from fourfold_services.sources.pull import Batch
from fourfold_services.sources.requirements.github import is_by_bot
from fourfold_services.sources.trackers.api import PAGE_SIZE, Api, RefusedError
from fourfold_services.sources.trackers.marks import changes_at_front
from fourfold_services.sources.trackers.merges import MAX_PATHS, Commit, Merges
from fourfold_services.sources.trackers.reading import SLOW_BATCH, Reading

_FIELDS = (
    *("id", "number", "title", "body", "state", "html_url", "author_association"),
    *("created_at", "updated_at", "merged_at", "merge_commit_sha"),
)


class Requests:
    def __init__(self, api: Api, path: str, repository: Body, merges: Merges) -> None:
        self._api, self._path, self._repository = api, path, repository
        self._merges = merges

    def batches(self, reading: Reading) -> Iterator[Batch]:
        name = "pull requests"
        pages = self._api.pages(
            f"{self._path}/pulls", state="all", sort="updated", direction="desc"
        )
        found = changes_at_front(reading.marks[name], pages, _slim)
        return reading.batches(name, [found], partial(self._read, reading), SLOW_BATCH, len(found))

    def _read(self, reading: Reading, request: Body) -> Iterator[Draft]:
        if not (number := json_fields.text(request, "number")).isdecimal():
            return
        path, repository, added = f"{self._path}/pulls/{number}", self._repository, {}
        if request.get("merged_at"):
            merge = request["merge_commit_sha"] = self._merge_commit(request)
            added[COMMITS] = self._merges.commits(
                merge,
                f"#{number}",
                lambda: [*map(_commit, reversed(self._api.items_if_any(f"{path}/commits")))],
                partial(self._ancestors, merge),
            )
            base = json_fields.text(request, "base", "ref")
            # The default branch may have been renamed since, or may have taken in the base.
            if base != repository.get("default_branch") and self._merges.is_on_default_branch(
                merge
            ):
                repository = repository | {"default_branch": base}
        elif request.get("state") == "closed" and not is_by_bot(request):
            files = self._api.first_items(f"{path}/files")
            if len(files) <= MAX_PATHS:
                added[PATHS] = [json_fields.text(file, "filename") for file in files]
        body = {"repository": repository, "pull_request": request | added}
        action = "closed" if request.get("state") == "closed" else "edited"
        yield from reading.drafts("pull_request", body | {"action": action}, request)
        for review in self._api.items_if_any(f"{path}/reviews"):
            # Only its author may see a pending review.
            if (state := json_fields.text(review, "state")) != "PENDING":
                action = "dismissed" if state == "DISMISSED" else "submitted"
                event = body | {"action": action, "review": review}
                yield from reading.drafts("pull_request_review", event, review)

    def _merge_commit(self, request: Body) -> str:
        """Return the commit that merged a request.

        For an old request that was merged by a push, GitHub names a trial merge that is on no
        branch. For a newer one it names the request's last commit, as this then does.
        """
        merge, head = json_fields.text(request, "merge_commit_sha"), request["head"]
        is_trial = not self._merges.has(merge) and self._merges.is_on_default_branch(head)
        return str(head) if is_trial else merge

    def _ancestors(self, sha: str, count: int) -> list[Commit]:
        try:
            found = self._api.get(f"{self._path}/commits", sha=sha, per_page=min(count, PAGE_SIZE))
        except RefusedError:  # The token may not read the code, or the commit is gone.
            return []
        return [*map(_commit, json_fields.items(found))]


def _slim(request: object) -> Body:
    """Keep only what is read: a request comes with 15 kB about its two repositories."""
    return pick_fields(request, *_FIELDS) | {
        "user": pick_fields(json_fields.get(request, "user"), "login", "type"),
        "base": pick_fields(json_fields.get(request, "base"), "ref"),
        "head": json_fields.text(request, "head", "sha"),
        "labels": [pick_fields(label, "name") for label in json_fields.items(request, "labels")],
    }


def _commit(item: object) -> Commit:
    subject = json_fields.text(item, "commit", "message").partition("\n\n")[0]
    authored = json_fields.time(item, "commit", "author", "date")
    return Commit(json_fields.text(item, "sha"), authored, " ".join(subject.splitlines()))
