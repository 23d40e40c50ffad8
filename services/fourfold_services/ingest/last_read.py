"""Remembers when each repository or tracker was last read."""

from datetime import datetime

from fourfold.errors import AccessError
from fourfold.memory import MemoryAPI
from fourfold.model.times import moment

_PREFIX = "last read|"


def mark_read(memory: MemoryAPI, source: str, target: str, when: datetime) -> None:
    memory.set_bookmarks({f"{_PREFIX}{source}|{target}": when.isoformat(timespec="seconds")})


def last_reads(memory: MemoryAPI) -> dict[str, datetime]:
    """Return the times, by a source and its target, as in "github acme/shop"."""
    try:
        marks = memory.bookmarks(_PREFIX)
    except AccessError:
        return {}
    found = {}
    for name, value in sorted(marks.items()):
        try:
            found[name.removeprefix(_PREFIX).replace("|", " ", 1)] = moment(value)
        except ValueError:
            continue  # An export was edited.
    return found
