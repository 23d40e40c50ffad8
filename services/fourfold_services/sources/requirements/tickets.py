"""Makes the drafts of a ticket and its comments, the same whether they came from a file or a
webhook.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import JsonValue

from fourfold.model.drafts import MAX_LINE, Citation, Draft
from fourfold.model.visibility import UNTRUSTED, VisibilityReport, wording_hash
from fourfold.model.vocabulary import DomainName
from fourfold_services.config.sources import IssueKind, IssueTypes
from fourfold_services.sources import json_fields
from fourfold_services.sources.clipping import clip, first_characters
from fourfold_services.sources.requirements import discussions, states
from fourfold_services.sources.requirements.criteria import criteria_in
from fourfold_services.sources.requirements.restricted import with_visibility
from fourfold_services.sources.requirements.states import fold_name

#: A subtask is work on what is already required. Any type that is not here is a requirement.
DEFAULT_TYPES: IssueTypes = {
    "subtask": "skip",
    "incident": "incident",
    "outage": "incident",
    **dict.fromkeys(("bug", "defect", "regression", "question", "support"), "feedback"),
    **dict.fromkeys(("feature", "featurerequest", "enhancement", "story"), "requirement"),
}
#: Most issues on a forge have no type and no label. These words mark a question or a bug report.
_REPORT_TITLE = re.compile(
    r"\?\s*$|^\W*(?:bug|question|help|how (?:to|do|can))\b|(?:error|exception):"
    r"|\b(?:fail(?:s|ed|ing|ures?)|crash(?:es|ed)?|segfaults?|broken|regression|cannot|can't"
    r"|unable to|not work(?:ing)?|doesn't|does not|undefined (?:reference|symbol)"
    r"|errors? (?:when|while|on|in|with))\b",
    re.IGNORECASE,
)
_REPORT_BODY = re.compile(
    r"^\W{0,8}(?:(?:steps |how )?to reproduce|actual (?:behaviou?r|result)|describe the bug"
    r"|traceback \()",
    re.IGNORECASE | re.MULTILINE,
)
_WISH_TITLE = re.compile(r"\W*(?:add|allow|support|feat(?:ure)?|proposal|rfc|make|provide)\b", re.I)
_FORGES = ("github", "gitlab")
NOT_REQUIREMENTS = "tickets of a type that is not a requirement (see issue_types)"

_DOMAINS: dict[str, DomainName] = {"decision": "architecture", "incident": "infrastructure"}
#: The most tags that a draft accepts.
_MAX_LABELS = 100
_MAX_TITLE = 300


@dataclass(frozen=True)
class Ticket:
    tracker: str
    """Such as `jira` or `github`; empty for a row of a list that is kept in a file."""
    ref: str
    """`SHOP-7`, or `#7` along with `repo`."""
    title: str
    body: str = ""
    repo: str | None = None
    type: str = ""
    is_subtask: bool = False
    labels: Sequence[str] = ()
    state: str = ""
    dropped: bool = False
    priority: str = ""
    parent: str = ""
    author: str = ""
    url: str = ""
    created: datetime | None = None
    updated: datetime | None = None
    zoned: bool = True
    """Whether its source gives times with their zone."""
    restricted: bool | None = None
    """Whether its tracker hides it from some users. None if its source does not say."""
    bad_dates: Sequence[str] = ()
    unknown_states: Sequence[str] = ()
    bot: bool = False
    untrusted: bool = False
    """Whether its author may be anybody at all, as in a public tracker."""

    @property
    def thread(self) -> str:
        return f"{self.repo or ''}{self.ref}" if self.ref.startswith("#") else self.ref


@dataclass(frozen=True)
class Comment:
    body: str
    id: str = ""
    """Without an id, the comment is identified by its text."""
    author: str = ""
    url: str = ""
    created: datetime | None = None
    updated: datetime | None = None
    restricted: bool | None = None
    wording: str = ""
    """A hash of the text, if the comment is restricted and its `body` was not kept."""
    bad_dates: Sequence[str] = ()
    bot: bool = False
    untrusted: bool = False


def kind_of(ticket: Ticket, types: IssueTypes) -> IssueKind:
    """Return the kind of note that a ticket becomes, or "skip".

    The settings come before the defaults, and in each the ticket's type comes before its labels.
    """
    # An incident is often labelled as a bug as well.
    labels = sorted(ticket.labels, key=lambda label: ("incident" not in label.lower(), label))
    names = [ticket.type, "subtask" if ticket.is_subtask else "", *labels]
    # Labels are often filed under a heading, as in `kind/bug` and `type: bug`.
    spellings = [fold_name(s) for name in names for s in (name, re.split("[:/]", name)[-1])]
    for table in ({fold_name(name): kind for name, kind in types.items()}, DEFAULT_TYPES):
        if kind := next((table[s] for s in spellings if s and s in table), None):
            return kind
    if ticket.tracker not in _FORGES or ticket.type or _WISH_TITLE.match(ticket.title):
        return "requirement"
    is_report = _REPORT_TITLE.search(ticket.title) or _REPORT_BODY.search(ticket.body)
    return "feedback" if is_report else "requirement"


def comment_title(author: str, ref: str, subject: str, verb: str = "on") -> str:
    """Return a title that says who speaks and about what: a comment seldom names its subject."""
    return clip(f"{author or 'Somebody'} {verb} {ref}" + (subject and f": {subject}"), _MAX_TITLE)


def ticket_draft(ticket: Ticket, types: IssueTypes) -> Draft | None:
    """Return the ticket's draft: None if its type is skipped, and a placeholder if it is
    restricted.

    The caller sets the draft's `source`.
    """
    kind = kind_of(ticket, types)
    if kind == "skip" and not ticket.restricted:
        return None
    # Whatever its type is now, it may have been stored under another.
    draft = _base_draft(ticket, "requirement" if kind == "skip" else kind)
    if ticket.restricted is None:
        return draft
    report = VisibilityReport(
        about="ticket" if ticket.tracker else "note",
        restricted=ticket.restricted,
        at=ticket.updated if ticket.tracker else None,
        zoned=ticket.zoned,
    )
    return with_visibility(draft, [report])


def _base_draft(ticket: Ticket, kind: str) -> Draft:
    title = first_characters(" ".join(ticket.title.split()), MAX_LINE) or ticket.ref
    body = _normalise_whitespace(ticket.body)
    attributes: dict[str, JsonValue] = {
        "tracker": ticket.tracker,
        "type": ticket.type,
        "state": ticket.state.lower(),
        "priority": ticket.priority,
        "acceptance_criteria": list(criteria_in(body)),
        UNTRUSTED: ticket.untrusted,
    }
    parent = Citation(target=ticket.parent, type="relates_to", quote=f"Parent: {ticket.parent}")
    return Draft(
        domain=_DOMAINS.get(kind, "requirements"),
        kind=kind,
        ref=ticket.ref,
        repo=ticket.repo,
        title=title,
        content=body or title,
        status="dropped" if ticket.dropped else "active",
        at=ticket.created,
        changed=ticket.updated,
        attributes={name: value for name, value in attributes.items() if value},
        tags=tuple(sorted({*ticket.labels, *(["bot"] if ticket.bot else [])})[:_MAX_LABELS]),
        citations=(parent,) if ticket.parent else (),
        author=ticket.author,
        url=ticket.url or None,
    )


def comment_draft(ticket: Ticket, comment: Comment, types: IssueTypes) -> Draft | None:
    """Return the comment's draft, or None if it is empty or its ticket is skipped or restricted."""
    body = _normalise_whitespace(comment.body)
    if not comment.restricted and (not body or kind_of(ticket, types) == "skip"):
        return None
    if ticket.restricted:
        return None
    draft = Draft(
        domain="requirements",
        kind="feedback",
        part=comment.id,
        repo=ticket.repo,
        title=comment_title(comment.author, ticket.ref, ticket.title) if comment.id else None,
        content=body or "Restricted",
        tags=discussions.muting_tags(body, bot=comment.bot),
        at=comment.created,
        changed=comment.updated or comment.created,
        attributes={"tracker": ticket.tracker, "thread": ticket.thread}
        | ({UNTRUSTED: True} if comment.untrusted else {}),
        citations=(Citation(target=ticket.ref, quote=f"Comment on {ticket.ref}"),),
        author=comment.author,
        url=comment.url or _comment_url(ticket, comment),
    )
    report = VisibilityReport(
        about="note", restricted=bool(comment.restricted), at=draft.changed, zoned=ticket.zoned
    )
    if comment.restricted:
        words = report.but(about="wording", wording=comment.wording or wording_hash(body))
        return with_visibility(draft, [report, words] if comment.id else [words])
    # Only a comment that was changed can have had a restriction lifted.
    lifted = comment.restricted is False and comment.id and comment.updated != comment.created
    return with_visibility(draft, [report] if lifted else [])


def _comment_url(ticket: Ticket, comment: Comment) -> str | None:
    has_page = ticket.tracker == "jira" and ticket.url and comment.id.isdecimal()
    return f"{ticket.url}?focusedCommentId={comment.id}" if has_page else None


def drafts_of(ticket: Ticket, comments: Sequence[Comment], types: IssueTypes) -> list[Draft]:
    """Return the drafts of a ticket and of its comments."""
    drafts = [ticket_draft(ticket, types), *(comment_draft(ticket, c, types) for c in comments)]
    return [draft for draft in drafts if draft]


def bad_dates(value: object, *names: str) -> tuple[str, ...]:
    """Return the values of those of these fields that are set but are not a time."""
    given = {name: json_fields.get(value, name) for name in names}
    return tuple(str(v) for n, v in given.items() if v and json_fields.time(value, n) is None)


def doubts(read: Sequence[Ticket | Comment], dates: Sequence[str] = ()) -> list[str]:
    """Return warnings about unknown statuses and invalid dates. `dates` are further
    invalid ones.
    """
    shared = [one for one in read if not one.restricted]
    unknown = (s for one in shared if isinstance(one, Ticket) for s in one.unknown_states)
    found = states.doubts(unknown)
    if bad := [*dates, *(date for one in shared for date in one.bad_dates)]:
        more = f" and {len(bad) - 1:,} more" if bad[1:] else ""
        found.append(f"left out the date {bad[0]!r:.40}{more}: write YYYY-MM-DD")
    return found


def _normalise_whitespace(text: str) -> str:
    """Normalise line ends and blank space, in which exports differ without any edit."""
    return re.sub(r"\n{3,}", "\n\n", "\n".join(map(str.rstrip, text.splitlines()))).strip()
