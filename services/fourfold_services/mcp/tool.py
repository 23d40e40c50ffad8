"""A tool, and how it is described to a client in few tokens."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from mcp import types
from pydantic import BaseModel

from fourfold_services.format.replies import Json
from fourfold_services.runtime.arguments import Arguments
from fourfold_services.runtime.memory_provider import MemoryProvider

A = TypeVar("A", bound=Arguments)

#: Schema keys that are left out to save tokens. The limits are still enforced, and an error names
#: the one that was broken.
_OMITTED_KEYS = {"title", "maxLength", "maxItems", "minItems", "minimum", "format"}


@dataclass(frozen=True)
class Tool(Generic[A]):
    name: str
    description: str
    effect: Literal["reads", "writes"]
    arguments: type[A]
    reply: type[BaseModel]
    run: Callable[[MemoryProvider, A], Json]
    empty_reply: Json | None = None
    """The reply while no store exists yet. If it is None, such a call is an error."""

    def as_mcp_tool(self) -> types.Tool:
        # Nothing is ever lost: a write adds a version or an entry, and a repeat adds nothing.
        writes = {"destructive_hint": False, "idempotent_hint": True}
        hints = {"read_only_hint": self.effect == "reads", "open_world_hint": False}
        return types.Tool(
            name=self.name,
            description=self.description,
            input_schema=_compact_schema(self.arguments),
            output_schema=_compact_schema(self.reply),
            annotations=types.ToolAnnotations.model_validate(
                hints if self.effect == "reads" else hints | writes
            ),
        )


def _compact_schema(model: type[BaseModel]) -> Json:
    whole = model.model_json_schema()
    kept = {key: whole[key] for key in ("type", "required", "additionalProperties") if key in whole}
    return kept | {"properties": {name: _simplify(s) for name, s in whole["properties"].items()}}


def _simplify(schema: Mapping[str, Any]) -> Json:
    """The schema without `$ref` and `anyOf`, which several models' function calling refuses."""
    if "$ref" in schema:
        return {"type": "object"}
    plain = {key: value for key, value in schema.items() if key not in _OMITTED_KEYS}
    if options := plain.pop("anyOf", None):
        plain = _simplify(options[0]) | plain
    if "items" in plain:
        plain["items"] = _simplify(plain["items"])
    if not plain.get("default"):
        plain.pop("default", None)
    plain.pop("additionalProperties", None)
    return plain
