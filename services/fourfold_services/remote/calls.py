"""Which methods of `Memory` travel, and as what JSON. Both ends read that from their signatures."""

import inspect
from collections import abc
from dataclasses import dataclass
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, TypeAdapter, create_model

from fourfold import Memory

PREFIX = "/rpc/v1"
#: The largest thing that a client sends is a file to import.
MAX_BODY = 128 * 2**20
#: These choose the server's model or spend its money.
ON_THE_SERVER = ("reindex", "refine", "estimate")
#: These take a file, yield, or work for hours, so each end has code of its own for them.
_APART = ("close", "load", "export", "catch_up", "work_in")


class Envelope(BaseModel):
    project: str | None = None
    """The one that the client's settings name, which must be the token's."""
    repo: str | None = None
    arguments: dict[str, Any] = {}


@dataclass(frozen=True)
class RemoteMethod:
    signature: inspect.Signature
    arguments: type[BaseModel]
    result: TypeAdapter[Any]


def served() -> list[str]:
    public = (name for name in dir(Memory) if not name.startswith("_"))
    return [
        name
        for name in public
        if inspect.isfunction(getattr(Memory, name)) and name not in ON_THE_SERVER + _APART
    ]


@cache
def call(name: str) -> RemoteMethod:
    method = getattr(Memory, name)
    hints = get_type_hints(method)
    _, *parameters = inspect.signature(method).parameters.values()
    fields: dict[str, Any] = {
        p.name: (_concrete(hints[p.name]), ... if p.default is p.empty else p.default)
        for p in parameters
        if p.name != "progress"
    }
    arguments = create_model(name, __config__=ConfigDict(extra="forbid"), **fields)
    return RemoteMethod(inspect.Signature(parameters), arguments, TypeAdapter(hints["return"]))


def _concrete(hint: Any) -> Any:
    if get_origin(hint) in (abc.Collection, abc.Iterable, abc.Sequence):
        return list[get_args(hint)]  # type: ignore[misc]
    return hint
