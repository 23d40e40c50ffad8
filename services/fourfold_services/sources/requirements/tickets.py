"""A tracker's ticket as a note: the same one, whether a file or a webhook brought it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import JsonValue

from fourfold.model.drafts import MAX_LINE, Citation, Draft
from fourfold.model.vocabulary import DomainName
from fourfold_services.sources.requirements.criteria import criteria_in
from fourfold_services.sources.settings import IssueKind, IssueTypes

#: Work on what is already required. Any other type is a requirement.
DEFAULT_TYPES: IssueTypes = {"bug": "skip", "defect": "skip", "subtask": "skip"}
NOT_REQUIREMENTS = "tickets of a type that is no requirement (see issue_types)"

_DOMAINS: dict[str, DomainName] = {"decision": "architecture", "incident": "infrastructure"}
_GIVEN_UP = re.compile(
    r"(?:wont|willnot)(?:do|fix|implement|have)|notplanned|declined|rejected|cancell?ed|abandoned"
    r"|obsolete|withdrawn|dropped|removed|descoped|outofscope|duplicate|invalid"
)
#: As many as a draft takes.
_MOST_LABELS = 100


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

    @property
    def thread(self) -> str:
        return f"{self.repo or ''}{self.ref}" if self.ref.startswith("#") else self.ref


@dataclass(frozen=True)
class Comment:
    body: str
    id: str = ""
    """Without one, the comment is known by its words."""
    author: str = ""
    url: str = ""
    created: datetime | None = None
    updated: datetime | None = None


def kind_of(ticket: Ticket, types: IssueTypes) -> IssueKind:
    """The settings come before the defaults, and in each the type comes before the labels."""
    names = [ticket.type, "subtask" if ticket.is_subtask else "", *sorted(ticket.labels)]
    # Labels are often filed under a heading, as in `kind/bug` and `type: bug`.
    spellings = [_folded(s) for name in names for s in (name, re.split("[:/]", name)[-1])]
    for table in ({_folded(name): kind for name, kind in types.items()}, DEFAULT_TYPES):
        if kind := next((table[s] for s in spellings if s and s in table), None):
            return kind
    return "requirement"


def is_given_up(*states: str) -> bool:
    """Whether a status or a resolution says that the thing will not be done."""
    return any(_GIVEN_UP.fullmatch(_folded(state)) for state in states)


def ticket_draft(ticket: Ticket, types: IssueTypes) -> Draft | None:
    """None where its type is skipped. The caller sets `source`."""
    if (kind := kind_of(ticket, types)) == "skip":
        return None
    title, body = " ".join(ticket.title.split())[:MAX_LINE] or ticket.ref, _tidy(ticket.body)
    attributes: dict[str, JsonValue] = {
        "tracker": ticket.tracker,
        "type": ticket.type,
        "state": ticket.state.lower(),
        "priority": ticket.priority,
        "acceptance_criteria": list(criteria_in(body)),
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
        tags=tuple(sorted(set(ticket.labels))[:_MOST_LABELS]),
        citations=(parent,) if ticket.parent else (),
        author=ticket.author,
        url=ticket.url or None,
    )


def comment_draft(ticket: Ticket, comment: Comment, types: IssueTypes) -> Draft | None:
    """None where the comment is empty, or its ticket is skipped."""
    if not (body := _tidy(comment.body)) or kind_of(ticket, types) == "skip":
        return None
    return Draft(
        domain="requirements",
        kind="feedback",
        part=comment.id,
        repo=ticket.repo,
        content=body,
        at=comment.created,
        changed=comment.updated or comment.created,
        attributes={"tracker": ticket.tracker, "thread": ticket.thread},
        citations=(Citation(target=ticket.ref, quote=f"Comment on {ticket.ref}"),),
        author=comment.author,
        url=comment.url or None,
    )


def drafts_of(ticket: Ticket, comments: Sequence[Comment], types: IssueTypes) -> list[Draft]:
    drafts = [ticket_draft(ticket, types), *(comment_draft(ticket, c, types) for c in comments)]
    return [draft for draft in drafts if draft]


def _folded(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _tidy(text: str) -> str:
    """Exports differ in line ends and trailing blanks, which are no edit."""
    return re.sub(r"\n{3,}", "\n\n", "\n".join(map(str.rstrip, text.splitlines()))).strip()
