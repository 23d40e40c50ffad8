"""Remembers how far each of a tracker's lists has been read, by the tracker's own clock."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import BaseModel, Field

from fourfold.model.identity import digest
from fourfold_services.sources import json_fields
from fourfold_services.sources.trackers.api import Page

#: A change may show up after later ones, since a tracker's replicas and indexes lag. So this much
#: of a list is asked for again, and what was seen of it is recognised.
_OVERLAP = timedelta(minutes=2)
_NEVER = datetime(1971, 1, 1, tzinfo=UTC)
#: Times count in seconds, so these fields tell two edits within one second apart.
_EDITED_FIELDS = ("id", "title", "body", "description", "state", "status", "labels")


class Mark(BaseModel):
    time: datetime | None = None
    """The newest change that has been stored."""
    seen: dict[str, datetime] = Field(default_factory=dict)
    """A hash and the time of each change that was stored and lies within the overlap."""
    digest: str = ""
    """For a list that has no times of change: a hash of its first page, or its newest commit."""

    @property
    def start(self) -> datetime | None:
        return self.time and self.time - _OVERLAP

    def is_new(self, item: object) -> bool:
        return changed_at(item) >= (self.start or _NEVER) and _key(item) not in self.seen

    def advance(self, items: Iterable[object]) -> None:
        self.seen |= {_key(item): changed_at(item) for item in items}
        self.time = max(self.seen.values(), default=self.time)
        self.seen = {key: at for key, at in self.seen.items() if at >= (self.start or _NEVER)}


def changed_at(item: object) -> datetime:
    found = json_fields.time(item, "updated_at") or json_fields.time(item, "fields", "updated")
    return max(found or json_fields.time(item, "created_at") or _NEVER, _NEVER)


def changes_since(
    mark: Mark, pages: Callable[[datetime | None], Iterable[Page]]
) -> Iterator[list[Any]]:
    """Yield the new items of a list that can start at a time, and is in order of change.

    An item that is edited meanwhile moves to the end, and then page numbers would skip another. So
    each page is asked for by time. Only within one minute, which is all that Jira can tell apart,
    are the pages followed.
    """
    since = mark.start and _minute_before(mark.start)
    while True:
        for page in pages(since):
            yield list(filter(mark.is_new, page.items))
            reached = _minute_before(max(map(changed_at, page.items), default=_NEVER))
            if page.items and not page.is_last and (since is None or reached > since):
                since = reached
                break
        else:
            return


def changes_at_front(mark: Mark, pages: Iterable[Page], slim: Callable[[Any], Any]) -> list[Any]:
    """Return, oldest first, the new items of a list that has its latest changes at the front.

    An item that is edited meanwhile moves to the front, where the next pull finds it.
    """
    found: dict[str, Any] = {}
    for page in pages:
        items = list(map(slim, page.items))
        found |= {_key(item): item for item in items if mark.is_new(item)}
        if any(changed_at(item) < (mark.start or _NEVER) for item in items):
            break
    return sorted(found.values(), key=changed_at)


def timestamp(time: datetime | None) -> str | None:
    return f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if time else None


def _minute_before(time: datetime) -> datetime:
    """A second is taken off, so that it does not matter whether an API includes the time itself."""
    return (time - timedelta(seconds=1)).replace(second=0, microsecond=0)


def _key(item: object) -> str:
    return digest(changed_at(item), [json_fields.get(item, name) for name in _EDITED_FIELDS])
