"""GitLab's events."""

from collections.abc import Sequence

from fourfold import Draft
from fourfold_services.sources import loose
from fourfold_services.sources.requirements import tickets
from fourfold_services.webhooks import signatures
from fourfold_services.webhooks.forges import Remark, Repository, Request, pushed
from fourfold_services.webhooks.operations import Deploy, Run, is_sha, label, paragraphs
from fourfold_services.webhooks.provider import (
    Body,
    Event,
    Handler,
    Provider,
    Skip,
    needed,
    needed_time,
)
from fourfold_services.webhooks.trackers import comment_note, ticket_notes

_OWN = "object_attributes"
_CONFIDENTIAL = "it is confidential, and notes are shared"


def _repository(event: Event) -> Repository:
    return Repository.of(event.body, "project", "web_url", "git_http_url")


def _user(event: Event) -> str:
    return loose.text(event.body, "user", "username")


def _push(event: Event) -> Sequence[Draft]:
    return pushed(event.body, _repository(event))


def _request(event: Event, key: str) -> Request:
    number, title = needed(event.body, key, "iid"), loose.text(event.body, key, "title")
    return Request(_repository(event), number, title, "!")


def _merge_request(event: Event) -> Sequence[Draft]:
    own, request = loose.table(event.body, _OWN), _request(event, _OWN)
    action = loose.text(own, "action")
    at = loose.time(own, "actioned_at") or needed_time(own, "updated_at")
    if action in ("approval", "approved"):
        user = _user(event)
        return [request.review(Remark(f"approval {user}", "", user, at, verdict="approved"))]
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
    issue = loose.table(event.body, key)
    if issue.get("confidential") is True:
        raise Skip(_CONFIDENTIAL)
    listed = loose.items(issue, "labels") or loose.items(event.body, "labels")
    labels = list(filter(None, (loose.text(one, "title") for one in listed)))
    state, type = loose.text(issue, "state"), loose.text(issue, "type")
    gone = issue.get("duplicated_to_id") or issue.get("moved_to_id")
    reasons = (name.rpartition("::")[2] for name in labels)
    return tickets.Ticket(
        tracker="gitlab",
        ref=f"#{needed(issue, 'iid')}",
        repo=_repository(event).name,
        title=loose.text(issue, "title"),
        body=loose.text(issue, "description"),
        type="" if type == "Issue" else type,
        is_subtask=type == "Task",
        labels=labels,
        state="open" if state in ("opened", "reopened") else state,
        dropped=state == "closed" and bool(gone or tickets.is_given_up(*reasons)),
        url=loose.text(issue, "url"),
        created=loose.time(issue, "created_at"),
        updated=loose.time(issue, "updated_at"),
    )


def _issue(event: Event) -> Sequence[Draft]:
    return ticket_notes(event, _ticket(event, _OWN))


def _note(event: Event) -> Sequence[Draft]:
    own = loose.table(event.body, _OWN)
    id, text, url = needed(own, "id"), loose.text(own, "note"), loose.text(own, "url")
    created, updated = needed_time(own, "created_at"), loose.time(own, "updated_at")
    if own.get("internal") is True or event.body.get("event_type") == "confidential_note":
        raise Skip(_CONFIDENTIAL)
    if own.get("system") is True or not text:
        raise Skip("nobody wrote the comment")
    if own.get("noteable_type") == "MergeRequest":
        path = loose.text(own, "position", "new_path")
        remark = Remark(f"comment {id}", text, _user(event), created, updated, path=path, url=url)
        return [_request(event, "merge_request").review(remark)]
    if own.get("noteable_type") != "Issue":
        raise Skip("the comment is on neither an issue nor a merge request")
    ticket = _ticket(event, "issue")
    said = comment_note(
        event, ticket, tickets.Comment(text, id, _user(event), url, created, updated)
    )
    return [*ticket_notes(event, ticket), said]


def _pipeline(event: Event) -> Sequence[Draft]:
    own, repository = loose.table(event.body, _OWN), _repository(event)
    if (status := needed(own, "status")) not in ("success", "failed"):
        raise Skip("the pipeline has neither passed nor failed")
    builds = loose.items(event.body, "builds")
    broken = sorted(loose.text(b, "name") for b in builds if loose.text(b, "status") == "failed")
    branch = loose.text(event.body, "merge_request", "source_branch") or loose.text(own, "ref")
    return [
        Run(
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
    if loose.text(body, "action") != "create":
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
        ).draft()
    ]


def _without_variables(body: Body) -> Body:
    """A pipeline lists their values apart from their names, where no masking would know them."""
    own = {name: value for name, value in loose.table(body, _OWN).items() if name != "variables"}
    return body | {_OWN: own} if own else body


GITLAB = Provider(
    name="gitlab",
    event_of=lambda headers, body: loose.text(body, "object_kind"),
    key_of=lambda headers, body: headers.get("idempotency-key", ""),
    verify=signatures.gitlab,
    unwrap=_without_variables,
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
