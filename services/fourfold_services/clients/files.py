"""Changing a configuration file that belongs to someone else."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fourfold import InputError
from fourfold_services.clients import jsonc, toml

_BOM = "\ufeff"


class EditedFile:
    """Edits gather in memory, so that nothing is written until every file has been understood."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notices: list[str] = []
        try:
            self._saved = path.read_bytes().decode() if path.exists() else ""
        except OSError as error:
            raise self._refusal(error.strerror) from None
        except ValueError:
            raise self._refusal("it is not UTF-8") from None
        self._text = self._saved.removeprefix(_BOM)

    def save(self) -> bool:
        """Whether it changed. A client that reads it meanwhile sees all of the old or the new."""
        text = _BOM * self._saved.startswith(_BOM) + self._text
        if text == self._saved:
            return False
        target = self.path.resolve()  # A link into someone's dotfiles stays a link.
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=target.parent) as folder:
                draft = Path(folder, target.name)
                draft.write_bytes(text.encode())
                if target.exists():
                    shutil.copymode(target, draft)
                draft.replace(target)
        except OSError as error:
            raise InputError(f"{self.path}: cannot be written: {error.strerror}") from None
        return True

    def _refusal(self, cause: object) -> InputError:
        return InputError(f"{self.path}: {cause}. Nothing was changed; mend it and try again.")


class ConfigFile(EditedFile):
    """JSON or TOML, edited a key at a time."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._format = toml if path.suffix == ".toml" else jsonc
        if self._format is jsonc and not self._text.strip():
            self._text = "{}\n"
        try:
            self._format.read(self._text)
        except ValueError as error:
            raise self._refusal(error) from None

    def table(self, *path: str) -> dict[str, Any] | None:
        """The object or table at that place, if there is one."""
        found = self._format.read(self._text)
        for depth in range(len(path) + 1):
            if not isinstance(found, dict):
                raise self._refusal(f"{'.'.join(path[:depth]) or 'it'} is not a table of keys")
            if depth == len(path):
                return found
            if path[depth] not in found:
                break
            found = found[path[depth]]
        return None

    def put(self, path: Sequence[str], value: object) -> None:
        holder = self.table(*path[:-1])
        if holder is None:
            self.put(path[:-1], {path[-1]: value})
        elif holder.get(path[-1]) != value:
            self._become(self._format.put(self._text, path, value))

    def remove(self, path: Sequence[str]) -> None:
        if path[-1] in (self.table(*path[:-1]) or {}):
            self._become(self._format.remove(self._text, path))

    def _become(self, text: str) -> None:
        try:
            self._format.read(text)
        except ValueError:
            raise self._refusal("its layout cannot be edited safely") from None
        self._text = text
