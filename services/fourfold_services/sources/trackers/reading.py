"""Turns what a tracker lists into batches, by giving each item to its webhook's handler."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from pydantic import TypeAdapter, ValidationError

from fourfold import Draft, InputError
from fourfold.model.identity import digest
from fourfold_services.sources import json_fields
from fourfold_services.sources.events.mapping import map_payload
from fourfold_services.sources.events.provider import Body, EventProvider
from fourfold_services.sources.pull import Batch, SourceContext
from fourfold_services.sources.trackers.api import PAGE_SIZE, Page, RefusedError
from fourfold_services.sources.trackers.marks import Mark

#: The items in a batch if each needs requests of its own. An interruption loses no more than these.
SLOW_BATCH = 20
_CURSOR = TypeAdapter(dict[str, Mark])

Read = Callable[[Any], Iterable[Draft]]


class Reading:
    """The state of one pull: a mark for each list, and the doubts since the last batch."""

    def __init__(self, provider: EventProvider, context: SourceContext, cursor: str | None) -> None:
        self._provider, self._context = provider, context
        self.marks: dict[str, Mark] = defaultdict(Mark)
        self.doubts: list[str] = []
        try:
            self.marks |= _CURSOR.validate_json(cursor or "{}")
        except ValidationError:
            self.doubts.append("the record of the last pull is unreadable, so all is read again")

    def drafts(self, event: str, body: Body, item: object) -> Sequence[Draft]:
        """Return the drafts of an event about `item`. One that is invalid becomes a doubt."""
        try:
            mapped = map_payload(self._provider, event, body, self._context.settings)
        except InputError as error:
            names = (json_fields.text(item, name) for name in ("html_url", "web_url", "key", "id"))
            self.doubts.append(f"left out {next(filter(None, names), 'an item')}: {error}")
            return ()
        self.doubts += mapped.doubts
        return mapped.drafts

    def batches(
        self,
        name: str,
        groups: Iterable[list[Any]],
        read: Read,
        size: int = PAGE_SIZE,
        total: int = 0,
    ) -> Iterator[Batch]:
        """Read groups of new items, oldest first, and move the list's mark past each batch."""
        done = 0
        for group in groups:
            for start in range(0, len(group), size):
                items = group[start : start + size]
                drafts = [draft for item in items for draft in read(item)]
                self.marks[name].advance(items)
                yield self.batch(drafts)
                done += len(items)
                self._context.progress(f"Reading {name}", done, total)
        if done and not total:
            self._context.progress(f"Reading {name}", done, done)

    def releases(self, pages: Iterator[Page], read: Read) -> Iterator[Batch]:
        """Read all the releases if the first page has changed. No forge lists them by change."""
        first = next(pages)
        drafts = ([draft for item in page.items for draft in read(item)] for page in pages)
        newest = [draft for item in first.items for draft in read(item)]
        state = digest([draft.model_dump(exclude={"changed"}) for draft in newest])
        if state != self.marks["releases"].digest:
            yield from map(self.batch, chain([newest], drafts))
            self.marks["releases"].digest = state
            yield self.batch()

    def if_allowed(self, name: str, batches: Iterator[Batch]) -> Iterator[Batch]:
        """Yield the batches of a list that the pull can do without, or say why it is missing."""
        try:
            yield from batches
        except RefusedError as error:
            if error.status == 401:
                raise
            self.doubts.append(f"left out the {name}: {error}")
            yield self.batch()

    def batch(self, drafts: Sequence[Draft] = ()) -> Batch:
        doubts, self.doubts = self.doubts, []
        cursor = _CURSOR.dump_json(dict(self.marks), exclude_defaults=True).decode()
        return Batch(cursor=cursor, drafts=drafts, doubts=doubts)
