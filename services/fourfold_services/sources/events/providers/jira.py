"""Jira's events."""

from collections.abc import Sequence
from dataclasses import replace

from fourfold import Draft
from fourfold.model.visibility import wording_of
from fourfold_services.sources import loose
from fourfold_services.sources.events import signatures
from fourfold_services.sources.events.provider import (
    Body,
    Event,
    EventProvider,
    Handler,
    Skip,
    only,
)
from fourfold_services.sources.events.trackers import comment_note, restriction, ticket_notes
from fourfold_services.sources.requirements import jira
from fourfold_services.sources.requirements.tickets import Comment

#: Added to a stored event, in place of a restricted comment's words.
_WORDING = "fourfold_wording"


def _issue(event: Event) -> Sequence[Draft]:
    issue = loose.table(event.body, "issue")
    # An event has all of its issue's fields, so one that has no level may leave the field out.
    ticket = jira.ticket_of(issue)
    ticket = replace(ticket, restricted=bool(ticket.restricted))
    if ticket.restricted:
        # It may have got its level by a move to another project, and so under another key.
        former = (loose.text(move, "fromString").upper() for move in _moves(event.body))
        raise restriction(event, ticket, *(replace(ticket, ref=ref) for ref in former if ref))
    # Jira Server sends a new comment as an update of its issue.
    comments = [
        *loose.items(issue, "fields", "comment", "comments"),
        *loose.items(event.body, "comment"),
    ]
    deleted = event.name == "jira:issue_deleted"
    return ticket_notes(event, ticket, [*map(_comment_of, comments)], deleted=deleted)


def _comment(event: Event) -> Sequence[Draft]:
    """The issue comes without its description here, so only the comment is read."""
    if "issue" not in event.body:
        raise Skip("the comment does not name its issue; the issue's own event does")
    ticket, deleted = jira.ticket_of(event.body["issue"]), event.name == "comment_deleted"
    return [comment_note(event, ticket, _comment_of(event.body.get("comment")), deleted=deleted)]


def _comment_of(comment: object) -> Comment:
    return replace(jira.comment_of(comment), wording=loose.text(comment, _WORDING))


def _moves(body: Body) -> list[object]:
    return [
        one for one in loose.items(body, "changelog", "items") if loose.at(one, "field") == "Key"
    ]


def _without_restricted_text(body: Body) -> Body:
    issue, fields = loose.table(body, "issue"), loose.table(body, "issue", "fields")
    if fields.get("security"):
        return only(body, "webhookEvent") | {
            "issue": only(issue, "key") | {"fields": only(fields, "updated") | {"security": True}},
            "comment": only(body.get("comment"), "id", "created", "updated"),
            "changelog": {"items": [only(move, "field", "fromString") for move in _moves(body)]},
        }
    if comments := loose.items(fields, "comment", "comments"):
        fields["comment"] = {"comments": [*map(_without_restricted_words, comments)]}
        body = body | {"issue": only(issue, "key", "self") | {"fields": fields}}
    if "comment" in body:
        body = body | {"comment": _without_restricted_words(body["comment"])}
    return body


def _without_restricted_words(comment: object) -> object:
    if not jira.is_restricted(comment):
        return comment
    wording = wording_of(jira.comment_of(comment).body)
    return only(comment, "id", "created", "updated") | {"visibility": True, _WORDING: wording}


PROVIDER = EventProvider(
    name="jira",
    event_of=lambda headers, body: loose.text(body, "webhookEvent"),
    key_of=lambda headers, body: headers.get("x-atlassian-webhook-identifier", ""),
    verify=signatures.jira,
    unwrap=_without_restricted_text,
    handlers={
        name.format(action): Handler(read, "requirements")
        for name, read in (("jira:issue_{}", _issue), ("comment_{}", _comment))
        for action in ("created", "updated", "deleted")
    },
)
