"""Finds the key that each line of a configuration file belongs to.

It goes by indentation and section lines, and parses nothing. So it also reads a template, which is
not valid until it is rendered.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePosixPath

from fourfold_services.sources.code.symbols import Symbol, indent_of
from fourfold_services.sources.config import safe_values
from fourfold_services.sources.config.formats import YAML, Format

_SECTION = re.compile(r"\[\[?(?P<name>[^\[\]=,]{1,200})\]\]?\s*$")
_BLOCK_SCALAR = re.compile(r"[|>][-+\d]{0,2}$")
_TEMPLATE_LINE = re.compile(r"\s*(?:\{\{|\{%|<%)")
_DEFINITION = re.compile(r"\{\{-? *define \"([\w.-]+)\"")
_ITEM = re.compile(r"\s*(?:- +)+")
#: An item of a list is known by the value of such a key, if it comes first.
_NAMING_KEYS = ("name", "job_name", "alert")
_ITEM_NAME = re.compile(r"[\"']?[\w(][\w ,.:/()+-]{0,80}[\"']?")
_SECRET_KIND = re.compile(r"[ -]{0,4}kind: *[\"']?\w*Secret")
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
    walk, found = _Walk(format), dict[int, Setting]()
    secret_file = safe_values.is_secret_file(path) and not format.lists_names
    in_secret = _lines_of_secrets(code)
    for number, written in enumerate(code, 1):
        if line := written.rstrip():
            setting = walk.read(line)
            is_payload = setting.keys[:1] not in (("kind",), ("apiVersion",), ("metadata",))
            is_secret = secret_file or (number in in_secret and is_payload)
            found[number] = replace(setting, is_secret=True) if is_secret else setting
    return found


def _lines_of_secrets(code: Sequence[str]) -> set[int]:
    """Return the numbers of the lines of each YAML document that holds a Kubernetes Secret."""
    breaks = [0, *(n for n, line in enumerate(code) if line.startswith("---")), len(code)]
    return {
        number
        for start, end in pairwise(breaks)
        if any(map(_SECRET_KIND.match, code[start:end]))
        for number in range(start + 1, end + 1)
    }


class _Walk:
    """Reads a file's lines in order, and knows the keys above the next one."""

    def __init__(self, format: Format) -> None:
        self._format = format
        self._key = re.compile(format.key)
        self._above: list[tuple[int, str]] = []
        self._text_indent: int | None = None

    def read(self, line: str) -> Setting:
        indent, margin = indent_of(line), len(line) - len(line.lstrip())
        if self._format.has_sections and (section := _SECTION.match(line)):
            self._above, self._text_indent = [(-1, section["name"].replace('"', ""))], None
            return self._setting(line, len(line), has_key=True)
        if self._text_indent is not None and indent > self._text_indent:
            return self._setting(line, margin, in_text=True)
        if defined := _DEFINITION.match(line):
            self._above = [(-1, defined[1])]
        if _TEMPLATE_LINE.match(line):
            return self._setting(line, margin, has_key=bool(defined))
        item = _ITEM.match(line) if self._format is YAML else None
        # A list's items may stand at the indentation of their key.
        self._above = [pair for pair in self._above if pair[0] < indent + bool(item)][:_MAX_DEPTH]
        self._text_indent, start = None, item.end() if item else margin
        match = self._key.match(line)
        if not match or safe_values.RANDOM.search(match["key"]):
            self._text_indent = indent if item and _BLOCK_SCALAR.match(line, start) else None
            return self._setting(line, start)
        key, value = match["key"].strip("\"'"), line[match.end() :]
        if item and key in _NAMING_KEYS and _ITEM_NAME.fullmatch(value) and not self._is_secret():
            self._above.append((indent + 1, value.strip("\"'")))
            return self._setting(line, len(line), has_key=True)
        self._above.append((start if item else indent, key))
        continues = self._format.has_sections and value[:1] not in ("[", "{") and "=" in match[0]
        if (continues and self._is_secret()) or _BLOCK_SCALAR.match(value):
            self._text_indent = self._above[-1][0]
        return self._setting(line, match.end(), has_key=True)

    def _setting(
        self, line: str, start: int, *, has_key: bool = False, in_text: bool = False
    ) -> Setting:
        keys = tuple(key for _, key in self._above)
        return Setting(
            keys, line[:start], line[start:], self._format, has_key, self._is_secret(), in_text
        )

    def _is_secret(self) -> bool:
        return any(safe_values.is_secret_key(key) for _, key in self._above)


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
