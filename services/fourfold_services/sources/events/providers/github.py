"""Reads GitHub's webhook events."""

import re
from collections.abc import Sequence

from fourfold import Draft
from fourfold_services.sources import json_fields
from fourfold_services.sources.events import signatures
from fourfold_services.sources.events.forges import push_drafts
from fourfold_services.sources.events.operations import (
    CiRun,
    Deploy,
    is_sha,
    join_paragraphs,
    make_ref,
)
from fourfold_services.sources.events.provider import (
    Event,
    EventProvider,
    Handler,
    Skip,
    required_text,
    required_time,
)
from fourfold_services.sources.events.providers import github_discussions as discussions
from fourfold_services.sources.events.providers.github_discussions import action_of, repository_of

_OUTCOMES = {
    "success": "passed",
    "failure": "failed",
    "timed_out": "failed",
    "startup_failure": "failed",
}
PULL_REF = re.compile(r"(?:refs/)?pull/\d+/(?:head|merge)|\d+/merge")


def _ping(event: Event) -> Sequence[Draft]:
    raise Skip("a ping only tests the hook")


def _push(event: Event) -> Sequence[Draft]:
    return push_drafts(
        event.body, repository_of(event), json_fields.time(event.body, "repository", "pushed_at")
    )


def _run(event: Event) -> Sequence[Draft]:
    run, repository = json_fields.mapping(event.body, event.name), repository_of(event)
    if action_of(event) != "completed":
        raise Skip("the run has not finished")
    if not (outcome := _OUTCOMES.get(json_fields.text(run, "conclusion"))):
        raise Skip("the run neither passed nor failed")
    branch = json_fields.text(run, "head_branch") or json_fields.text(
        run, "check_suite", "head_branch"
    )
    fork = json_fields.text(run, "head_repository", "html_url")
    if fork and fork != json_fields.text(event.body, "repository", "html_url"):
        branch = f"{json_fields.text(run, 'head_repository', 'full_name')}:{branch}"
    elif json_fields.text(run, "event").startswith("pull_request") and repository.is_default(
        branch
    ):
        # This happens for a pull request from a fork that has since been deleted.
        branch = f"pull request:{branch}"
    is_check = event.name == "check_run"
    return [
        CiRun(
            ref=make_ref("github", "check" if is_check else "run", required_text(run, "id")),
            at=required_time(run, "completed_at" if is_check else "updated_at"),
            name=json_fields.text(run, "name")
            or json_fields.text(event.body, "workflow", "name")
            or "CI",
            outcome=outcome,
            sha=json_fields.text(run, "head_sha"),
            # A check of a fork's commit comes with no branch.
            branch=repository.other_branch(branch or "unknown"),
            text=join_paragraphs(
                *(json_fields.text(run, "output", part) for part in ("title", "summary"))
            ),
            repo=repository.name,
            url=json_fields.text(run, "html_url"),
        ).draft()
    ]


def _deployment(event: Event) -> Sequence[Draft]:
    raise Skip("a deployment counts once its status says that it has finished")


def _deployment_status(event: Event) -> Sequence[Draft]:
    deployment, status = (
        json_fields.mapping(event.body, k) for k in ("deployment", "deployment_status")
    )
    state, repository = required_text(status, "state"), repository_of(event)
    if state == "inactive":
        raise Skip("a deployment was only marked as replaced")
    if state not in ("success", "failure", "error"):
        raise Skip("the deployment has not finished")
    if PULL_REF.fullmatch(json_fields.text(deployment, "ref")):
        raise Skip("the deployment is of a pull request that has not been merged")
    return [
        Deploy(
            ref=make_ref("github-deploy", required_text(deployment, "id")),
            at=required_time(status, "created_at"),
            service=repository.service(event, json_fields.text(deployment, "payload", "service")),
            environment=json_fields.text(status, "environment")
            or json_fields.text(deployment, "environment"),
            head=required_text(deployment, "sha"),
            failed=state != "success",
            text=join_paragraphs(
                *(json_fields.text(one, "description") for one in (deployment, status))
            ),
            repo=repository.name,
            url=json_fields.text(status, "log_url") or json_fields.text(status, "target_url"),
            author=json_fields.text(deployment, "creator", "login"),
        ).draft()
    ]


def _release(event: Event) -> Sequence[Draft]:
    release, repository = json_fields.mapping(event.body, "release"), repository_of(event)
    action, id = action_of(event), required_text(release, "id")
    withdrawn = action in ("unpublished", "deleted")
    if not withdrawn and release.get("draft"):
        raise Skip("a release counts when it is published")
    at = (
        json_fields.time(release, "published_at")
        if withdrawn
        else required_time(release, "published_at")
    )
    # Publishing sends several actions at once, in any order. An edit may have no time.
    updated = json_fields.time(release, "updated_at")
    if withdrawn or (action in ("released", "edited") and not (updated and at and updated > at)):
        updated = event.received
    early = release.get("prerelease") and action != "released"
    target = json_fields.text(release, "target_commitish")
    return [
        Deploy(
            ref=make_ref("github-release", id),
            at=at,
            changed=updated,
            withdrawn=withdrawn,
            service=repository.service(event),
            environment="pre-release" if early else "release",
            verb="Released",
            version=required_text(release, "tag_name"),
            head=target if is_sha(target) else "",
            text=join_paragraphs(
                json_fields.text(release, "name"), json_fields.text(release, "body")
            ),
            repo=repository.name,
            url=json_fields.text(release, "html_url"),
            author=json_fields.text(release, "author", "login"),
        ).draft()
    ]


PROVIDER = EventProvider(
    name="github",
    event_of=lambda headers, body: headers.get("x-github-event", ""),
    key_of=lambda headers, body: headers.get("x-github-delivery", ""),
    verify=signatures.github,
    handlers={
        "ping": Handler(_ping, None),
        "push": Handler(_push, "code"),
        "pull_request": Handler(discussions.pull_request, "code"),
        "pull_request_review": Handler(discussions.review, "code"),
        "pull_request_review_comment": Handler(discussions.review_comment, "code"),
        "issues": Handler(discussions.issue, "requirements"),
        "issue_comment": Handler(discussions.issue_comment, "requirements"),
        "workflow_run": Handler(_run, "code"),
        "check_run": Handler(_run, "code"),
        "deployment": Handler(_deployment, None),
        "deployment_status": Handler(_deployment_status, "infrastructure"),
        "release": Handler(_release, "infrastructure"),
    },
)
