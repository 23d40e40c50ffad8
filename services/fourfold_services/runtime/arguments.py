"""Validates a tool's or route's arguments, with messages that say how to correct a mistake."""

import json
from collections.abc import Mapping
from contextlib import suppress
from difflib import get_close_matches
from typing import Any, Self, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError

from fourfold import InputError


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Validate arguments.

        A null counts as left out, since some models must fill in every one.
        """
        if unknown := [name for name in given if name not in cls.model_fields]:
            raise InputError("; ".join(map(cls._unknown_argument_message, unknown)))
        values = {
            name: cls._coerce_container(name, v) for name, v in given.items() if v is not None
        }
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError("; ".join(map(_describe_problem, error.errors()))) from None

    @classmethod
    def _unknown_argument_message(cls, name: str) -> str:
        near = get_close_matches(name, cls.model_fields, n=1)
        advice = f"did you mean {near[0]}?" if near else f"use {', '.join(cls.model_fields)}"
        return f"{name:.60}: no such argument; {advice}"

    @classmethod
    def _coerce_container(cls, name: str, value: object) -> object:
        """Accept a list or object that was sent as a JSON string, and one item sent for a list."""
        container = get_origin(cls.model_fields[name].annotation)
        if container not in (list, dict) or not isinstance(value, str):
            return value
        with suppress(ValueError, RecursionError):
            if isinstance(parsed := json.loads(value), container):
                return parsed
        return [value] if container is list else value


def _describe_problem(problem: Mapping[str, Any]) -> str:
    cause: str = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "literal_error":
        cause = f"{problem['input']!r:.60} is not one of {problem['ctx']['expected']}"
    if problem["type"] == "extra_forbidden":
        cause = "no such field"
    # Name the list item and its field. Deeper parts of the location are pydantic's own names.
    name, *inner = problem["loc"] or ("",)
    if len(inner) > 1 and isinstance(inner[0], int):
        name = f"{name}[{inner[0]}].{inner[1]!s:.60}"
    return f"{name}: {cause}" if name else cause
