"""Reads GitHub's events about issues and pull requests, and what is said on them."""

from collections.abc import Sequence
from dataclasses import replace

from fourfold import Draft
from fourfold_services.sources import json_fields
from fourfold_services.sources.clipping import first_characters
from fourfold_services.sources.events import pull_requests
from fourfold_services.sources.events.forges import ForgeRepository
from fourfold_services.sources.events.provider import Event, Skip, required_text, required_time
from fourfold_services.sources.events.pull_requests import Proposal, PullRequest, ReviewComment
from fourfold_services.sources.events.trackers import comment_note, ticket_notes
from fourfold_services.sources.requirements import github as issues
from fourfold_services.sources.requirements.tickets import Ticket

_VERDICTS = {"approved": "approved", "changes_requested": "changes requested"}
#: A comment's hunk ends at the line that it is about. GitHub's page shows this many lines of it.
_HUNK_LINES = 4
_MAX_HUNK = 600


def repository_of(event: Event) -> ForgeRepository:
    return ForgeRepository.of(event.body, "repository", "html_url", "clone_url")


def action_of(event: Event) -> str:
    return json_fields.text(event.body, "action")


def pull_request(event: Event) -> Sequence[Draft]:
    fields, request = json_fields.mapping(event.body, "pull_request"), _request(event)
    merged_at = json_fields.time(fields, "merged_at")
    merged = fields.get("merged") is True or merged_at is not None
    closed = json_fields.text(fields, "state") == "closed" or action_of(event) == "closed"
    # Until it is merged, this field names a trial merge that is on no branch.
    merge = json_fields.text(fields, "merge_commit_sha") if merged else ""
    proposal = Proposal(
        body=json_fields.text(fields, "body"),
        state="merged" if merged else "closed" if closed else "open",
        base=required_text(fields, "base", "ref"),
        author=json_fields.text(fields, "user", "login"),
        url=json_fields.text(fields, "html_url"),
        created=json_fields.time(fields, "created_at"),
        updated=json_fields.time(fields, "updated_at") or merged_at or event.received,
        labels=[json_fields.text(label, "name") for label in json_fields.items(fields, "labels")],
        commits=[merge, *json_fields.texts(fields, pull_requests.COMMITS)],
        paths=json_fields.texts(fields, pull_requests.PATHS),
        bot=issues.is_by_bot(fields),
        untrusted=_is_untrusted(event, fields),
    )
    drafts = [request.draft(proposal)]
    if merged and action_of(event) == "closed":
        at = required_time(fields, "merged_at")
        drafts += request.merge_drafts(proposal, [merge], at, proposal.author)
    return drafts


def review(event: Event) -> Sequence[Draft]:
    fields, action = json_fields.mapping(event.body, "review"), action_of(event)
    remark = ReviewComment(
        id=f"review {required_text(fields, 'id')}",
        text=json_fields.text(fields, "body"),
        author=json_fields.text(fields, "user", "login"),
        created=required_time(fields, "submitted_at"),
        # A review has no time of its own for an edit or a dismissal.
        updated=None if action == "submitted" else event.received,
        verdict=_VERDICTS.get(json_fields.text(fields, "state").lower(), ""),
        url=json_fields.text(fields, "html_url"),
        withdrawn=action == "dismissed",
        bot=issues.is_by_bot(fields),
        untrusted=_is_untrusted(event, fields),
    )
    return [_request(event).review_draft(remark)]


def review_comment(event: Event, key: str = "pull_request") -> Sequence[Draft]:
    comment, deleted = json_fields.mapping(event.body, "comment"), action_of(event) == "deleted"
    if issues.is_by_bot(comment) and key == "issue":
        raise Skip("a bot's comment on a pull request is not a review")
    line = comment.get("original_line")
    remark = ReviewComment(
        id=f"{key} comment {required_text(comment, 'id')}",
        text=json_fields.text(comment, "body"),
        author=json_fields.text(comment, "user", "login"),
        created=required_time(comment, "created_at"),
        updated=event.received if deleted else json_fields.time(comment, "updated_at"),
        path=json_fields.text(comment, "path"),
        line=line if isinstance(line, int) else None,
        code="" if comment.get("in_reply_to_id") else _commented_lines(comment),
        url=json_fields.text(comment, "html_url"),
        withdrawn=deleted,
        bot=issues.is_by_bot(comment),
        untrusted=_is_untrusted(event, comment),
    )
    return [_request(event, key).review_draft(remark)]


def issue(event: Event) -> Sequence[Draft]:
    deleted = action_of(event) in ("deleted", "transferred")
    return ticket_notes(event, _ticket(event), deleted=deleted)


def issue_comment(event: Event) -> Sequence[Draft]:
    if issues.is_pull_request(event.body.get("issue")):
        return review_comment(event, "issue")
    ticket, fields = _ticket(event), event.body.get("comment")
    comment = replace(issues.comment_of(fields), untrusted=_is_untrusted(event, fields))
    comment_draft = comment_note(event, ticket, comment, deleted=action_of(event) == "deleted")
    # The ticket is recorded too, because it may be older than the webhook.
    return [*ticket_notes(event, ticket), comment_draft]


def _ticket(event: Event) -> Ticket:
    fields = event.body.get("issue")
    ticket = issues.ticket_of(fields, repository_of(event).name)
    return replace(ticket, untrusted=_is_untrusted(event, fields))


def _request(event: Event, key: str = "pull_request") -> PullRequest:
    number = required_text(event.body, key, "number")
    return PullRequest(repository_of(event), number, json_fields.text(event.body, key, "title"))


def _is_untrusted(event: Event, item: object) -> bool:
    """Whoever can write in a private repository was let in, whatever GitHub calls them."""
    is_private = json_fields.get(event.body, "repository", "private") is True
    return not is_private and issues.is_by_outsider(item)


def _commented_lines(comment: object) -> str:
    other_side = "+" if json_fields.text(comment, "side") == "LEFT" else "-"
    hunk = json_fields.text(comment, "diff_hunk").splitlines()
    lines = [line[1:] for line in hunk if not line.startswith(("@@", "\\", other_side))]
    shown = [line for line in lines[-_HUNK_LINES:] if "```" not in line]
    return first_characters("\n".join(shown).strip("\n"), _MAX_HUNK)
