"""Reads values from parsed JSON or YAML, in which any field may be missing or of another type.

Each function follows `keys` into nested objects, and returns an empty value if that fails.
"""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from fourfold.model.times import moment

#: A larger timestamp is in milliseconds. As seconds this is the year 5138, and as milliseconds
#: 1973.
_MILLISECONDS = 1e11


def get(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def text(value: object, *keys: str) -> str:
    found = get(value, *keys)
    is_plain = isinstance(found, str | int | float) and not isinstance(found, bool)
    return str(found).strip() if is_plain else ""


def mapping(value: object, *keys: str) -> dict[str, Any]:
    found = get(value, *keys)
    return {str(k): v for k, v in found.items()} if isinstance(found, Mapping) else {}


def items(value: object, *keys: str) -> list[Any]:
    """Return the list at these keys. A single value becomes a list of one."""
    found = get(value, *keys)
    return found if isinstance(found, list) else [] if found is None else [found]


def texts(value: object, *keys: str) -> list[str]:
    return list(filter(None, map(text, items(value, *keys))))


def time(value: object, *keys: str) -> datetime | None:
    """Return the time at these keys, from ISO 8601 or from seconds or milliseconds since 1970."""
    found = get(value, *keys)
    try:
        if isinstance(found, int | float) and not isinstance(found, bool):
            return datetime.fromtimestamp(found / 1000 if found > _MILLISECONDS else found, UTC)
        return moment(found)
    except (ValueError, OverflowError, OSError):
        return None
