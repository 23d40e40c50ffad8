"""Finds the key that each line of a configuration file belongs to.

It goes by indentation and section lines, and parses nothing. So it also reads a template, which is
not valid until it is rendered.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from fourfold_services.sources.code.symbols import Symbol, indent_of
from fourfold_services.sources.config import safe_values
from fourfold_services.sources.config.formats import YAML, Format

_SECTION = re.compile(r"\[\[?(?P<name>[^\[\]=,]{1,200})\]\]?\s*$")
_BLOCK_SCALAR = re.compile(r"[|>][-+\d]{0,2}$")
_TEMPLATE_LINE = re.compile(r"\s*(?:\{\{|\{%|<%)")
_DEFINITION = re.compile(r"\{\{-? *define \"([\w.-]+)\"")
_ITEM = re.compile(r"\s*(?:- +)+")
_SECRET_KIND = re.compile(r"kind: *[\"']?\w*Secret")
#: Deeper keys add nothing to a path, and would make a file's paths grow with its square.
_MAX_DEPTH = 12


@dataclass(frozen=True)
class Setting:
    """One line of a configuration file."""

    keys: tuple[str, ...]
    """The keys above it, and its own if it has one."""
    head: str
    """The line up to its value."""
    value: str
    format: Format
    has_key: bool
    is_secret: bool
    """Its key, one above it or its file says that it holds secrets."""
    in_text: bool = False
    """It is a line of a longer value, such as a script."""


def find_settings(path: PurePosixPath, code: Sequence[str], format: Format) -> dict[int, Setting]:
    """Return the setting on each line that is not blank, by the line's number."""
    key_pattern, found = re.compile(format.key), dict[int, Setting]()
    secret_file = safe_values.is_secret_file(path)
    holds_secrets = any(map(_SECRET_KIND.match, code))
    above: list[tuple[int, str]] = []
    text_indent: int | None = None
    for number, written in enumerate(code, 1):
        if not (line := written.rstrip()):
            continue
        item = _ITEM.match(line) if format is YAML else None
        # A list's items may stand at the indentation of their key.
        indent = indent_of(line) + bool(item)
        in_text = text_indent is not None and indent_of(line) > text_indent
        match = None if in_text else key_pattern.match(line)
        head = line[: match.end() if match else item.end() if item else -len(line.lstrip())]
        if format.has_sections and (section := _SECTION.match(line)):
            above, head, match = [(-1, section["name"].replace('"', ""))], line, section
        elif defined := _DEFINITION.match(line):
            above = [(-1, defined[1])]
        elif not (in_text or _TEMPLATE_LINE.match(line)):
            above = [pair for pair in above if pair[0] < indent][:_MAX_DEPTH]
            own = item.end() if item else indent
            above += [(own, match["key"].strip("\"'"))] if match else []
            text_indent = None
            if format is YAML and _BLOCK_SCALAR.match(line, len(head)):
                text_indent = own if match else indent - 1
        keys = tuple(key for _, key in above)
        is_secret = (
            secret_file
            or (not format.lists_names and any(map(safe_values.is_secret_key, keys)))
            or (holds_secrets and keys[:1] not in (("kind",), ("apiVersion",), ("metadata",)))
        )
        value = line[len(head) :]
        found[number] = Setting(keys, head, value, format, bool(match), is_secret, in_text)
    return found


def key_symbols(settings: Mapping[int, Setting]) -> list[Symbol]:
    """Return the path of each key, with the lines that it spans."""
    found: list[Symbol] = []
    around: list[tuple[tuple[str, ...], Symbol]] = []
    for number, setting in settings.items():
        kept = setting.keys[: len(setting.keys) - setting.has_key]
        around = [(keys, symbol) for keys, symbol in around if keys == kept[: len(keys)]]
        if setting.keys and (not around or around[-1][0] != setting.keys):
            found.append(Symbol(".".join(setting.keys), number, number))
            around.append((setting.keys, found[-1]))
        for _, symbol in around:
            symbol.last = number
    return found
