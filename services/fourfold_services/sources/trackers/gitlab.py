"""Pulls a project's issues, merge requests, comments, releases and deployments from GitLab.

Its API and its webhooks name some fields differently, so each item is put in its webhook's shape.
"""

from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from functools import partial
from urllib.parse import quote

import httpx2

from fourfold import Draft
from fourfold_services.sources import json_fields
from fourfold_services.sources.events.provider import Body, pick_fields
from fourfold_services.sources.events.providers.gitlab import PROVIDER
from fourfold_services.sources.events.providers.gitlab_discussions import ATTRIBUTES, PUBLIC
from fourfold_services.sources.events.pull_requests import COMMITS, PATHS
from fourfold_services.sources.pull import Batch, SourceContext
from fourfold_services.sources.trackers.api import Api, Page
from fourfold_services.sources.trackers.hosts import gitlab_location
from fourfold_services.sources.trackers.marks import changes_since, timestamp
from fourfold_services.sources.trackers.merges import MAX_PATHS, Commit, Merges
from fourfold_services.sources.trackers.pushes import GitLabCommits, new_commits
from fourfold_services.sources.trackers.reading import SLOW_BATCH, Read, Reading

#: The system's own comments are the only record of who approved, and when.
_APPROVALS = {
    "approved this merge request": "approved",
    "unapproved this merge request": "unapproved",
}


class GitLab:
    def __init__(self, context: SourceContext) -> None:
        self._context, location = context, gitlab_location(context)
        self.target, self._path = location.repo, f"projects/{quote(location.path, safe='')}"
        self._api = Api("GitLab", location.url, location.credential, _advice, context.notify)
        self._merges = Merges(context.root)

    def fetch(self, cursor: str | None) -> Iterator[Batch]:
        with closing(self._api) as api:
            reading = self._reading = Reading(PROVIDER, self._context, cursor)
            project = json_fields.mapping(api.get(self._path))
            self._project = pick_fields(project, "web_url", "default_branch") | {
                "visibility_level": PUBLIC if project.get("visibility") == "public" else 0
            }
            if project.get("issues_access_level") != "disabled":
                yield from self._batches("issues", self._issue, scope="all")
            if project.get("merge_requests_access_level") != "disabled":
                yield from self._batches("merge requests", self._merge_request, state="all")
            branch = json_fields.text(project, "default_branch")
            commits = GitLabCommits(api, self._path, branch)
            push = partial(self._event, "push", None)
            for name, feature, batches in (
                ("commits", "repository", new_commits(reading, self._merges, commits, push)),
                (
                    "releases",
                    "releases",
                    reading.releases(api.pages(f"{self._path}/releases"), self._release),
                ),
                ("deployments", "environments", self._batches("deployments", self._deployment)),
            ):
                if project.get(f"{feature}_access_level") != "disabled":
                    yield from reading.if_allowed(name, batches)

    def _batches(self, name: str, read: Read, **query: str) -> Iterator[Batch]:
        def pages(since: datetime | None) -> Iterator[Page]:
            path, after = f"{self._path}/{name.replace(' ', '_')}", timestamp(since)
            return self._api.pages(
                path, order_by="updated_at", sort="asc", updated_after=after, **query
            )

        changes = changes_since(self._reading.marks[name], pages)
        return self._reading.batches(name, changes, read, SLOW_BATCH)

    def _event(self, kind: str, item: object, body: Body, **project: str) -> list[Draft]:
        fixed = {"object_kind": kind, "project": self._project | project}
        user = json_fields.get(item, "author") or json_fields.get(item, "user")
        return list(self._reading.drafts(kind, body | fixed | {"user": user}, item))

    def _issue(self, item: object) -> Iterator[Draft]:
        issue = json_fields.mapping(item) | {"url": json_fields.text(item, "web_url")}
        issue["duplicated_to_id"] = json_fields.get(item, "_links", "closed_as_duplicate_of")
        yield from self._event("issue", item, {ATTRIBUTES: issue})
        if not issue.get("confidential") and issue.get("user_notes_count") != 0:
            for note in self._notes("issues", issue):
                drafts = self._event("note", note, {ATTRIBUTES: note, "issue": issue})
                yield from (draft for draft in drafts if not draft.ref)

    def _merge_request(self, item: object) -> Iterator[Draft]:
        request = json_fields.mapping(item) | {"url": json_fields.text(item, "web_url")}
        request["last_commit"] = {"id": request.get("sha")}
        path, project = f"{self._path}/merge_requests/{_iid(item)}", {}
        if request.get("state") == "merged":
            request["action"] = "merge"
            names = ("merge_commit_sha", "squash_commit_sha", "sha")
            merge = next(filter(None, (json_fields.text(item, name) for name in names)), "")
            if not request.get("squash_commit_sha"):
                request[COMMITS] = self._merges.commits(
                    merge,
                    f"!{_iid(item)}",
                    lambda: [*map(_commit, self._api.items_if_any(f"{path}/commits"))],
                )
            base = json_fields.text(item, "target_branch")
            is_other = base != self._project.get("default_branch")
            if is_other and self._merges.is_on_default_branch(merge):
                project["default_branch"] = base
        elif request.get("state") == "closed":
            files = self._api.first_items(f"{path}/diffs")
            if len(files) <= MAX_PATHS:
                request[PATHS] = [json_fields.text(file, "new_path") for file in files]
        yield from self._event("merge_request", item, {ATTRIBUTES: request}, **project)
        for note in self._notes("merge_requests", request):
            if note.get("system") and (action := _APPROVALS.get(note["note"])):
                approval = request | {"action": action, "actioned_at": note.get("created_at")}
                yield from self._event("merge_request", note, {ATTRIBUTES: approval})
            else:
                yield from self._event("note", note, {ATTRIBUTES: note, "merge_request": request})

    def _notes(self, collection: str, parent: Body) -> list[Body]:
        notes = self._api.items_if_any(f"{self._path}/{collection}/{_iid(parent)}/notes")
        return [
            json_fields.mapping(note)
            | {
                "note": json_fields.text(note, "body"),
                "url": f"{parent['url']}#note_{json_fields.text(note, 'id')}",
            }
            for note in reversed(notes)
        ]

    def _release(self, item: object) -> list[Draft]:
        release = json_fields.mapping(item)
        if release.get("upcoming_release"):
            return []
        names = {"tag": release.get("tag_name"), "url": json_fields.text(item, "_links", "self")}
        return self._event("release", item, release | names | {"action": "create"})

    def _deployment(self, item: object) -> list[Draft]:
        job = json_fields.mapping(item, "deployable")
        body = pick_fields(item, "status", "ref") | {
            "deployment_id": json_fields.get(item, "id"),
            "status_changed_at": job.get("finished_at") or json_fields.get(item, "updated_at"),
            "environment": json_fields.text(item, "environment", "name"),
            "short_sha": json_fields.text(item, "sha"),
            "commit_title": json_fields.text(job, "commit", "title"),
            "deployable_url": job.get("web_url"),
        }
        return self._event("deployment", item, body)


def _iid(item: object) -> str:
    return quote(json_fields.text(item, "iid"), safe="")


def _commit(item: object) -> Commit:
    authored = json_fields.time(item, "authored_date")
    return Commit(json_fields.text(item, "id"), authored, json_fields.text(item, "title"))


def _advice(response: httpx2.Response) -> str:
    with suppress(ValueError):
        if json_fields.text(response.json(), "error") == "insufficient_scope":
            return "needs the scope read_api"
    return "needs the role Reporter in this project"


SOURCE = GitLab
