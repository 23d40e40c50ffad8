"""Reads Jira's JSON for an issue and a comment, from its REST API or its webhooks."""

from fourfold.errors import InputError
from fourfold_services.sources import json_fields
from fourfold_services.sources.requirements import states, tickets
from fourfold_services.sources.requirements.jira_markup import to_markdown
from fourfold_services.sources.requirements.tickets import Comment, Ticket

_SERVICE_DESK = "sd.public.comment"


def is_issue(value: object) -> bool:
    return bool(
        json_fields.text(value, "key") and json_fields.text(value, "fields", "summary")
    ) or bool(json_fields.text(value, "key") and json_fields.mapping(value, "fields", "issuetype"))


def comments_of(issue: object) -> list[Comment]:
    return [comment_of(one) for one in json_fields.items(issue, "fields", "comment", "comments")]


def ticket_of(issue: object) -> Ticket:
    if not (key := json_fields.text(issue, "key").upper()):
        raise InputError("issue.key: a Jira issue needs its key")
    fields = json_fields.mapping(issue, "fields")
    state = json_fields.text(fields, "status", "name")
    resolution = json_fields.text(fields, "resolution", "name")
    category = json_fields.text(fields, "status", "statusCategory", "key")
    site, is_api, _ = json_fields.text(issue, "self").partition("/rest/")
    return Ticket(
        tracker="jira",
        ref=key,
        title=json_fields.text(fields, "summary"),
        body=to_markdown(fields.get("description")),
        type=json_fields.text(fields, "issuetype", "name"),
        is_subtask=json_fields.get(fields, "issuetype", "subtask") is True,
        labels=[
            label
            for item in json_fields.items(fields, "labels")
            if (label := json_fields.text(item))
        ],
        state=state,
        dropped=states.mentions_given_up(state, resolution),
        priority=json_fields.text(fields, "priority", "name"),
        parent=json_fields.text(fields, "parent", "key") or json_fields.text(fields, "epic", "key"),
        author=_person(fields.get("reporter") or fields.get("creator")),
        url=f"{site}/browse/{key}" if is_api else "",
        created=json_fields.time(fields, "created"),
        updated=json_fields.time(fields, "updated"),
        # An export has only the fields that were asked for, so a missing one says nothing.
        restricted=bool(fields["security"]) if "security" in fields else None,
        bad_dates=tickets.bad_dates(fields, "created", "updated"),
        unknown_states=states.unknown_states(state, resolution, category),
        untrusted=json_fields.text(fields, "reporter", "accountType") == "customer",
    )


def comment_of(comment: object) -> Comment:
    return Comment(
        body=to_markdown(json_fields.get(comment, "body")),
        id=json_fields.text(comment, "id"),
        author=_person(json_fields.get(comment, "author")),
        created=json_fields.time(comment, "created"),
        updated=json_fields.time(comment, "updated"),
        restricted=is_restricted(comment),
        bad_dates=tickets.bad_dates(comment, "created", "updated"),
        bot=json_fields.text(comment, "author", "accountType") == "app",
        untrusted=json_fields.text(comment, "author", "accountType") == "customer",
    )


def is_restricted(comment: object) -> bool:
    """Whether a comment is restricted to a role, a group, or the agents of a service desk."""
    listed = json_fields.items(comment, "properties")
    values = [
        json_fields.get(one, "value")
        for one in listed
        if json_fields.text(one, "key") == _SERVICE_DESK
    ]
    values.append(json_fields.get(comment, "properties", _SERVICE_DESK))
    return (
        bool(json_fields.get(comment, "visibility"))
        or any(
            _equals_flag(json_fields.get(comment, name), "false")
            for name in ("jsdPublic", "public")
        )
        or any(_equals_flag(json_fields.get(value, "internal"), "true") for value in values)
    )


def _equals_flag(value: object, truth: str) -> bool:
    """Compare with "true" or "false". Scripts that set these properties often write them as
    strings.
    """
    return str(value).lower() == truth


def _person(user: object) -> str:
    return json_fields.text(user, "displayName") or json_fields.text(user, "name")
