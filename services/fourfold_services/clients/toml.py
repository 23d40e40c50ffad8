"""Edits one key of a TOML file, leaving its comments and layout as they are."""

import tomllib
from collections.abc import Sequence
from typing import Any

import tomlkit
from tomlkit.items import InlineTable


def read(text: str) -> Any:
    """Parse TOML. Raises ValueError, with the line and column."""
    return tomllib.loads(text)


def put(text: str, path: Sequence[str], value: object) -> str:
    document = tomlkit.parse(text)
    table = _parent_table(document, path)
    if isinstance(value, dict) and isinstance(table, InlineTable):
        inline = tomlkit.inline_table()
        inline.update(value)
        value = inline
    table[path[-1]] = value
    return tomlkit.dumps(document)


def remove(text: str, path: Sequence[str]) -> str:
    document = tomlkit.parse(text)
    del _parent_table(document, path)[path[-1]]
    return tomlkit.dumps(document)


def _parent_table(table: Any, path: Sequence[str]) -> Any:
    for name in path[:-1]:
        table = table[name]
    return table
