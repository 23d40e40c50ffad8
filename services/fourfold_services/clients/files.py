"""Edits the user's configuration files without disturbing the rest of their content."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fourfold import InputError
from fourfold_services.clients import jsonc, toml
from fourfold_services.config.atomic_files import replacing

_BOM = "\ufeff"


class EditedFile:
    """A file whose edits are kept in memory, so that none is saved until all have succeeded."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notices: list[str] = []
        try:
            self._saved = path.read_bytes().decode() if path.exists() else ""
        except OSError as error:
            raise self._edit_error(error.strerror) from None
        except ValueError:
            raise self._edit_error("it is not UTF-8") from None
        self._text = self._saved.removeprefix(_BOM)

    def save(self) -> bool:
        """Write the file atomically if it has changed. Returns whether it has."""
        text = _BOM * self._saved.startswith(_BOM) + self._text
        if text == self._saved:
            return False
        # Write through a symbolic link, such as one into the user's dotfiles.
        target = self.path.resolve()
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with replacing(target) as temporary:
                temporary.write_bytes(text.encode())
                if target.exists():
                    shutil.copymode(target, temporary)
        except OSError as error:
            raise InputError(f"{self.path}: cannot be written: {error.strerror}") from None
        return True

    def _edit_error(self, cause: object) -> InputError:
        return InputError(f"{self.path}: {cause}. Nothing was changed; fix it and try again.")


class ConfigFile(EditedFile):
    """A JSON or TOML file that is edited one key at a time."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._format = toml if path.suffix == ".toml" else jsonc
        if self._format is jsonc and not self._text.strip():
            self._text = "{}\n"
        try:
            self._format.read(self._text)
        except ValueError as error:
            raise self._edit_error(error) from None

    def table(self, *path: str) -> dict[str, Any] | None:
        """Return the object or table at a path of keys, or None."""
        found = self._format.read(self._text)
        for depth in range(len(path) + 1):
            if not isinstance(found, dict):
                raise self._edit_error(f"{'.'.join(path[:depth]) or 'it'} is not a table of keys")
            if depth == len(path):
                return found
            if path[depth] not in found:
                break
            found = found[path[depth]]
        return None

    def put(self, path: Sequence[str], value: object) -> None:
        parent = self.table(*path[:-1])
        if parent is None:
            self.put(path[:-1], {path[-1]: value})
        elif parent.get(path[-1]) != value:
            self._set_text(self._format.put(self._text, path, value))

    def remove(self, path: Sequence[str]) -> None:
        if path[-1] in (self.table(*path[:-1]) or {}):
            self._set_text(self._format.remove(self._text, path))

    def _set_text(self, text: str) -> None:
        try:
            self._format.read(text)
        except ValueError:
            raise self._edit_error("its layout cannot be edited safely") from None
        self._text = text
