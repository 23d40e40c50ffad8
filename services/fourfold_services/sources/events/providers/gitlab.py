"""Reads GitLab's webhook events."""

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
    Body,
    Event,
    EventProvider,
    Handler,
    Skip,
    pick_fields,
    required_text,
    required_time,
)
from fourfold_services.sources.events.providers import gitlab_discussions as discussions
from fourfold_services.sources.events.providers.gitlab_discussions import (
    ATTRIBUTES,
    repository_of,
    user_of,
)

_REQUEST_REFS = "refs/merge-requests/"
_REQUEST_SOURCES = ("merge_request_event", "external_pull_request_event")


def _push(event: Event) -> Sequence[Draft]:
    return push_drafts(event.body, repository_of(event))


def _pipeline(event: Event) -> Sequence[Draft]:
    attributes, repository = json_fields.mapping(event.body, ATTRIBUTES), repository_of(event)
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
    body, repository = event.body, repository_of(event)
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
            author=user_of(event),
        ).draft()
    ]


def _release(event: Event) -> Sequence[Draft]:
    body, repository = event.body, repository_of(event)
    if (action := json_fields.text(body, "action")) not in ("create", "update", "delete"):
        raise Skip("a release counts when it is published")
    return [
        Deploy(
            ref=make_ref("gitlab-release", required_text(body, "tag")),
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
    internal = body.get("object_kind") == "note" and discussions.is_internal(body)
    if not (internal or discussions.is_confidential(body)):
        return _without_variables(body)
    names = ("id", "iid", "confidential", "internal", "created_at", "updated_at")
    return pick_fields(body, "object_kind", "event_type") | {
        "project": pick_fields(body.get("project"), "web_url", "git_http_url"),
        **{key: pick_fields(body[key], *names) for key in (ATTRIBUTES, "issue") if key in body},
    }


def _without_variables(body: Body) -> Body:
    """Remove a pipeline's variables. Their values stand apart from their names, so masking would
    miss them.
    """
    attributes = {
        name: value
        for name, value in json_fields.mapping(body, ATTRIBUTES).items()
        if name != "variables"
    }
    return body | {ATTRIBUTES: attributes} if attributes else body


PROVIDER = EventProvider(
    name="gitlab",
    event_of=lambda headers, body: json_fields.text(body, "object_kind"),
    key_of=lambda headers, body: headers.get("idempotency-key", ""),
    verify=signatures.gitlab,
    unwrap=_storable_body,
    handlers={
        "push": Handler(_push, "code"),
        "tag_push": Handler(_push, None),
        "merge_request": Handler(discussions.merge_request, "code"),
        "issue": Handler(discussions.issue, "requirements"),
        "work_item": Handler(discussions.issue, "requirements"),
        "note": Handler(discussions.note, None),
        "pipeline": Handler(_pipeline, "code"),
        "deployment": Handler(_deployment, "infrastructure"),
        "release": Handler(_release, "infrastructure"),
    },
)
