"""GitHub's events."""

import re
from collections.abc import Sequence

from fourfold import Draft
from fourfold_services.sources import loose
from fourfold_services.sources.events import signatures
from fourfold_services.sources.events.forges import (
    ForgeRepository,
    PullRequest,
    ReviewComment,
    pushed,
)
from fourfold_services.sources.events.operations import CiRun, Deploy, is_sha, label, paragraphs
from fourfold_services.sources.events.provider import (
    Event,
    EventProvider,
    Handler,
    Skip,
    needed,
    needed_time,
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
    return loose.text(event.body, "action")


def _ping(event: Event) -> Sequence[Draft]:
    raise Skip("a ping only tests the hook")


def _push(event: Event) -> Sequence[Draft]:
    return pushed(event.body, _repository(event), loose.time(event.body, "repository", "pushed_at"))


def _request(event: Event, key: str = "pull_request") -> PullRequest:
    body = event.body
    return PullRequest(
        _repository(event), needed(body, key, "number"), loose.text(body, key, "title")
    )


def _pull_request(event: Event) -> Sequence[Draft]:
    request = loose.table(event.body, "pull_request")
    if _action(event) != "closed" or request.get("merged") is not True:
        raise Skip("the pull request was not merged by this event")
    return _request(event).merged(
        [loose.text(request, "merge_commit_sha")],
        needed(request, "base", "ref"),
        loose.text(request, "body"),
        needed_time(request, "merged_at"),
        loose.text(request, "user", "login"),
    )


def _review(event: Event) -> Sequence[Draft]:
    review = loose.table(event.body, "review")
    remark = ReviewComment(
        id=f"review {needed(review, 'id')}",
        text=loose.text(review, "body"),
        author=loose.text(review, "user", "login"),
        created=needed_time(review, "submitted_at"),
        # A review has no time of its own for an edit or a dismissal.
        updated=None if _action(event) == "submitted" else event.received,
        verdict=_VERDICTS.get(loose.text(review, "state").lower(), ""),
        url=loose.text(review, "html_url"),
        withdrawn=_action(event) == "dismissed",
    )
    return [_request(event).review(remark)]


def _review_comment(event: Event, key: str = "pull_request") -> Sequence[Draft]:
    comment, deleted = loose.table(event.body, "comment"), _action(event) == "deleted"
    if loose.text(comment, "user", "type") == "Bot" and key == "issue":
        raise Skip("a bot's comment on a pull request is no review")
    remark = ReviewComment(
        id=f"{key} comment {needed(comment, 'id')}",
        text=loose.text(comment, "body"),
        author=loose.text(comment, "user", "login"),
        created=needed_time(comment, "created_at"),
        updated=event.received if deleted else loose.time(comment, "updated_at"),
        path=loose.text(comment, "path"),
        url=loose.text(comment, "html_url"),
        withdrawn=deleted,
    )
    return [_request(event, key).review(remark)]


def _issue(event: Event) -> Sequence[Draft]:
    ticket = issues.ticket_of(event.body.get("issue"), _repository(event).name)
    return ticket_notes(event, ticket, deleted=_action(event) in ("deleted", "transferred"))


def _issue_comment(event: Event) -> Sequence[Draft]:
    if issues.is_pull_request(issue := event.body.get("issue")):
        return _review_comment(event, "issue")
    ticket = issues.ticket_of(issue, _repository(event).name)
    comment = issues.comment_of(event.body.get("comment"))
    said = comment_note(event, ticket, comment, deleted=_action(event) == "deleted")
    return [*ticket_notes(event, ticket), said]  # The ticket may be older than the hook.


def _run(event: Event) -> Sequence[Draft]:
    run, repository = loose.table(event.body, event.name), _repository(event)
    if _action(event) != "completed":
        raise Skip("the run has not finished")
    if not (outcome := _OUTCOMES.get(loose.text(run, "conclusion"))):
        raise Skip("the run neither passed nor failed")
    branch = loose.text(run, "head_branch") or loose.text(run, "check_suite", "head_branch")
    fork = loose.text(run, "head_repository", "html_url")
    if fork and fork != loose.text(event.body, "repository", "html_url"):
        branch = f"{loose.text(run, 'head_repository', 'full_name')}:{branch}"
    elif loose.text(run, "event").startswith("pull_request") and repository.is_default(branch):
        branch = f"pull request:{branch}"  # Such as one from a fork that has since been deleted.
    is_check = event.name == "check_run"
    return [
        CiRun(
            ref=label("github", "check" if is_check else "run", needed(run, "id")),
            at=needed_time(run, "completed_at" if is_check else "updated_at"),
            name=loose.text(run, "name") or loose.text(event.body, "workflow", "name") or "CI",
            outcome=outcome,
            sha=loose.text(run, "head_sha"),
            # A check of a fork's commit comes with no branch.
            branch=repository.other_branch(branch or "unknown"),
            text=paragraphs(*(loose.text(run, "output", part) for part in ("title", "summary"))),
            repo=repository.name,
            url=loose.text(run, "html_url"),
        ).draft()
    ]


def _deployment(event: Event) -> Sequence[Draft]:
    raise Skip("a deployment counts once its status says that it has finished")


def _deployment_status(event: Event) -> Sequence[Draft]:
    deployment, status = (loose.table(event.body, k) for k in ("deployment", "deployment_status"))
    state, repository = needed(status, "state"), _repository(event)
    if state == "inactive":
        raise Skip("a deployment was only marked as replaced")
    if state not in ("success", "failure", "error"):
        raise Skip("the deployment has not finished")
    if _PULL_REF.fullmatch(loose.text(deployment, "ref")):
        raise Skip("the deployment is of a pull request that has not been merged")
    return [
        Deploy(
            ref=label("github-deploy", needed(deployment, "id")),
            at=needed_time(status, "created_at"),
            service=repository.service(event, loose.text(deployment, "payload", "service")),
            environment=loose.text(status, "environment") or loose.text(deployment, "environment"),
            head=needed(deployment, "sha"),
            failed=state != "success",
            text=paragraphs(*(loose.text(one, "description") for one in (deployment, status))),
            repo=repository.name,
            url=loose.text(status, "log_url") or loose.text(status, "target_url"),
            author=loose.text(deployment, "creator", "login"),
        ).draft()
    ]


def _release(event: Event) -> Sequence[Draft]:
    release, repository = loose.table(event.body, "release"), _repository(event)
    action, id = _action(event), needed(release, "id")
    withdrawn = action in ("unpublished", "deleted")
    if not withdrawn and release.get("draft"):
        raise Skip("a release counts when it is published")
    at = loose.time(release, "published_at") if withdrawn else needed_time(release, "published_at")
    # Publishing sends several actions at once, in any order. An edit may have no time.
    updated = loose.time(release, "updated_at")
    if withdrawn or (action in ("released", "edited") and not (updated and at and updated > at)):
        updated = event.received
    early = release.get("prerelease") and action != "released"
    target = loose.text(release, "target_commitish")
    return [
        Deploy(
            ref=label("github-release", id),
            at=at,
            changed=updated,
            withdrawn=withdrawn,
            service=repository.service(event),
            environment="pre-release" if early else "release",
            verb="Released",
            version=needed(release, "tag_name"),
            head=target if is_sha(target) else "",
            text=paragraphs(loose.text(release, "name"), loose.text(release, "body")),
            repo=repository.name,
            url=loose.text(release, "html_url"),
            author=loose.text(release, "author", "login"),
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
