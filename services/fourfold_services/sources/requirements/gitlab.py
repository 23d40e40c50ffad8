"""GitLab's JSON for an issue or a work item, from its webhooks or its REST API."""

import re

from fourfold.errors import InputError
from fourfold_services.git.remotes import normalise_remote
from fourfold_services.sources import loose
from fourfold_services.sources.requirements import states, tickets
from fourfold_services.sources.requirements.tickets import Ticket

_PAGE = re.compile(r"(https?://\S+)/-/(?:issues(?:/incident)?|work_items)/(\d+)")


def page(url: str) -> tuple[str, str] | None:
    """The repository and the ref of the issue that has this address."""
    found = _PAGE.fullmatch(url)
    return (repo, f"#{found[2]}") if found and (repo := normalise_remote(found[1])) else None


def repository_of(issue: object) -> str | None:
    """None unless it is an issue as the REST API lists it."""
    found = page(loose.text(issue, "web_url")) if _number(issue) else None
    return found[0] if found else None


def ticket_of(issue: object, repo: str | None, labels: object = None) -> Ticket:
    """An event may list the `labels` beside its issue."""
    if not (number := _number(issue)):
        raise InputError("iid: missing, or not a number")
    listed = loose.items(issue, "labels") or loose.items(labels)
    names = list(filter(None, (loose.text(one, "title") or loose.text(one) for one in listed)))
    state, type = states.folded(loose.text(issue, "state")), loose.text(issue, "type")
    type = type.replace("_", " ").title() if type.isupper() else type
    gone = loose.at(issue, "duplicated_to_id") or loose.at(issue, "moved_to_id")
    reasons = (name.rpartition("::")[2] for name in names)
    confidential = loose.at(issue, "confidential")
    return Ticket(
        tracker="gitlab",
        ref=f"#{number}",
        repo=repo,
        title=loose.text(issue, "title"),
        body=loose.text(issue, "description"),
        type="" if type == "Issue" else type,
        is_subtask=type == "Task",
        labels=names,
        state="open" if state in ("opened", "reopened") else state,
        dropped=state == "closed" and bool(gone or states.is_given_up(*reasons)),
        url=loose.text(issue, "url") or loose.text(issue, "web_url"),
        created=loose.time(issue, "created_at"),
        updated=loose.time(issue, "updated_at"),
        restricted=None if confidential is None else str(confidential).lower() != "false",
        bad_dates=tickets.bad_dates(issue, "created_at", "updated_at"),
    )


def _number(issue: object) -> str:
    number = loose.text(issue, "iid").removesuffix(".0")
    return number if number.isdecimal() else ""
