"""Jira's events."""

from collections.abc import Sequence

from fourfold import Draft
from fourfold_services.sources import loose
from fourfold_services.sources.requirements import jira
from fourfold_services.webhooks import signatures
from fourfold_services.webhooks.provider import Event, Handler, Provider, Skip
from fourfold_services.webhooks.trackers import comment_note, ticket_notes


def _issue(event: Event) -> Sequence[Draft]:
    issue = loose.table(event.body, "issue")
    # Jira Server sends a new comment as an update of its issue.
    comments = [
        *loose.items(issue, "fields", "comment", "comments"),
        *loose.items(event.body, "comment"),
    ]
    said = [jira.comment_of(comment) for comment in comments if _is_open(comment)]
    deleted = event.name == "jira:issue_deleted"
    return ticket_notes(event, jira.ticket_of(issue), said, deleted=deleted)


def _comment(event: Event) -> Sequence[Draft]:
    """The issue comes without its description here, so only the comment is read."""
    comment = event.body.get("comment")
    if "issue" not in event.body:
        raise Skip("the comment does not name its issue; the issue's own event does")
    if not _is_open(comment):
        raise Skip("the comment is restricted, and notes are shared")
    ticket, deleted = jira.ticket_of(event.body["issue"]), event.name == "comment_deleted"
    return [comment_note(event, ticket, jira.comment_of(comment), deleted=deleted)]


def _is_open(comment: object) -> bool:
    return not loose.table(comment, "visibility")


JIRA = Provider(
    name="jira",
    event_of=lambda headers, body: loose.text(body, "webhookEvent"),
    key_of=lambda headers, body: headers.get("x-atlassian-webhook-identifier", ""),
    verify=signatures.jira,
    handlers={
        name.format(action): Handler(read, "requirements")
        for name, read in (("jira:issue_{}", _issue), ("comment_{}", _comment))
        for action in ("created", "updated", "deleted")
    },
)
