"""Turns an event into drafts. It needs no delivery, no store and no server.

The webhook worker calls `map_event`. A source that pulls the same data from an API calls
`map_payload`, so that both give one item the same note.
"""

from dataclasses import dataclass

from fourfold import Draft, InputError
from fourfold.errors import validating
from fourfold.model import times
from fourfold.model.deliveries import REPORTED
from fourfold_services.config.settings import Settings
from fourfold_services.sources.events.provider import Body, Event, EventProvider, Skip


@dataclass(frozen=True)
class MappedEvent:
    drafts: tuple[Draft, ...]
    """Store these even if the event was skipped: they then withdraw what earlier events said."""
    skip_reason: str = ""
    """Why the event holds nothing new to remember, if it does not."""
    doubts: tuple[str, ...] = ()
    """What could not be read, or had to be guessed."""
    services: tuple[str, ...] = ()
    """The names of the services that the event mentions."""


def map_payload(provider: EventProvider, name: str, body: Body, settings: Settings) -> MappedEvent:
    """Return the drafts that a webhook with this body would give if it arrived now.

    Args:
        provider: The service that the body is from, such as `PROVIDERS["github"]`.
        name: The event's name, which is a key of `provider.handlers`.
        body: The event's JSON, as the service would send it.
        settings: The project's settings, for its issue types and service names.

    Returns:
        The drafts, without the text of any restricted ticket or comment.

    Raises:
        InputError: The provider has no such event, or a field is missing or invalid.
    """
    return map_event(provider, Event(name, provider.unwrap(body), times.now(), settings))


def map_event(provider: EventProvider, event: Event) -> MappedEvent:
    """Do the same as `map_payload`, for a body that has already been through `provider.unwrap`."""
    if not (handler := provider.handlers.get(event.name)):
        raise InputError(f"{provider.name}: unknown event {event.name}")
    try:
        with validating():
            drafts, skip_reason = list(handler.read(event)), ""
    except Skip as skip:
        drafts, skip_reason = list(skip.withdrawn), str(skip)
    # By this source, the library knows to merge a draft with other reports of the same thing.
    source = {"source": REPORTED + provider.name}
    return MappedEvent(
        tuple(draft.model_copy(update=source) for draft in drafts),
        skip_reason,
        tuple(event.doubts),
        tuple(event.services),
    )
