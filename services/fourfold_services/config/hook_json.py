"""Reads and writes JSON for the hooks.

Importing `json` takes as long as starting Python, because it imports `re`. So this calls the same C
code directly, and turns to `json` for whatever that does not accept.
"""

TYPE_CHECKING = False  # Importing `typing` would slow every hook.
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict, object_hook, object_pairs_hook = True, None, None
    parse_float, parse_int, parse_constant = float, int, float


def parse_object(text: str | bytes) -> "dict[str, Any]":
    """Return the JSON object in a text, or an empty one if it holds anything else."""
    found = _parse(text) if text.strip() else None
    return found if isinstance(found, dict) else {}


def dump(value: object) -> str:
    try:
        encoder = __import__("_json")
        quote = encoder.encode_basestring_ascii
        encode = encoder.make_encoder(None, None, quote, None, ": ", ", ", False, False, True)
        return "".join(encode(value, 0))
    except Exception:
        import json

        return json.dumps(value)


def _parse(text: str | bytes) -> object:
    try:
        whole = (text if isinstance(text, str) else text.decode()).strip(" \t\r\n")
        found, end = __import__("_json").make_scanner(_Options)(whole, 0)
        return found if end == len(whole) else None
    except Exception:
        import json

        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            return None
