"""Reads GitLab's webhook events."""

from collections.abc import Sequence
from dataclasses import replace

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
    Body,
    Event,
    EventProvider,
    Handler,
    Skip,
    pick_fields,
    required_text,
    required_time,
)
from fourfold_services.sources.events.trackers import comment_note, ticket_notes
from fourfold_services.sources.requirements import gitlab as issues
from fourfold_services.sources.requirements import restricted, tickets

_ATTRIBUTES = "object_attributes"
_REQUEST_REFS = "refs/merge-requests/"
_REQUEST_SOURCES = ("merge_request_event", "external_pull_request_event")


def _repository(event: Event) -> ForgeRepository:
    return ForgeRepository.of(event.body, "project", "web_url", "git_http_url")


def _user(event: Event) -> str:
    return json_fields.text(event.body, "user", "username")


def _push(event: Event) -> Sequence[Draft]:
    return push_drafts(event.body, _repository(event))


def _request(event: Event, key: str) -> PullRequest:
    number, title = (
        required_text(event.body, key, "iid"),
        json_fields.text(event.body, key, "title"),
    )
    return PullRequest(_repository(event), number, title, "!")


def _merge_request(event: Event) -> Sequence[Draft]:
    attributes, request = json_fields.mapping(event.body, _ATTRIBUTES), _request(event, _ATTRIBUTES)
    action = json_fields.text(attributes, "action")
    at = json_fields.time(attributes, "actioned_at") or required_time(attributes, "updated_at")
    if action in ("approval", "approved", "unapproval", "unapproved"):
        user, withdrawn = _user(event), action.startswith("un")
        remark = ReviewComment(
            f"approval {user}", "", user, at, verdict="approved", withdrawn=withdrawn
        )
        return [request.review_draft(remark)]
    if action != "merge":
        raise Skip("the merge request was not merged by this event")
    made = [
        json_fields.text(attributes, name) for name in ("merge_commit_sha", "squash_commit_sha")
    ]
    return request.merge_drafts(
        made
        if any(made)
        # A fast-forward merge makes no commit of its own.
        else [json_fields.text(attributes, "last_commit", "id")],
        required_text(attributes, "target_branch"),
        json_fields.text(attributes, "description"),
        json_fields.time(attributes, "merged_at") or at,
        json_fields.text(attributes, "last_commit", "author", "name"),
    )


def _ticket(event: Event, key: str) -> tickets.Ticket:
    """Return the issue under `key`, without an author: an event names only the user who
    caused it.
    """
    body = event.body
    ticket = issues.ticket_of(body.get(key), _repository(event).name, body.get("labels"))
    return replace(ticket, restricted=True) if _is_confidential(body) else ticket


def _is_confidential(body: Body) -> bool:
    """Whether the event is about a confidential issue, or about a comment on one."""
    issue = body.get("issue" if body.get("object_kind") == "note" else _ATTRIBUTES)
    return (
        bool(json_fields.get(issue, "confidential"))
        or body.get("event_type") == "confidential_issue"
    )


def _is_internal(body: Body) -> bool:
    """Whether the comment is internal. `confidential` is the earlier name of that field."""
    marked = any(json_fields.get(body, _ATTRIBUTES, name) for name in ("internal", "confidential"))
    return marked or body.get("event_type") == "confidential_note"


def _issue(event: Event) -> Sequence[Draft]:
    return ticket_notes(event, _ticket(event, _ATTRIBUTES))


def _note(event: Event) -> Sequence[Draft]:
    attributes = json_fields.mapping(event.body, _ATTRIBUTES)
    id, text, url = (
        required_text(attributes, "id"),
        json_fields.text(attributes, "note"),
        json_fields.text(attributes, "url"),
    )
    created, updated = (
        required_time(attributes, "created_at"),
        json_fields.time(attributes, "updated_at"),
    )
    if _is_confidential(event.body) or _is_internal(event.body):
        if not json_fields.text(event.body, "issue", "iid"):
            raise Skip(restricted.REASON)
        internal = tickets.Comment("", id, created=created, updated=updated, restricted=True)
        return [comment_note(event, _ticket(event, "issue"), internal)]
    if attributes.get("system") is True or not text:
        raise Skip("the comment is empty, or was written by the system")
    if attributes.get("noteable_type") == "MergeRequest":
        path = json_fields.text(attributes, "position", "new_path")
        remark = ReviewComment(
            f"comment {id}", text, _user(event), created, updated, path=path, url=url
        )
        return [_request(event, "merge_request").review_draft(remark)]
    if attributes.get("noteable_type") != "Issue":
        raise Skip("the comment is on neither an issue nor a merge request")
    ticket = _ticket(event, "issue")
    comment = tickets.Comment(text, id, _user(event), url, created, updated, restricted=False)
    comment_draft = comment_note(event, ticket, comment)
    return [*ticket_notes(event, ticket), comment_draft]


def _pipeline(event: Event) -> Sequence[Draft]:
    attributes, repository = json_fields.mapping(event.body, _ATTRIBUTES), _repository(event)
    if (status := required_text(attributes, "status")) not in ("success", "failed"):
        raise Skip("the pipeline has neither passed nor failed")
    builds = json_fields.items(event.body, "builds")
    failed = [build for build in builds if json_fields.text(build, "status") == "failed"]
    broken = sorted(
        json_fields.text(b, "name") for b in failed if not json_fields.get(b, "allow_failure")
    )
    request = json_fields.mapping(event.body, "merge_request")
    branch = json_fields.text(request, "source_branch") or json_fields.text(attributes, "ref")
    # A fork's branch can have the default branch's name, and so can a tag.
    if repository.is_default(branch):
        if request or attributes.get("source") in _REQUEST_SOURCES:
            branch = f"!{json_fields.text(request, 'iid')}:{branch}"
        elif attributes.get("tag") is True:
            branch = f"refs/tags/{branch}"
    return [
        CiRun(
            ref=make_ref("gitlab-pipeline", required_text(attributes, "id")),
            at=json_fields.time(attributes, "finished_at")
            or required_time(attributes, "created_at"),
            name=json_fields.text(attributes, "name") or "Pipeline",
            outcome="passed" if status == "success" else "failed",
            sha=json_fields.text(attributes, "sha"),
            branch=repository.other_branch(branch),
            text=f"Failed jobs: {', '.join(broken)}" if broken else "",
            repo=repository.name,
            url=json_fields.text(attributes, "url"),
        ).draft()
    ]


def _deployment(event: Event) -> Sequence[Draft]:
    body, repository = event.body, _repository(event)
    if (status := required_text(body, "status")) not in ("success", "failed"):
        raise Skip("the deployment has neither succeeded nor failed")
    if json_fields.text(body, "ref").startswith(_REQUEST_REFS):
        raise Skip("the deployment is of a merge request that has not been merged")
    sha = json_fields.text(body, "commit_url").rpartition("/")[2]
    return [
        Deploy(
            ref=make_ref("gitlab-deploy", required_text(body, "deployment_id")),
            at=required_time(body, "status_changed_at"),
            service=repository.service(event),
            environment=json_fields.text(body, "environment"),
            head=sha if is_sha(sha) else required_text(body, "short_sha"),
            failed=status == "failed",
            text=json_fields.text(body, "commit_title"),
            repo=repository.name,
            url=json_fields.text(body, "deployable_url"),
            author=_user(event),
        ).draft()
    ]


def _release(event: Event) -> Sequence[Draft]:
    body, repository = event.body, _repository(event)
    if (action := json_fields.text(body, "action")) not in ("create", "update", "delete"):
        raise Skip("a release counts when it is published")
    return [
        Deploy(
            ref=make_ref("gitlab-release", required_text(body, "id")),
            at=json_fields.time(body, "released_at") or required_time(body, "created_at"),
            service=repository.service(event),
            environment="release",
            verb="Released",
            version=required_text(body, "tag"),
            head=json_fields.text(body, "commit", "id"),
            text=join_paragraphs(
                json_fields.text(body, "name"), json_fields.text(body, "description")
            ),
            repo=repository.name,
            url=json_fields.text(body, "url"),
            changed=None if action == "create" else event.received,
            withdrawn=action == "delete",
        ).draft()
    ]


def _storable_body(body: Body) -> Body:
    """Return what may be stored. Of a confidential issue or an internal comment, that is only ids
    and times.
    """
    internal = body.get("object_kind") == "note" and _is_internal(body)
    if not (internal or _is_confidential(body)):
        return _without_variables(body)
    names = ("id", "iid", "confidential", "internal", "created_at", "updated_at")
    return pick_fields(body, "object_kind", "event_type") | {
        "project": pick_fields(body.get("project"), "web_url", "git_http_url"),
        **{key: pick_fields(body[key], *names) for key in (_ATTRIBUTES, "issue") if key in body},
    }


def _without_variables(body: Body) -> Body:
    """Remove a pipeline's variables. Their values stand apart from their names, so masking would
    miss them.
    """
    attributes = {
        name: value
        for name, value in json_fields.mapping(body, _ATTRIBUTES).items()
        if name != "variables"
    }
    return body | {_ATTRIBUTES: attributes} if attributes else body


PROVIDER = EventProvider(
    name="gitlab",
    event_of=lambda headers, body: json_fields.text(body, "object_kind"),
    key_of=lambda headers, body: headers.get("idempotency-key", ""),
    verify=signatures.gitlab,
    unwrap=_storable_body,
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
