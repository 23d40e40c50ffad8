"""The interface of a webhook provider: what it declares, and what its handlers are given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from fourfold import Draft, InputError
from fourfold.model.vocabulary import DomainName
from fourfold_services.config.settings import Settings
from fourfold_services.sources import json_fields

#: A request's headers, by lower-case name.
Headers = Mapping[str, str]
Body = dict[str, Any]


class Skip(Exception):
    """A handler raises this for an event that it understands but that holds nothing to remember.

    Skipped events are counted by their reason, so it must not name the particular event.
    """

    def __init__(self, reason: str, *withdrawn: Draft) -> None:
        """`withdrawn` are drafts that withdraw notes which an earlier event may have made."""
        super().__init__(reason)
        self.withdrawn = withdrawn


@dataclass
class Event:
    """One event, as its handler is given it."""

    name: str
    body: Body
    received: datetime
    settings: Settings
    services: list[str] = field(default_factory=list)
    """The service names that the event mentions, which `service` collects."""
    doubts: list[str] = field(default_factory=list)
    """What a handler had to leave out. These are counted by their text, as reasons for skipping
    are.
    """

    def service(self, *names: str) -> str:
        """Return the project's name for a service that the event gives these names.

        The first name that the settings map decides. If they map none, the first name is returned.
        """
        given = [" ".join(name.split()) for name in names if name.strip()]
        mapped = next(filter(self.settings.service_for_alias, given), None)
        self.services += [mapped] if mapped else given[:1]
        return self.settings.service_for_alias(mapped or "") or next(iter(given), "")


@dataclass(frozen=True)
class Handler:
    """Reads one type of event."""

    read: Callable[[Event], Sequence[Draft]]
    """Makes the drafts. Raises `Skip` if there are none, and InputError if the event is invalid."""
    domain: DomainName | None
    """The domain that it writes to, which the sender's token must allow. None if it has no single
    one.
    """


@dataclass(frozen=True)
class EventProvider:
    """A service that sends webhooks. A provider's module declares one as `PROVIDER`."""

    name: str
    """The last part of its route, `/webhooks/<name>`."""
    event_of: Callable[[Headers, Body], str]
    """Returns the name of a request's event."""
    handlers: Mapping[str, Handler]
    """The handler of each event, by its name. Any other event is acknowledged and counted."""
    key_of: Callable[[Headers, Body], str] = lambda headers, body: ""
    """Returns the sender's id for a delivery. Without one, an equal body counts as a redelivery."""
    verify: Callable[[Headers, bytes, str], bool] | None = None
    """Checks the signature of the raw body against the secret in `FOURFOLD_<NAME>_SECRET`. Without
    this check or that secret, the sender needs a token.
    """
    unwrap: Callable[[Body], Body] = lambda body: body
    """Returns the part of a body that is stored. It must remove restricted text, and any secret
    that masking would miss.
    """
    checked_at_once: bool = False
    """Validate an event before answering, because its sender is a script that can act on
    an error.
    """


def pick_fields(value: object, *names: str) -> Body:
    """Return only these fields of a JSON object."""
    return {name: field for name, field in json_fields.mapping(value).items() if name in names}


def required_text(value: object, *keys: str) -> str:
    """Return the text at these keys. Raises InputError if there is none."""
    if not (found := json_fields.text(value, *keys)):
        raise InputError(f"{'.'.join(keys)}: missing")
    return found


def required_time(value: object, *keys: str) -> datetime:
    """Return the time at these keys. Raises InputError if there is none."""
    if (found := json_fields.time(value, *keys)) is None:
        raise InputError(f"{'.'.join(keys)}: missing, or not a time")
    return found
