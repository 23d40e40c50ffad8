"""Reports a stored record that cannot be parsed as a `DamagedError`, whichever method reads it."""

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, TypeVar

from pydantic import ValidationError

from fourfold.errors import StoreError

ADVICE = "`fourfold doctor` says more. Move it aside, and restore a backup or ingest again"
_UNREADABLE = f"a record in the store is damaged; {ADVICE}"
#: The methods that parse records.
_READS = (
    "entries",
    "versions",
    "links",
    "all_links",
    "doubtful_links",
    "walk",
    "findings",
    "open_findings",
    "read_together",
)

StoreClass = TypeVar("StoreClass", bound=type)


class DamagedError(StoreError):
    """The store can be read, but what it holds is corrupt."""


def report_damage(store: StoreClass) -> StoreClass:
    """Make a store's reads raise DamagedError in place of ValidationError."""
    for name in (name for name in _READS if hasattr(store, name)):
        setattr(store, name, _wrap_read(getattr(store, name)))
    return store


def _wrap_read(read: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(read)
    def reported(*arguments: object, **named: object) -> Any:
        try:
            found = read(*arguments, **named)
        except ValidationError as error:
            raise DamagedError(_UNREADABLE) from error
        return _wrap_iterator(found) if inspect.isgenerator(found) else found

    return reported


def _wrap_iterator(records: Iterator[object]) -> Iterator[object]:
    try:
        yield from records
    except ValidationError as error:
        raise DamagedError(_UNREADABLE) from error
