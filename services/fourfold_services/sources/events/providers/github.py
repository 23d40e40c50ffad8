"""Reads GitHub's webhook events."""

import re
from collections.abc import Sequence

from fourfold import Draft
from fourfold_services.sources import json_fields
from fourfold_services.sources.events import signatures
from fourfold_services.sources.events.forges import (
    ForgeRepository,
    PullRequest,
    ReviewComment,
    push_drafts,
)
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
from fourfold_services.sources.events.trackers import comment_note, ticket_notes
from fourfold_services.sources.requirements import github as issues

_OUTCOMES = {
    "success": "passed",
    "failure": "failed",
    "timed_out": "failed",
    "startup_failure": "failed",
}
_PULL_REF = re.compile(r"(?:refs/)?pull/\d+/(?:head|merge)|\d+/merge")
_VERDICTS = {"approved": "approved", "changes_requested": "changes requested"}


def _repository(event: Event) -> ForgeRepository:
    return ForgeRepository.of(event.body, "repository", "html_url", "clone_url")


def _action(event: Event) -> str:
    return json_fields.text(event.body, "action")


def _ping(event: Event) -> Sequence[Draft]:
    raise Skip("a ping only tests the hook")


def _push(event: Event) -> Sequence[Draft]:
    return push_drafts(
        event.body, _repository(event), json_fields.time(event.body, "repository", "pushed_at")
    )


def _request(event: Event, key: str = "pull_request") -> PullRequest:
    body = event.body
    return PullRequest(
        _repository(event), required_text(body, key, "number"), json_fields.text(body, key, "title")
    )


def _pull_request(event: Event) -> Sequence[Draft]:
    request = json_fields.mapping(event.body, "pull_request")
    if _action(event) != "closed" or request.get("merged") is not True:
        raise Skip("the pull request was not merged by this event")
    return _request(event).merge_drafts(
        [json_fields.text(request, "merge_commit_sha")],
        required_text(request, "base", "ref"),
        json_fields.text(request, "body"),
        required_time(request, "merged_at"),
        json_fields.text(request, "user", "login"),
    )


def _review(event: Event) -> Sequence[Draft]:
    review = json_fields.mapping(event.body, "review")
    remark = ReviewComment(
        id=f"review {required_text(review, 'id')}",
        text=json_fields.text(review, "body"),
        author=json_fields.text(review, "user", "login"),
        created=required_time(review, "submitted_at"),
        # A review has no time of its own for an edit or a dismissal.
        updated=None if _action(event) == "submitted" else event.received,
        verdict=_VERDICTS.get(json_fields.text(review, "state").lower(), ""),
        url=json_fields.text(review, "html_url"),
        withdrawn=_action(event) == "dismissed",
    )
    return [_request(event).review_draft(remark)]


def _review_comment(event: Event, key: str = "pull_request") -> Sequence[Draft]:
    comment, deleted = json_fields.mapping(event.body, "comment"), _action(event) == "deleted"
    if json_fields.text(comment, "user", "type") == "Bot" and key == "issue":
        raise Skip("a bot's comment on a pull request is not a review")
    remark = ReviewComment(
        id=f"{key} comment {required_text(comment, 'id')}",
        text=json_fields.text(comment, "body"),
        author=json_fields.text(comment, "user", "login"),
        created=required_time(comment, "created_at"),
        updated=event.received if deleted else json_fields.time(comment, "updated_at"),
        path=json_fields.text(comment, "path"),
        url=json_fields.text(comment, "html_url"),
        withdrawn=deleted,
    )
    return [_request(event, key).review_draft(remark)]


def _issue(event: Event) -> Sequence[Draft]:
    ticket = issues.ticket_of(event.body.get("issue"), _repository(event).name)
    return ticket_notes(event, ticket, deleted=_action(event) in ("deleted", "transferred"))


def _issue_comment(event: Event) -> Sequence[Draft]:
    if issues.is_pull_request(issue := event.body.get("issue")):
        return _review_comment(event, "issue")
    ticket = issues.ticket_of(issue, _repository(event).name)
    comment = issues.comment_of(event.body.get("comment"))
    comment_draft = comment_note(event, ticket, comment, deleted=_action(event) == "deleted")
    # The ticket is recorded too, because it may be older than the webhook.
    return [*ticket_notes(event, ticket), comment_draft]


def _run(event: Event) -> Sequence[Draft]:
    run, repository = json_fields.mapping(event.body, event.name), _repository(event)
    if _action(event) != "completed":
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
    state, repository = required_text(status, "state"), _repository(event)
    if state == "inactive":
        raise Skip("a deployment was only marked as replaced")
    if state not in ("success", "failure", "error"):
        raise Skip("the deployment has not finished")
    if _PULL_REF.fullmatch(json_fields.text(deployment, "ref")):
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
    release, repository = json_fields.mapping(event.body, "release"), _repository(event)
    action, id = _action(event), required_text(release, "id")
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
        "pull_request": Handler(_pull_request, "code"),
        "pull_request_review": Handler(_review, "code"),
        "pull_request_review_comment": Handler(_review_comment, "code"),
        "issues": Handler(_issue, "requirements"),
        "issue_comment": Handler(_issue_comment, "requirements"),
        "workflow_run": Handler(_run, "code"),
        "check_run": Handler(_run, "code"),
        "deployment": Handler(_deployment, None),
        "deployment_status": Handler(_deployment_status, "infrastructure"),
        "release": Handler(_release, "infrastructure"),
    },
)
