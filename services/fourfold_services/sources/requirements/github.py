"""Reads GitHub's JSON for an issue and a comment, from its REST API, its webhooks or `gh`."""

import re
from datetime import datetime

from fourfold.errors import InputError
from fourfold_services.sources import json_fields
from fourfold_services.sources.requirements import discussions, states, tickets
from fourfold_services.sources.requirements.tickets import Comment, Ticket

_GITHUB_FIELDS = {
    "labels",
    "assignees",
    "milestone",
    "stateReason",
    "createdAt",
    "updatedAt",
    "node_id",
}
_COMMON_FIELDS = {
    "number",
    "title",
    "body",
    "state",
    "url",
    "html_url",
    "id",
    "author",
    "user",
    "comments",
}
_COMMON_FIELDS |= {"closed", "closedAt", "created_at", "updated_at", "state_reason", "pull_request"}
_TIMES = ("created_at", "createdAt", "updated_at", "updatedAt")
_ISSUE_PAGE = re.compile(r"https?://([^/:@]+)(?::\d+)?/([^/]+/[^/]+)/issues/\d+")
#: The REST API and `gh` give a comment different ids, but the same address.
_COMMENT_PAGE = re.compile(r"#issuecomment-(\d+)")
_TEAM = ("OWNER", "MEMBER", "COLLABORATOR")


def is_issue(value: object) -> bool:
    return bool(_number(value)) and "title" in json_fields.mapping(value)


def is_surely_an_issue(value: object) -> bool:
    """Whether it has the fields of a GitHub issue. Chapters and episodes also have a number and a
    title.
    """
    fields = json_fields.mapping(value).keys()
    is_github = (
        bool(fields & _GITHUB_FIELDS) or fields <= _COMMON_FIELDS or "/issues/" in _url(value)
    )
    return is_issue(value) and is_github


def is_pull_request(issue: object) -> bool:
    marks = ("pull_request", "head", "headRefName", "mergedAt", "isDraft")
    return "/pull/" in _url(issue) or any(
        json_fields.get(issue, mark) is not None for mark in marks
    )


def comments_of(issue: object) -> list[Comment]:
    return [comment_of(comment) for comment in json_fields.items(issue, "comments")]


def ticket_of(issue: object, repo: str | None) -> Ticket:
    """Read an issue. `repo`, such as `github.com/acme/shop`, is used if the issue gives no URL."""
    if not (number := _number(issue)):
        raise InputError("issue.number: a GitHub issue needs its number")
    page = _ISSUE_PAGE.match(_url(issue))
    state = json_fields.text(issue, "state").lower()
    labels = [
        json_fields.text(label, "name") or json_fields.text(label)
        for label in json_fields.items(issue, "labels")
    ]
    reason = json_fields.text(issue, "state_reason") or json_fields.text(issue, "stateReason")
    return Ticket(
        tracker="github",
        ref=f"#{number}",
        repo=f"{page[1]}/{page[2]}".lower() if page else repo,
        title=json_fields.text(issue, "title"),
        body=discussions.description(json_fields.text(issue, "body")),
        type=json_fields.text(issue, "type", "name")
        or json_fields.text(issue, "issueType", "name"),
        labels=list(filter(None, labels)),
        state=state,
        dropped=state != "open"
        and states.is_given_up(reason, *(labels if state == "closed" else ())),
        author=_person(issue),
        url=page[0] if page else "",
        created=_time(issue, "created"),
        updated=_time(issue, "updated"),
        bad_dates=tickets.bad_dates(issue, *_TIMES),
        unknown_states=states.unknown_states(state, reason),
        bot=is_by_bot(issue),
        untrusted=is_by_outsider(issue),
    )


def comment_of(comment: object) -> Comment:
    page = _COMMENT_PAGE.search(_url(comment))
    return Comment(
        body=discussions.reply(json_fields.text(comment, "body")),
        id=page[1] if page else json_fields.text(comment, "id"),
        author=_person(comment),
        url=_url(comment),
        created=_time(comment, "created"),
        updated=_time(comment, "updated"),
        bad_dates=tickets.bad_dates(comment, *_TIMES),
        bot=is_by_bot(comment),
        untrusted=is_by_outsider(comment),
    )


def is_by_bot(item: object) -> bool:
    marked = json_fields.text(item, "user", "type") == "Bot"
    return marked or discussions.is_bot_name(_person(item))


def is_by_outsider(item: object) -> bool:
    """Whether GitHub says that the author is not one of the repository's team."""
    fields = ("author_association", "authorAssociation")
    return any(json_fields.text(item, field) not in ("", *_TEAM) for field in fields)


def _number(issue: object) -> str:
    number = json_fields.text(issue, "number").removesuffix(".0")
    return number if number.isdecimal() else ""


def _url(item: object) -> str:
    return json_fields.text(item, "html_url") or json_fields.text(item, "url")


def _person(item: object) -> str:
    return json_fields.text(item, "user", "login") or json_fields.text(item, "author", "login")


def _time(item: object, event: str) -> datetime | None:
    return json_fields.time(item, f"{event}_at") or json_fields.time(item, f"{event}At")
