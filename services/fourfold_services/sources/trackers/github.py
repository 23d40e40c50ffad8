"""Pulls a repository's issues, pull requests, reviews, releases and deployments from GitHub."""

from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial
from typing import Any

import httpx2

from fourfold import Draft
from fourfold_services.git.remotes import normalise_remote
from fourfold_services.sources import json_fields
from fourfold_services.sources.events.provider import Body, pick_fields
from fourfold_services.sources.events.providers.github import PROVIDER, PULL_REF
from fourfold_services.sources.pull import Batch, SourceContext
from fourfold_services.sources.requirements.github import is_pull_request
from fourfold_services.sources.trackers import github_requests
from fourfold_services.sources.trackers.api import Api, Page
from fourfold_services.sources.trackers.github_subjects import Subjects
from fourfold_services.sources.trackers.hosts import github_location
from fourfold_services.sources.trackers.marks import changed_at, changes_since, timestamp
from fourfold_services.sources.trackers.merges import Merges
from fourfold_services.sources.trackers.pushes import GitHubCommits, new_commits
from fourfold_services.sources.trackers.reading import SLOW_BATCH, Reading

#: From version 2026-03-10 on, a request does not name its merge commit.
_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
#: Deployments are listed by age. One may wait for an approval, and GitHub gives up after 30 days.
_LONGEST_DEPLOYMENT = timedelta(days=30)


class GitHub:
    def __init__(self, context: SourceContext) -> None:
        self._context, location = context, github_location(context)
        self.target, self._path = location.repo, f"repos/{location.path}"
        self._api = Api(
            "GitHub", location.url, location.credential, _advice, context.notify, _HEADERS
        )

    def fetch(self, cursor: str | None) -> Iterator[Batch]:
        """Read the lists that come in bulk first, so that a rate limit holds up the least."""
        with closing(self._api) as api:
            reading = self._reading = Reading(PROVIDER, self._context, cursor)
            self._repository = self._read_repository()
            self._subjects = Subjects(api, self._path)
            yield from reading.batches("issues", self._changes("issues", "issues"), self._issue)
            for name, path, read in (
                ("comments", "issues/comments", self._comment),
                ("review comments", "pulls/comments", self._review_comment),
            ):
                groups = map(self._subjects.expect, self._changes(name, path))
                yield from reading.batches(name, groups, read)
            releases = reading.releases(api.pages(f"{self._path}/releases"), self._release)
            yield from reading.if_allowed("releases", releases)
            merges = Merges(self._context.root)
            requests = github_requests.Requests(api, self._path, self._repository, merges)
            yield from requests.batches(reading)
            branch = json_fields.text(self._repository, "default_branch")
            commits = new_commits(
                reading, merges, GitHubCommits(api, self._path, branch), self._push
            )
            yield from reading.if_allowed("commits", commits)
            yield from reading.if_allowed("deployments", self._deployments())

    def _read_repository(self) -> Body:
        found = self._api.get(self._path)
        own = pick_fields(found, "html_url", "default_branch", "private")
        name = normalise_remote(json_fields.text(own, "html_url")) or self.target
        if name.partition("/")[2] != self.target.partition("/")[2]:
            self._reading.doubts.append(
                f"{self.target} has moved to {name}: change the remote's address and run "
                "`fourfold ingest`, so that its commits and its issues are linked"
            )
        if (parent := json_fields.text(found, "parent", "full_name")) and not self._context.target:
            self._reading.doubts.append(
                f"{name} is a fork; `fourfold pull github {parent}` reads the original's tracker"
            )
        return {"html_url": f"https://{self.target}"} | own

    def _changes(self, name: str, path: str) -> Iterator[list[Any]]:
        def pages(since: datetime | None) -> Iterator[Page]:
            return self._api.pages(
                f"{self._path}/{path}",
                state="all" if path == "issues" else None,
                sort="updated",
                direction="asc",
                since=timestamp(since),
            )

        return changes_since(self._reading.marks[name], pages)

    def _event(self, name: str, action: str, item: object, **body: object) -> list[Draft]:
        body |= {"action": action, "repository": self._repository}
        return list(self._reading.drafts(name, body, item))

    def _issue(self, issue: object) -> list[Draft]:
        self._subjects.remember(issue)
        return [] if is_pull_request(issue) else self._event("issues", "edited", issue, issue=issue)

    def _comment(self, comment: object) -> list[Draft]:
        if not (issue := self._subjects.of(comment)):
            return []
        drafts = self._event("issue_comment", "created", comment, issue=issue, comment=comment)
        return [draft for draft in drafts if not draft.ref]  # Its issue was given without its text.

    def _review_comment(self, comment: object) -> list[Draft]:
        if not (request := self._subjects.of(comment)):
            return []
        event = partial(self._event, "pull_request_review_comment", "created", comment)
        return event(pull_request=request, comment=comment)

    def _push(self, body: Body) -> list[Draft]:
        return self._event("push", "", None, **body)

    def _release(self, release: object) -> list[Draft]:
        return self._event("release", "published", release, release=release)

    def _deployments(self) -> Iterator[Batch]:
        mark = self._reading.marks["deployments"]
        found: list[Any] = []
        for page in self._api.pages(f"{self._path}/deployments"):
            found += filter(mark.is_new, page.items)
            created = (json_fields.time(item, "created_at") for item in page.items)
            if mark.time and any(at and at < mark.time - _LONGEST_DEPLOYMENT for at in created):
                break
        found.sort(key=changed_at)
        yield from self._reading.batches(
            "deployments", [found], self._deployment, SLOW_BATCH, len(found)
        )

    def _deployment(self, deployment: object) -> Iterator[Draft]:
        id = json_fields.text(deployment, "id")
        if id.isdecimal() and not PULL_REF.fullmatch(json_fields.text(deployment, "ref")):
            event = partial(self._event, "deployment_status", "created", deployment)
            for status in reversed(
                self._api.items_if_any(f"{self._path}/deployments/{id}/statuses")
            ):
                yield from event(deployment=deployment, deployment_status=status)


def _advice(response: httpx2.Response) -> str:
    headers = response.headers
    if "x-github-sso" in headers:
        return "must be authorised for the organisation's single sign-on"
    if permissions := headers.get("x-accepted-github-permissions"):
        return f"needs access to this repository, and the permission {permissions}"
    if "x-oauth-scopes" in headers and "repo" not in headers["x-oauth-scopes"].split(", "):
        return "needs the scope repo"
    return "may not read it"


SOURCE = GitHub
