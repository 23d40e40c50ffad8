"""Jira's JSON for an issue and a comment, as its REST API and its webhooks both send it."""

from fourfold.errors import InputError
from fourfold_services.sources import loose
from fourfold_services.sources.requirements import states, tickets
from fourfold_services.sources.requirements.jira_markup import markdown
from fourfold_services.sources.requirements.tickets import Comment, Ticket

_SERVICE_DESK = "sd.public.comment"


def is_issue(value: object) -> bool:
    return bool(loose.text(value, "key") and loose.text(value, "fields", "summary")) or bool(
        loose.text(value, "key") and loose.table(value, "fields", "issuetype")
    )


def comments_of(issue: object) -> list[Comment]:
    return [comment_of(one) for one in loose.items(issue, "fields", "comment", "comments")]


def ticket_of(issue: object) -> Ticket:
    if not (key := loose.text(issue, "key").upper()):
        raise InputError("issue.key: a Jira issue needs its key")
    fields = loose.table(issue, "fields")
    state = loose.text(fields, "status", "name")
    resolution = loose.text(fields, "resolution", "name")
    category = loose.text(fields, "status", "statusCategory", "key")
    site, is_api, _ = loose.text(issue, "self").partition("/rest/")
    return Ticket(
        tracker="jira",
        ref=key,
        title=loose.text(fields, "summary"),
        body=markdown(fields.get("description")),
        type=loose.text(fields, "issuetype", "name"),
        is_subtask=loose.at(fields, "issuetype", "subtask") is True,
        labels=[label for item in loose.items(fields, "labels") if (label := loose.text(item))],
        state=state,
        dropped=states.says_given_up(state, resolution),
        priority=loose.text(fields, "priority", "name"),
        parent=loose.text(fields, "parent", "key") or loose.text(fields, "epic", "key"),
        author=_person(fields.get("reporter") or fields.get("creator")),
        url=f"{site}/browse/{key}" if is_api else "",
        created=loose.time(fields, "created"),
        updated=loose.time(fields, "updated"),
        # A dump has only the fields that were asked for.
        restricted=bool(fields["security"]) if "security" in fields else None,
        bad_dates=tickets.bad_dates(fields, "created", "updated"),
        unknown_states=states.unknown(state, resolution, category),
    )


def comment_of(comment: object) -> Comment:
    return Comment(
        body=markdown(loose.at(comment, "body")),
        id=loose.text(comment, "id"),
        author=_person(loose.at(comment, "author")),
        created=loose.time(comment, "created"),
        updated=loose.time(comment, "updated"),
        restricted=is_restricted(comment),
        bad_dates=tickets.bad_dates(comment, "created", "updated"),
    )


def is_restricted(comment: object) -> bool:
    """To a role or a group, or to the agents of a service desk."""
    listed = loose.items(comment, "properties")
    values = [loose.at(one, "value") for one in listed if loose.text(one, "key") == _SERVICE_DESK]
    values.append(loose.at(comment, "properties", _SERVICE_DESK))
    return (
        bool(loose.at(comment, "visibility"))
        or any(_is(loose.at(comment, name), "false") for name in ("jsdPublic", "public"))
        or any(_is(loose.at(value, "internal"), "true") for value in values)
    )


def _is(value: object, truth: str) -> bool:
    """Scripts that set these properties often write them as strings."""
    return str(value).lower() == truth


def _person(user: object) -> str:
    return loose.text(user, "displayName") or loose.text(user, "name")
