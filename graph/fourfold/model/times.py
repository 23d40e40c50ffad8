"""Parsing of dates and times. Every moment in the library is timezone-aware and in UTC."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time
from typing import Annotated

from pydantic import BeforeValidator

Clock = Callable[[], datetime]


def now() -> datetime:
    return datetime.now(UTC)


def moment(value: object, *, bare: time = time.min) -> datetime:
    """Read an ISO 8601 date or time. One without a zone is UTC; a bare date is at `bare`."""
    if isinstance(value, str):
        # A fast path for the format that stores write, which every read parses many times.
        if value[10:11] == "T" and value[-1] == "Z":
            try:
                return datetime.fromisoformat(value)
            except ValueError:
                pass
        value = _parse(value.strip())
    if isinstance(value, datetime):
        try:
            return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)
        except OverflowError:
            raise ValueError(f"{value.isoformat()} is outside the calendar") from None
    if isinstance(value, date):
        return datetime.combine(value, bare, UTC)
    raise ValueError(f"{value!r:.60} is not a date: write 2026-03-31 or 2026-03-31T14:00:00Z")


def end_of(value: object) -> datetime:
    """Parse a date or time as an upper bound: a bare date means the end of that day."""
    return moment(value, bare=time.max)


def _parse(text: str) -> date | str:
    for read in (date.fromisoformat, datetime.fromisoformat):
        try:
            return read(text.upper().removesuffix(" UTC"))
        except ValueError:
            continue
    return text


Moment = Annotated[datetime, BeforeValidator(moment)]
