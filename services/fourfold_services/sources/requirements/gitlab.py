"""Reads GitLab's JSON for an issue or a work item, from its webhooks or its REST API."""

import re

from fourfold.errors import InputError
from fourfold_services.git.remotes import normalise_remote
from fourfold_services.sources import json_fields
from fourfold_services.sources.requirements import discussions, states, tickets
from fourfold_services.sources.requirements.tickets import Ticket

_ISSUE_URL = re.compile(r"(https?://\S+)/-/(?:issues(?:/incident)?|work_items)/(\d+)")


def parse_issue_url(url: str) -> tuple[str, str] | None:
    """Return the repository and the ref of the issue at this URL, or None if it is not an
    issue's.
    """
    found = _ISSUE_URL.fullmatch(url)
    return (repo, f"#{found[2]}") if found and (repo := normalise_remote(found[1])) else None


def repository_of(issue: object) -> str | None:
    """Return the repository of an issue as the REST API lists it, or None for any other value."""
    found = parse_issue_url(json_fields.text(issue, "web_url")) if _number(issue) else None
    return found[0] if found else None


def ticket_of(issue: object, repo: str | None, labels: object = None) -> Ticket:
    """Read an issue. `labels` are used if it has none, since an event may list them beside its
    issue.
    """
    if not (number := _number(issue)):
        raise InputError("iid: missing, or not a number")
    names = labels_of(issue, labels)
    state, type = (
        states.fold_name(json_fields.text(issue, "state")),
        json_fields.text(issue, "type"),
    )
    type = type.replace("_", " ").title() if type.isupper() else type
    gone = json_fields.get(issue, "duplicated_to_id") or json_fields.get(issue, "moved_to_id")
    reasons = (name.rpartition("::")[2] for name in names)
    confidential = json_fields.get(issue, "confidential")
    return Ticket(
        tracker="gitlab",
        ref=f"#{number}",
        repo=repo,
        title=json_fields.text(issue, "title"),
        body=discussions.description(json_fields.text(issue, "description")),
        type="" if type == "Issue" else type,
        is_subtask=type == "Task",
        labels=names,
        state="open" if state in ("opened", "reopened") else state,
        dropped=state == "closed" and bool(gone or states.is_given_up(*reasons)),
        author=json_fields.text(issue, "author", "username"),
        url=json_fields.text(issue, "url") or json_fields.text(issue, "web_url"),
        created=json_fields.time(issue, "created_at"),
        updated=json_fields.time(issue, "updated_at"),
        restricted=None if confidential is None else str(confidential).lower() != "false",
        bad_dates=tickets.bad_dates(issue, "created_at", "updated_at"),
    )


def labels_of(item: object, beside: object = None) -> list[str]:
    listed = json_fields.items(item, "labels") or json_fields.items(beside)
    names = (json_fields.text(one, "title") or json_fields.text(one) for one in listed)
    return list(filter(None, names))


def _number(issue: object) -> str:
    number = json_fields.text(issue, "iid").removesuffix(".0")
    return number if number.isdecimal() else ""
