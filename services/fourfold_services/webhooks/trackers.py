"""Tickets and their comments as notes: what the trackers' events have in common."""

from collections.abc import Sequence
from dataclasses import replace

from fourfold import Draft
from fourfold.model.vocabulary import Status
from fourfold_services.sources.requirements import tickets
from fourfold_services.sources.requirements.tickets import NOT_REQUIREMENTS, Comment, Ticket
from fourfold_services.webhooks.provider import Event, Skip


def ticket_notes(
    event: Event, ticket: Ticket, comments: Sequence[Comment] = (), *, deleted: bool = False
) -> list[Draft]:
    if drafts := tickets.drafts_of(ticket, comments, event.settings.issue_types):
        return [_gone(event, drafts[0], "dropped")] if deleted else drafts
    # It may have been a requirement until it was given this type.
    was = tickets.drafts_of(replace(ticket, type="", labels=(), is_subtask=False), (), {})[0]
    retired = {"status": "retired", "changed": was.changed or event.received}
    raise Skip(NOT_REQUIREMENTS, was.model_copy(update=retired))


def comment_note(event: Event, ticket: Ticket, comment: Comment, *, deleted: bool = False) -> Draft:
    if not comment.body.strip():
        raise Skip("the comment is empty")
    if not (draft := tickets.comment_draft(ticket, comment, event.settings.issue_types)):
        raise Skip(f"comments on {NOT_REQUIREMENTS}")
    return _gone(event, draft, "retired") if deleted else draft


def _gone(event: Event, draft: Draft, status: Status) -> Draft:
    """Nothing can follow a deletion, so it is dated when it was heard of."""
    changed = max(event.received, draft.changed or event.received)
    return draft.model_copy(update={"status": status, "changed": changed})
