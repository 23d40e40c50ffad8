"""Makes drafts from events about tickets and comments. Every tracker's provider shares this."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from fourfold import Draft
from fourfold.model.vocabulary import Status
from fourfold_services.sources.events.provider import Event, Skip
from fourfold_services.sources.requirements import restricted, tickets
from fourfold_services.sources.requirements.tickets import NOT_REQUIREMENTS, Comment, Ticket

_TICK = timedelta(microseconds=1)


def ticket_notes(
    event: Event, ticket: Ticket, comments: Sequence[Comment] = (), *, deleted: bool = False
) -> list[Draft]:
    """Return the drafts of a ticket and its comments. Raises Skip if it is restricted or of a
    skipped type.
    """
    if ticket.restricted:
        raise skip_restricted(event, ticket)
    drafts = tickets.drafts_of(ticket, comments, event.settings.issue_types)
    if tickets.kind_of(ticket, event.settings.issue_types) != "skip":
        _add_doubts(event, ticket, *comments)
        own = [_as_deleted(event, drafts[0], "dropped")] if deleted else drafts
        return [*own, *_former_notes(event, ticket, drafts[0].kind)]
    raise Skip(NOT_REQUIREMENTS, *_former_notes(event, ticket, "skip"), *drafts)


def _former_notes(event: Event, ticket: Ticket, kind: str | None) -> list[Draft]:
    """Retire the note that a ticket had until its type or its labels changed."""
    at = ticket.updated or event.received
    # A ticket is often opened and labelled within one second, and the label must win.
    times = {"requirement": at, "feedback": at - _TICK if kind == "requirement" else at}
    gone = Draft(domain="requirements", content=ticket.ref, ref=ticket.ref, repo=ticket.repo)
    return [
        gone.model_copy(update={"kind": former, "status": "retired", "changed": when})
        for former, when in times.items()
        if former != kind
    ]


def skip_restricted(event: Event, *restricted_tickets: Ticket) -> Skip:
    """Return a Skip that withdraws whatever earlier events said about these tickets."""
    dated = (replace(one, updated=one.updated or event.received) for one in restricted_tickets)
    return Skip(restricted.REASON, *(d for one in dated for d in tickets.drafts_of(one, (), {})))


def comment_note(event: Event, ticket: Ticket, comment: Comment, *, deleted: bool = False) -> Draft:
    """Return the draft of a comment. Raises Skip if it is empty or restricted, or its ticket is
    skipped.
    """
    if ticket.restricted:
        # The comment may be later than the time that its event gives for the ticket.
        times = filter(None, [ticket.updated, comment.updated, comment.created])
        raise skip_restricted(event, replace(ticket, updated=max(times, default=None)))
    if comment.restricted:
        dated = replace(comment, updated=comment.updated or comment.created or event.received)
        raise Skip(restricted.REASON, *filter(None, [tickets.comment_draft(ticket, dated, {})]))
    if not comment.body.strip():
        raise Skip("the comment is empty")
    if not (draft := tickets.comment_draft(ticket, comment, event.settings.issue_types)):
        raise Skip(f"comments on {NOT_REQUIREMENTS}")
    _add_doubts(event, comment)
    return _as_deleted(event, draft, "retired") if deleted else draft


def _add_doubts(event: Event, *read: Ticket | Comment) -> None:
    if any(one.bad_dates for one in read):
        event.doubts.append("a date that cannot be read; the rest was recorded")
    event.doubts += [
        f"the unknown status {state!r:.40}; the ticket was recorded as in force"
        for one in read
        if isinstance(one, Ticket)
        for state in one.unknown_states
    ]


def _as_deleted(event: Event, draft: Draft, status: Status) -> Draft:
    """Mark a draft as deleted. It is dated when the event arrived, since no edit can follow a
    deletion.
    """
    changed = max(event.received, draft.changed or event.received)
    return draft.model_copy(update={"status": status, "changed": changed})
