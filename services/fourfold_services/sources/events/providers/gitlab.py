"""GitLab's events."""

from collections.abc import Sequence
from dataclasses import replace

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
    Body,
    Event,
    EventProvider,
    Handler,
    Skip,
    needed,
    needed_time,
    only,
)
from fourfold_services.sources.events.trackers import comment_note, ticket_notes
from fourfold_services.sources.requirements import gitlab as issues
from fourfold_services.sources.requirements import restricted, tickets

_OWN = "object_attributes"
_REQUEST_REFS = "refs/merge-requests/"
_REQUEST_SOURCES = ("merge_request_event", "external_pull_request_event")


def _repository(event: Event) -> ForgeRepository:
    return ForgeRepository.of(event.body, "project", "web_url", "git_http_url")


def _user(event: Event) -> str:
    return loose.text(event.body, "user", "username")


def _push(event: Event) -> Sequence[Draft]:
    return pushed(event.body, _repository(event))


def _request(event: Event, key: str) -> PullRequest:
    number, title = needed(event.body, key, "iid"), loose.text(event.body, key, "title")
    return PullRequest(_repository(event), number, title, "!")


def _merge_request(event: Event) -> Sequence[Draft]:
    own, request = loose.table(event.body, _OWN), _request(event, _OWN)
    action = loose.text(own, "action")
    at = loose.time(own, "actioned_at") or needed_time(own, "updated_at")
    if action in ("approval", "approved", "unapproval", "unapproved"):
        user, withdrawn = _user(event), action.startswith("un")
        remark = ReviewComment(
            f"approval {user}", "", user, at, verdict="approved", withdrawn=withdrawn
        )
        return [request.review(remark)]
    if action != "merge":
        raise Skip("the merge request was not merged by this event")
    made = [loose.text(own, name) for name in ("merge_commit_sha", "squash_commit_sha")]
    return request.merged(
        made if any(made) else [loose.text(own, "last_commit", "id")],  # A fast-forward.
        needed(own, "target_branch"),
        loose.text(own, "description"),
        loose.time(own, "merged_at") or at,
        loose.text(own, "last_commit", "author", "name"),
    )


def _ticket(event: Event, key: str) -> tickets.Ticket:
    """Its author is left out: an event names only whoever caused it."""
    body = event.body
    ticket = issues.ticket_of(body.get(key), _repository(event).name, body.get("labels"))
    return replace(ticket, restricted=True) if _is_confidential(body) else ticket


def _is_confidential(body: Body) -> bool:
    """Whether the issue is, which the event is of or has a comment on."""
    issue = body.get("issue" if body.get("object_kind") == "note" else _OWN)
    return bool(loose.at(issue, "confidential")) or body.get("event_type") == "confidential_issue"


def _is_internal(body: Body) -> bool:
    """`confidential` is the earlier name of a comment's `internal`."""
    marked = any(loose.at(body, _OWN, name) for name in ("internal", "confidential"))
    return marked or body.get("event_type") == "confidential_note"


def _issue(event: Event) -> Sequence[Draft]:
    return ticket_notes(event, _ticket(event, _OWN))


def _note(event: Event) -> Sequence[Draft]:
    own = loose.table(event.body, _OWN)
    id, text, url = needed(own, "id"), loose.text(own, "note"), loose.text(own, "url")
    created, updated = needed_time(own, "created_at"), loose.time(own, "updated_at")
    if _is_confidential(event.body) or _is_internal(event.body):
        if not loose.text(event.body, "issue", "iid"):
            raise Skip(restricted.REASON)
        internal = tickets.Comment("", id, created=created, updated=updated, restricted=True)
        return [comment_note(event, _ticket(event, "issue"), internal)]
    if own.get("system") is True or not text:
        raise Skip("nobody wrote the comment")
    if own.get("noteable_type") == "MergeRequest":
        path = loose.text(own, "position", "new_path")
        remark = ReviewComment(
            f"comment {id}", text, _user(event), created, updated, path=path, url=url
        )
        return [_request(event, "merge_request").review(remark)]
    if own.get("noteable_type") != "Issue":
        raise Skip("the comment is on neither an issue nor a merge request")
    ticket = _ticket(event, "issue")
    comment = tickets.Comment(text, id, _user(event), url, created, updated, restricted=False)
    said = comment_note(event, ticket, comment)
    return [*ticket_notes(event, ticket), said]


def _pipeline(event: Event) -> Sequence[Draft]:
    own, repository = loose.table(event.body, _OWN), _repository(event)
    if (status := needed(own, "status")) not in ("success", "failed"):
        raise Skip("the pipeline has neither passed nor failed")
    builds = loose.items(event.body, "builds")
    failed = [build for build in builds if loose.text(build, "status") == "failed"]
    broken = sorted(loose.text(b, "name") for b in failed if not loose.at(b, "allow_failure"))
    request = loose.table(event.body, "merge_request")
    branch = loose.text(request, "source_branch") or loose.text(own, "ref")
    # A fork's branch can have the default branch's name, and so can a tag.
    if repository.is_default(branch):
        if request or own.get("source") in _REQUEST_SOURCES:
            branch = f"!{loose.text(request, 'iid')}:{branch}"
        elif own.get("tag") is True:
            branch = f"refs/tags/{branch}"
    return [
        CiRun(
            ref=label("gitlab-pipeline", needed(own, "id")),
            at=loose.time(own, "finished_at") or needed_time(own, "created_at"),
            name=loose.text(own, "name") or "Pipeline",
            outcome="passed" if status == "success" else "failed",
            sha=loose.text(own, "sha"),
            branch=repository.other_branch(branch),
            text=f"Failed jobs: {', '.join(broken)}" if broken else "",
            repo=repository.name,
            url=loose.text(own, "url"),
        ).draft()
    ]


def _deployment(event: Event) -> Sequence[Draft]:
    body, repository = event.body, _repository(event)
    if (status := needed(body, "status")) not in ("success", "failed"):
        raise Skip("the deployment has neither succeeded nor failed")
    if loose.text(body, "ref").startswith(_REQUEST_REFS):
        raise Skip("the deployment is of a merge request that has not been merged")
    sha = loose.text(body, "commit_url").rpartition("/")[2]
    return [
        Deploy(
            ref=label("gitlab-deploy", needed(body, "deployment_id")),
            at=needed_time(body, "status_changed_at"),
            service=repository.service(event),
            environment=loose.text(body, "environment"),
            head=sha if is_sha(sha) else needed(body, "short_sha"),
            failed=status == "failed",
            text=loose.text(body, "commit_title"),
            repo=repository.name,
            url=loose.text(body, "deployable_url"),
            author=_user(event),
        ).draft()
    ]


def _release(event: Event) -> Sequence[Draft]:
    body, repository = event.body, _repository(event)
    if (action := loose.text(body, "action")) not in ("create", "update", "delete"):
        raise Skip("a release counts when it is published")
    return [
        Deploy(
            ref=label("gitlab-release", needed(body, "id")),
            at=loose.time(body, "released_at") or needed_time(body, "created_at"),
            service=repository.service(event),
            environment="release",
            verb="Released",
            version=needed(body, "tag"),
            head=loose.text(body, "commit", "id"),
            text=paragraphs(loose.text(body, "name"), loose.text(body, "description")),
            repo=repository.name,
            url=loose.text(body, "url"),
            changed=None if action == "create" else event.received,
            withdrawn=action == "delete",
        ).draft()
    ]


def _storable(body: Body) -> Body:
    """Of a confidential issue or an internal comment, only what says which one it is."""
    internal = body.get("object_kind") == "note" and _is_internal(body)
    if not (internal or _is_confidential(body)):
        return _without_variables(body)
    names = ("id", "iid", "confidential", "internal", "created_at", "updated_at")
    return only(body, "object_kind", "event_type") | {
        "project": only(body.get("project"), "web_url", "git_http_url"),
        **{key: only(body[key], *names) for key in (_OWN, "issue") if key in body},
    }


def _without_variables(body: Body) -> Body:
    """A pipeline lists their values apart from their names, where no masking would know them."""
    own = {name: value for name, value in loose.table(body, _OWN).items() if name != "variables"}
    return body | {_OWN: own} if own else body


PROVIDER = EventProvider(
    name="gitlab",
    event_of=lambda headers, body: loose.text(body, "object_kind"),
    key_of=lambda headers, body: headers.get("idempotency-key", ""),
    verify=signatures.gitlab,
    unwrap=_storable,
    handlers={
        "push": Handler(_push, "code"),
        "tag_push": Handler(_push, None),
        "merge_request": Handler(_merge_request, "code"),
        "issue": Handler(_issue, "requirements"),
        "work_item": Handler(_issue, "requirements"),
        "note": Handler(_note, None),
        "pipeline": Handler(_pipeline, "code"),
        "deployment": Handler(_deployment, "infrastructure"),
        "release": Handler(_release, "infrastructure"),
    },
)
