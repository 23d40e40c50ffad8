"""Reads Jira's webhook events."""

from collections.abc import Sequence
from dataclasses import replace

from fourfold import Draft
from fourfold.model.visibility import wording_hash
from fourfold_services.sources import json_fields
from fourfold_services.sources.events import signatures
from fourfold_services.sources.events.provider import (
    Body,
    Event,
    EventProvider,
    Handler,
    Skip,
    pick_fields,
)
from fourfold_services.sources.events.trackers import comment_note, skip_restricted, ticket_notes
from fourfold_services.sources.requirements import jira
from fourfold_services.sources.requirements.tickets import Comment

#: The field of a stored event that holds a hash of a restricted comment's text, in place of the
#: text.
_WORDING = "fourfold_wording"


def _issue(event: Event) -> Sequence[Draft]:
    issue = json_fields.mapping(event.body, "issue")
    # An event has all of its issue's fields, so a missing security level means that there is none.
    ticket = jira.ticket_of(issue)
    ticket = replace(ticket, restricted=bool(ticket.restricted))
    if ticket.restricted:
        # It may have become restricted by a move to another project, which changed its key. The
        # notes under its former keys are withdrawn too.
        former = (json_fields.text(move, "fromString").upper() for move in _key_changes(event.body))
        raise skip_restricted(event, ticket, *(replace(ticket, ref=ref) for ref in former if ref))
    # Jira Server sends a new comment as an update of its issue.
    comments = [
        *json_fields.items(issue, "fields", "comment", "comments"),
        *json_fields.items(event.body, "comment"),
    ]
    deleted = event.name == "jira:issue_deleted"
    return ticket_notes(event, ticket, [*map(_comment_of, comments)], deleted=deleted)


def _comment(event: Event) -> Sequence[Draft]:
    """Read only the comment: these events give the issue without its description."""
    if "issue" not in event.body:
        raise Skip("the comment does not name its issue; the issue's own event does")
    ticket, deleted = jira.ticket_of(event.body["issue"]), event.name == "comment_deleted"
    return [comment_note(event, ticket, _comment_of(event.body.get("comment")), deleted=deleted)]


def _comment_of(comment: object) -> Comment:
    return replace(jira.comment_of(comment), wording=json_fields.text(comment, _WORDING))


def _key_changes(body: Body) -> list[object]:
    return [
        one
        for one in json_fields.items(body, "changelog", "items")
        if json_fields.get(one, "field") == "Key"
    ]


def _without_restricted_text(body: Body) -> Body:
    issue, fields = json_fields.mapping(body, "issue"), json_fields.mapping(body, "issue", "fields")
    if fields.get("security"):
        return pick_fields(body, "webhookEvent") | {
            "issue": pick_fields(issue, "key")
            | {"fields": pick_fields(fields, "updated") | {"security": True}},
            "comment": pick_fields(body.get("comment"), "id", "created", "updated"),
            "changelog": {
                "items": [pick_fields(move, "field", "fromString") for move in _key_changes(body)]
            },
        }
    if comments := json_fields.items(fields, "comment", "comments"):
        fields["comment"] = {"comments": [*map(_without_restricted_words, comments)]}
        body = body | {"issue": pick_fields(issue, "key", "self") | {"fields": fields}}
    if "comment" in body:
        body = body | {"comment": _without_restricted_words(body["comment"])}
    return body


def _without_restricted_words(comment: object) -> object:
    if not jira.is_restricted(comment):
        return comment
    wording = wording_hash(jira.comment_of(comment).body)
    return pick_fields(comment, "id", "created", "updated") | {
        "visibility": True,
        _WORDING: wording,
    }


PROVIDER = EventProvider(
    name="jira",
    event_of=lambda headers, body: json_fields.text(body, "webhookEvent"),
    key_of=lambda headers, body: headers.get("x-atlassian-webhook-identifier", ""),
    verify=signatures.jira,
    unwrap=_without_restricted_text,
    handlers={
        name.format(action): Handler(read, "requirements")
        for name, read in (("jira:issue_{}", _issue), ("comment_{}", _comment))
        for action in ("created", "updated", "deleted")
    },
)
