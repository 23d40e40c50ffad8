"""What a sender of events declares, and what its readers are given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from fourfold import Draft, InputError
from fourfold.model.vocabulary import DomainName
from fourfold_services.config.settings import Settings
from fourfold_services.sources import loose

#: By lower-case name.
Headers = Mapping[str, str]
Body = dict[str, Any]


class Skip(Exception):
    """The event is understood, and holds nothing to remember. The message says why, in words
    that suit every such event."""

    def __init__(self, reason: str, *withdrawn: Draft) -> None:
        """`withdrawn` are notes that an earlier event may have made, and that no longer hold."""
        super().__init__(reason)
        self.withdrawn = withdrawn


@dataclass
class Event:
    name: str
    body: Body
    received: datetime
    settings: Settings
    services: list[str] = field(default_factory=list)
    """The names that `service` was asked about."""
    doubts: list[str] = field(default_factory=list)
    """What was left out of an event that is recorded, in words that suit every such event."""

    def service(self, *names: str) -> str:
        """The project's own name for the first of these that is mapped, or else the first."""
        given = [" ".join(name.split()) for name in names if name.strip()]
        mapped = next(filter(self.settings.service_called, given), None)
        self.services += [mapped] if mapped else given[:1]
        return self.settings.service_called(mapped or "") or next(iter(given), "")


@dataclass(frozen=True)
class Handler:
    read: Callable[[Event], Sequence[Draft]]
    domain: DomainName | None
    """The one that it writes, which a token must allow."""


@dataclass(frozen=True)
class EventProvider:
    name: str
    event_of: Callable[[Headers, Body], str]
    handlers: Mapping[str, Handler]
    """By event. Any other is acknowledged and counted."""
    key_of: Callable[[Headers, Body], str] = lambda headers, body: ""
    """The sender's id for a delivery. Without one, an equal body is a redelivery."""
    verify: Callable[[Headers, bytes, str], bool] | None = None
    """Checks the raw bytes against the setting `<name>_secret`."""
    unwrap: Callable[[Body], Body] = lambda body: body
    """The part of a body that is stored, which has no secret and no restricted text."""
    checked_at_once: bool = False
    """Its sender is a script that can be told of a mistake."""


def only(value: object, *names: str) -> Body:
    return {name: field for name, field in loose.table(value).items() if name in names}


def needed(value: object, *keys: str) -> str:
    if not (found := loose.text(value, *keys)):
        raise InputError(f"{'.'.join(keys)}: missing")
    return found


def needed_time(value: object, *keys: str) -> datetime:
    if (found := loose.time(value, *keys)) is None:
        raise InputError(f"{'.'.join(keys)}: missing, or not a time")
    return found
