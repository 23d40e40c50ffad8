"""Values out of parsed JSON or YAML, where any field may be missing or of another shape."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from fourfold.model.times import moment

#: As a number of seconds this is the year 5138, and as milliseconds 1973.
_MILLISECONDS = 1e11


def at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def text(value: object, *keys: str) -> str:
    found = at(value, *keys)
    is_plain = isinstance(found, str | int | float) and not isinstance(found, bool)
    return str(found).strip() if is_plain else ""


def table(value: object, *keys: str) -> dict[str, Any]:
    found = at(value, *keys)
    return {str(k): v for k, v in found.items()} if isinstance(found, Mapping) else {}


def items(value: object, *keys: str) -> list[Any]:
    """A value that stands alone is a list of one."""
    found = at(value, *keys)
    return found if isinstance(found, list) else [] if found is None else [found]


def time(value: object, *keys: str) -> datetime | None:
    """From ISO 8601, or from seconds or milliseconds since 1970."""
    found = at(value, *keys)
    try:
        if isinstance(found, int | float) and not isinstance(found, bool):
            return datetime.fromtimestamp(found / 1000 if found > _MILLISECONDS else found, UTC)
        return moment(found)
    except (ValueError, OverflowError, OSError):
        return None
