"""Finds the settings that a commit changed, and where a checkout has a setting today."""

import re
from collections import defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher
from pathlib import PurePosixPath

from fourfold.schema.domains.infrastructure import folded_setting, is_distinctive
from fourfold_services.sources.code.scanning import scan
from fourfold_services.sources.config.formats import format_of
from fourfold_services.sources.config.settings import find_settings

Keys = tuple[str, ...]

#: These change with every upgrade, and say nothing of how the system is set up.
_VERSION_KEY = re.compile(r"(?:app)?version|tag|digest|sha|ref|rev|image", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"^[ \t-]*(?:export )?([A-Za-z_][\w.-]{2,80}) *=", re.MULTILINE)


def is_configuration(path: str) -> bool:
    return format_of(PurePosixPath(path)) is not None


def settings_in(path: str, text: str) -> list[tuple[Keys, str]]:
    """Return the keys and the value of each line of a configuration file that has a value."""
    if not (format := format_of(PurePosixPath(path))):
        return []
    found = find_settings(PurePosixPath(path), scan(text, format.syntax).code, format).values()
    return [(one.keys, one.value.strip()) for one in found if one.keys and one.value.strip()]


def changed_settings(path: str, before: str, after: str) -> list[Keys]:
    old, new = settings_in(path, before), settings_in(path, after)
    changed = {
        keys: None
        for tag, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        if tag != "equal"
        for keys, value in (*old[a:b], *new[c:d])
        if "{{" not in value  # A template only passes a setting on.
    }
    return [keys for keys in changed if not _VERSION_KEY.fullmatch(keys[-1])]


def short_name(keys: Keys) -> str:
    """Return as much of a setting's path as tells it from others."""
    return ".".join(keys[-1:] if is_distinctive(keys[-1]) else keys[-2:])


class SettingIndex:
    """The files that have each setting, by every ending of its path."""

    def __init__(self, files: Iterable[tuple[str, str]]) -> None:
        self._found: dict[str, dict[str, str]] = defaultdict(dict)
        self._groups: dict[str, set[str]] = defaultdict(set)
        for path, text in files:
            names = _ASSIGNMENT.findall(text)
            for keys, _ in settings_in(path, text):
                names += (".".join(keys[start:]) for start in range(len(keys)))
                self._groups[path].update(keys[:-1])
            for name in names:
                self._found[folded_setting(name)][path] = name

    def find(self, name: str) -> dict[str, str]:
        """Return how each file spells a setting: `poolSize` may have become `pool_size`."""
        return self._found.get(folded_setting(name), {})

    def find_today(self, keys: Keys, path: str | None) -> dict[str, str]:
        """Find a setting that a file once had: there, in other files, or else its group there."""
        found = self.find(short_name(keys))
        if path not in found and not (found and any(map(is_distinctive, keys[-2:]))):
            parent = "".join(keys[-2:-1])
            has_group = path and is_distinctive(parent) and parent in self._groups[path]
            return {path: parent} if path and has_group else {}
        return {path: found[path]} if path and path in found else found
