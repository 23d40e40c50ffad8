"""Finds the issue or pull request that a GitHub comment is on. A comment has only its address."""

from typing import Any

from fourfold_services.sources import json_fields
from fourfold_services.sources.events.provider import Body, pick_fields
from fourfold_services.sources.trackers.api import PAGE_SIZE, Api, RefusedError


class Subjects:
    def __init__(self, api: Api, path: str) -> None:
        self._api, self._path = api, path
        self._known: dict[int, Body] = {}
        self._asked = 0
        self._has_listed = False

    def remember(self, issue: object) -> None:
        if isinstance(number := json_fields.get(issue, "number"), int):
            labels = [json_fields.text(one, "name") for one in json_fields.items(issue, "labels")]
            self._known[number] = pick_fields(issue, "number", "title", "html_url") | {
                "labels": labels,
                "type": pick_fields(json_fields.get(issue, "type"), "name"),
                "pull_request": None if json_fields.get(issue, "pull_request") is None else True,
            }

    def expect(self, comments: list[Any]) -> list[Any]:
        """List all issues if that is cheaper than asking for each, as after an interruption."""
        missing = set(map(_number, comments)) - self._known.keys()
        self._asked += len(missing)
        if not self._has_listed and self._asked > 1 + max(missing, default=10**9) / PAGE_SIZE:
            self._has_listed = True
            for page in self._api.pages(f"{self._path}/issues", state="all", direction="asc"):
                for issue in page.items:
                    self.remember(issue)
        return comments

    def of(self, comment: object) -> Body | None:
        """Return what a comment's handler needs of its issue, or None if the issue is gone."""
        if (number := _number(comment)) not in self._known:
            self._known[number] = {}
            try:
                issue = self._api.get(f"{self._path}/issues/{number}")
            except RefusedError as error:
                if error.status not in (404, 410):
                    raise
            else:
                # GitHub redirects to an issue that was moved to another repository.
                if json_fields.get(issue, "number") == number:
                    self.remember(issue)
        return self._known[number] or None


def _number(comment: object) -> int:
    url = json_fields.text(comment, "issue_url") or json_fields.text(comment, "pull_request_url")
    last = url.rpartition("/")[2]
    return int(last) if last.isdecimal() else 0
