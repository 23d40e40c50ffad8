"""GitHub's JSON for an issue and a comment: from its REST API, its webhooks, or `gh`."""

import re
from datetime import datetime

from fourfold.errors import InputError
from fourfold_services.sources import loose
from fourfold_services.sources.requirements import states, tickets
from fourfold_services.sources.requirements.tickets import Comment, Ticket

_SIGNS = {"labels", "assignees", "milestone", "stateReason", "createdAt", "updatedAt", "node_id"}
_PLAIN = {"number", "title", "body", "state", "url", "html_url", "id", "author", "user", "comments"}
_PLAIN |= {"closed", "closedAt", "created_at", "updated_at", "state_reason", "pull_request"}
_TIMES = ("created_at", "createdAt", "updated_at", "updatedAt")
_ISSUE_PAGE = re.compile(r"https?://([^/:@]+)(?::\d+)?/([^/]+/[^/]+)/issues/\d+")
#: The REST API and `gh` give a comment different ids, but the same address.
_COMMENT_PAGE = re.compile(r"#issuecomment-(\d+)")
#: Issue templates leave their instructions in comments.
_HIDDEN = re.compile(r"<!--(?:(?!<!--).)*?-->", re.S)


def is_issue(value: object) -> bool:
    return bool(_number(value)) and "title" in loose.table(value)


def is_surely_an_issue(value: object) -> bool:
    """Chapters and episodes have a number and a title too, but other fields beside them."""
    fields = loose.table(value).keys()
    is_github = bool(fields & _SIGNS) or fields <= _PLAIN or "/issues/" in _page(value)
    return is_issue(value) and is_github


def is_pull_request(issue: object) -> bool:
    marks = ("pull_request", "head", "headRefName", "mergedAt", "isDraft")
    return "/pull/" in _page(issue) or any(loose.at(issue, mark) is not None for mark in marks)


def comments_of(issue: object) -> list[Comment]:
    return [comment_of(comment) for comment in loose.items(issue, "comments")]


def ticket_of(issue: object, repo: str | None) -> Ticket:
    """`repo`, such as `github.com/acme/shop`, is for an issue that gives no address."""
    if not (number := _number(issue)):
        raise InputError("issue.number: a GitHub issue needs its number")
    page = _ISSUE_PAGE.match(_page(issue))
    state = loose.text(issue, "state").lower()
    labels = [
        loose.text(label, "name") or loose.text(label) for label in loose.items(issue, "labels")
    ]
    reason = loose.text(issue, "state_reason") or loose.text(issue, "stateReason")
    return Ticket(
        tracker="github",
        ref=f"#{number}",
        repo=f"{page[1]}/{page[2]}".lower() if page else repo,
        title=loose.text(issue, "title"),
        body=_HIDDEN.sub("", loose.text(issue, "body")),
        type=loose.text(issue, "type", "name") or loose.text(issue, "issueType", "name"),
        labels=list(filter(None, labels)),
        state=state,
        dropped=state != "open"
        and states.is_given_up(reason, *(labels if state == "closed" else ())),
        author=_person(issue),
        url=page[0] if page else "",
        created=_time(issue, "created"),
        updated=_time(issue, "updated"),
        bad_dates=tickets.bad_dates(issue, *_TIMES),
        unknown_states=states.unknown(state, reason),
    )


def comment_of(comment: object) -> Comment:
    page = _COMMENT_PAGE.search(_page(comment))
    return Comment(
        body=_HIDDEN.sub("", loose.text(comment, "body")),
        id=page[1] if page else loose.text(comment, "id"),
        author=_person(comment),
        url=_page(comment),
        created=_time(comment, "created"),
        updated=_time(comment, "updated"),
        bad_dates=tickets.bad_dates(comment, *_TIMES),
    )


def _number(issue: object) -> str:
    number = loose.text(issue, "number").removesuffix(".0")
    return number if number.isdecimal() else ""


def _page(item: object) -> str:
    return loose.text(item, "html_url") or loose.text(item, "url")


def _person(item: object) -> str:
    return loose.text(item, "user", "login") or loose.text(item, "author", "login")


def _time(item: object, event: str) -> datetime | None:
    return loose.time(item, f"{event}_at") or loose.time(item, f"{event}At")
