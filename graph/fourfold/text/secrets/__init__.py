"""Masks credentials before anything is stored. `docs/secrets.md` lists the recognised forms."""

from pydantic import JsonValue

from fourfold.text.secrets import commands, labels, manifests, shapes
from fourfold.text.secrets.names import strength_of
from fourfold.text.secrets.values import MASK, Span, is_secret_field

__all__ = ["MASK", "mask", "mask_value", "secrets_in"]

#: Masking one secret can bring another label close enough to its value to be recognised, so masking
#: is repeated up to this many times.
_MAX_ROUNDS = 4
#: A shorter text is not scanned: `pw=abcd` is about the shortest that can hold a secret.
_MIN_CHARACTERS = 7
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}
_NAME_FIELDS = ("name", "key", "parameterkey")
_VALUE_FIELDS = ("value", "default", "parametervalue")


def mask(text: str) -> str:
    """Replace each secret in a text with `MASK`."""
    for _ in range(_MAX_ROUNDS):
        pieces, done = [], 0
        for start, end in _secret_spans(text):
            pieces += [text[done:start], MASK]
            done = end
        if not pieces:
            return text
        text = "".join(pieces) + text[done:]
    # Every round has revealed another secret, which happens only in text crafted for it. Drop the
    # rest of the text.
    left = _secret_spans(text)
    return text[: left[0][0]] + MASK if left else text


def secrets_in(text: str) -> list[str]:
    """Return the parts of a text that `mask` would replace."""
    return [text[start:end] for start, end in _secret_spans(text)]


def mask_value(value: JsonValue, name: str = "") -> JsonValue:
    """Mask every string in a JSON value.

    A value whose `name` marks it as secret is masked whole.
    """
    if isinstance(value, str):
        return MASK if is_secret_field(value, strength_of(name)) else mask(value)
    if isinstance(value, list):
        flags = [item if isinstance(item, str) and item[:2] == "--" else name for item in value]
        return [
            mask_value(item, name if flag != name and str(item)[:1] == "-" else flag)
            for item, flag in zip(value, [name, *flags], strict=False)
        ]
    if isinstance(value, dict):
        return {mask(key): _mask_field(value, key, name) for key in value}
    return MASK if type(value) is int and strength_of(name) == "password" else value


def _mask_field(fields: dict[str, JsonValue], key: str, outer_name: str) -> JsonValue:
    item = fields[key]
    if key.lower() in _VALUE_FIELDS:
        named = (v for k, v in fields.items() if k.lower() in _NAME_FIELDS and isinstance(v, str))
        return mask_value(item, next(named, outer_name))
    if key in manifests.SECRET_FIELDS and fields.get("kind") == "Secret" and isinstance(item, dict):
        return {mask(name): mask_value(inner, "password") for name, inner in item.items()}
    return mask_value(item, key)


def _secret_spans(text: str) -> list[Span]:
    """Return the spans of all secrets in order, with overlapping spans merged."""
    if len(text) < _MIN_CHARACTERS:
        return []
    lowered = text.lower()
    if len(lowered) != len(text):
        lowered = text.translate(_ASCII_LOWER)
    found = [
        *shapes.find(text),
        *commands.find(text, lowered),
        *labels.find(text, lowered),
        *manifests.find(text),
    ]
    merged: list[Span] = []
    for start, end in sorted(found):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return [(start, end) for start, end in merged if text[start:end] != MASK]
