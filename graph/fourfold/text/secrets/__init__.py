"""Masking credentials before anything is stored. `docs/secrets.md` lists the forms."""

from pydantic import JsonValue

from fourfold.text.secrets import commands, labels, manifests, shapes
from fourfold.text.secrets.names import strength_of
from fourfold.text.secrets.values import MASK, Span, is_secret_field

__all__ = ["MASK", "mask", "mask_value", "secrets_in"]

#: A mask can bring a label and its value close enough to be seen, so masking is repeated.
_ROUNDS = 4
#: `pw=abcd` is about as short as a text with a secret gets.
_SHORTEST = 7
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}
_NAME_FIELDS = ("name", "key", "parameterkey")
_VALUE_FIELDS = ("value", "default", "parametervalue")


def mask(text: str) -> str:
    for _ in range(_ROUNDS):
        pieces, done = [], 0
        for start, end in _spans(text):
            pieces += [text[done:start], MASK]
            done = end
        if not pieces:
            return text
        text = "".join(pieces) + text[done:]
    # Each mask bares another secret, which only text made for the purpose does.
    left = _spans(text)
    return text[: left[0][0]] + MASK if left else text


def secrets_in(text: str) -> list[str]:
    """What `mask` takes out."""
    return [text[start:end] for start, end in _spans(text)]


def mask_value(value: JsonValue, name: str = "") -> JsonValue:
    """Mask every string in a JSON value, and all of a value that is named as a secret."""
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


def _spans(text: str) -> list[Span]:
    """In order, and with those that overlap joined."""
    if len(text) < _SHORTEST:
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
    joined: list[Span] = []
    for start, end in sorted(found):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return [(start, end) for start, end in joined if text[start:end] != MASK]
