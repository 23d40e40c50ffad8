"""Reads GitLab's events about issues and merge requests, and what is said on them."""

from collections.abc import Sequence
from dataclasses import replace

from fourfold import Draft
from fourfold_services.sources import json_fields
from fourfold_services.sources.events import pull_requests
from fourfold_services.sources.events.forges import ForgeRepository
from fourfold_services.sources.events.provider import (
    Body,
    Event,
    Skip,
    required_text,
    required_time,
)
from fourfold_services.sources.events.pull_requests import Proposal, PullRequest, ReviewComment
from fourfold_services.sources.events.trackers import comment_note, ticket_notes
from fourfold_services.sources.requirements import discussions, restricted, tickets
from fourfold_services.sources.requirements import gitlab as issues

ATTRIBUTES = "object_attributes"
#: The `visibility_level` of a public project.
PUBLIC = 20


def repository_of(event: Event) -> ForgeRepository:
    return ForgeRepository.of(event.body, "project", "web_url", "git_http_url")


def user_of(event: Event) -> str:
    return json_fields.text(event.body, "user", "username")


def _is_public(event: Event) -> bool:
    """Whether anybody may write here. An event does not say whether its author is a member."""
    return json_fields.get(event.body, "project", "visibility_level") == PUBLIC


def _author(event: Event, key: str) -> str:
    """Return an item's author. An event has only the name of the user who caused it."""
    id = json_fields.text(event.body, key, "author_id")
    is_user = id and id == json_fields.text(event.body, "user", "id")
    return user_of(event) if is_user else json_fields.text(event.body, key, "author", "username")


def _request(event: Event, key: str) -> PullRequest:
    number, title = (
        required_text(event.body, key, "iid"),
        json_fields.text(event.body, key, "title"),
    )
    return PullRequest(repository_of(event), number, title, "gitlab")


def merge_request(event: Event) -> Sequence[Draft]:
    attributes, request = json_fields.mapping(event.body, ATTRIBUTES), _request(event, ATTRIBUTES)
    action = json_fields.text(attributes, "action")
    at = json_fields.time(attributes, "actioned_at") or required_time(attributes, "updated_at")
    if action in ("approval", "approved", "unapproval", "unapproved"):
        user, withdrawn = user_of(event), action.startswith("un")
        remark = ReviewComment(
            f"approval {user}", "", user, at, verdict="approved", withdrawn=withdrawn
        )
        return [request.review_draft(remark)]
    state = "merged" if action == "merge" else json_fields.text(attributes, "state")
    made = [
        json_fields.text(attributes, name) for name in ("merge_commit_sha", "squash_commit_sha")
    ]
    if not any(made):  # A fast-forward merge makes no commit of its own.
        made = [json_fields.text(attributes, "last_commit", "id")]
    author = _author(event, ATTRIBUTES)
    proposal = Proposal(
        body=json_fields.text(attributes, "description"),
        state="merged" if state == "merged" else "closed" if state == "closed" else "open",
        base=required_text(attributes, "target_branch"),
        author=author,
        url=json_fields.text(attributes, "url"),
        created=json_fields.time(attributes, "created_at"),
        updated=json_fields.time(attributes, "updated_at") or at,
        labels=issues.labels_of(attributes, event.body.get("labels")),
        commits=[*made, *json_fields.texts(attributes, pull_requests.COMMITS)]
        if state == "merged"
        else [],
        paths=json_fields.texts(attributes, pull_requests.PATHS),
        bot=discussions.is_bot_name(author),
        untrusted=_is_public(event),
    )
    drafts = [request.draft(proposal)]
    if action == "merge":
        drafts += request.merge_drafts(
            proposal,
            made,
            json_fields.time(attributes, "merged_at") or at,
            json_fields.text(attributes, "last_commit", "author", "name") or author,
        )
    return drafts


def _ticket(event: Event, key: str) -> tickets.Ticket:
    body, author = event.body, _author(event, key)
    ticket = issues.ticket_of(body.get(key), repository_of(event).name, body.get("labels"))
    ticket = replace(
        ticket, author=author, bot=discussions.is_bot_name(author), untrusted=_is_public(event)
    )
    return replace(ticket, restricted=True) if is_confidential(body) else ticket


def is_confidential(body: Body) -> bool:
    """Whether the event is about a confidential issue, or about a comment on one."""
    issue = body.get("issue" if body.get("object_kind") == "note" else ATTRIBUTES)
    return (
        bool(json_fields.get(issue, "confidential"))
        or body.get("event_type") == "confidential_issue"
    )


def is_internal(body: Body) -> bool:
    """Whether the comment is internal. `confidential` is the earlier name of that field."""
    marked = any(json_fields.get(body, ATTRIBUTES, name) for name in ("internal", "confidential"))
    return marked or body.get("event_type") == "confidential_note"


def issue(event: Event) -> Sequence[Draft]:
    return ticket_notes(event, _ticket(event, ATTRIBUTES))


def note(event: Event) -> Sequence[Draft]:
    attributes = json_fields.mapping(event.body, ATTRIBUTES)
    id, text, url = (
        required_text(attributes, "id"),
        json_fields.text(attributes, "note"),
        json_fields.text(attributes, "url"),
    )
    created, updated = (
        required_time(attributes, "created_at"),
        json_fields.time(attributes, "updated_at"),
    )
    if is_confidential(event.body) or is_internal(event.body):
        if not json_fields.text(event.body, "issue", "iid"):
            raise Skip(restricted.REASON)
        internal = tickets.Comment("", id, created=created, updated=updated, restricted=True)
        return [comment_note(event, _ticket(event, "issue"), internal)]
    if attributes.get("system") is True or not text:
        raise Skip("the comment is empty, or was written by the system")
    user, untrusted = user_of(event), _is_public(event)
    bot = discussions.is_bot_name(user)
    if attributes.get("noteable_type") == "MergeRequest":
        position = json_fields.mapping(attributes, "position")
        if bot and not position:
            raise Skip("a bot's comment on a merge request is not a review")
        line = position.get("new_line") or position.get("old_line")
        remark = ReviewComment(
            f"comment {id}",
            text,
            user,
            created,
            updated,
            path=json_fields.text(position, "new_path"),
            line=line if isinstance(line, int) else None,
            url=url,
            bot=bot,
            untrusted=untrusted,
        )
        return [_request(event, "merge_request").review_draft(remark)]
    if attributes.get("noteable_type") != "Issue":
        raise Skip("the comment is on neither an issue nor a merge request")
    ticket = _ticket(event, "issue")
    comment = tickets.Comment(
        discussions.reply(text),
        id,
        user,
        url,
        created,
        updated,
        restricted=False,
        bot=bot,
        untrusted=untrusted,
    )
    comment_draft = comment_note(event, ticket, comment)
    return [*ticket_notes(event, ticket), comment_draft]
