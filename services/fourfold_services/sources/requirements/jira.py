"""Jira's JSON for an issue and a comment, as its REST API and its webhooks both send it."""

from fourfold.errors import InputError
from fourfold.model.drafts import Draft
from fourfold_services.sources import loose
from fourfold_services.sources.requirements import tickets
from fourfold_services.sources.requirements.jira_markup import markdown
from fourfold_services.sources.requirements.tickets import Comment, Ticket
from fourfold_services.sources.settings import IssueTypes


def is_issue(value: object) -> bool:
    return bool(loose.text(value, "key") and loose.text(value, "fields", "summary")) or bool(
        loose.text(value, "key") and loose.table(value, "fields", "issuetype")
    )


def issue_drafts(issue: object, types: IssueTypes) -> list[Draft]:
    """The ticket, then the comments that came with it; nothing where its type is skipped."""
    comments = loose.items(issue, "fields", "comment", "comments")
    return tickets.drafts_of(ticket_of(issue), [comment_of(c) for c in comments], types)


def comment_draft(issue: object, comment: object, types: IssueTypes) -> Draft | None:
    return tickets.comment_draft(ticket_of(issue), comment_of(comment), types)


def ticket_of(issue: object) -> Ticket:
    if not (key := loose.text(issue, "key").upper()):
        raise InputError("issue.key: a Jira issue needs its key")
    fields = loose.table(issue, "fields")
    state = loose.text(fields, "status", "name")
    site, is_api, _ = loose.text(issue, "self").partition("/rest/")
    return Ticket(
        tracker="jira",
        ref=key,
        title=loose.text(fields, "summary"),
        body=markdown(fields.get("description")),
        type=loose.text(fields, "issuetype", "name"),
        is_subtask=loose.at(fields, "issuetype", "subtask") is True,
        labels=[label for item in loose.items(fields, "labels") if (label := loose.text(item))],
        state=state,
        dropped=tickets.is_given_up(state, loose.text(fields, "resolution", "name")),
        priority=loose.text(fields, "priority", "name"),
        parent=loose.text(fields, "parent", "key") or loose.text(fields, "epic", "key"),
        author=_person(fields.get("reporter") or fields.get("creator")),
        url=f"{site}/browse/{key}" if is_api else "",
        created=loose.time(fields, "created"),
        updated=loose.time(fields, "updated"),
    )


def comment_of(comment: object) -> Comment:
    return Comment(
        body=markdown(loose.at(comment, "body")),
        id=loose.text(comment, "id"),
        author=_person(loose.at(comment, "author")),
        created=loose.time(comment, "created"),
        updated=loose.time(comment, "updated"),
    )


def _person(user: object) -> str:
    return loose.text(user, "displayName") or loose.text(user, "name")
