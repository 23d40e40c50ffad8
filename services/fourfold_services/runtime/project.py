"""The context in which a command runs: its repository, its settings, and their memory."""

import getpass
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from fourfold import LLM, FourfoldError, InputError
from fourfold.errors import validating
from fourfold_services.config import settings, trust
from fourfold_services.git.checkout import Checkout, find_checkout
from fourfold_services.git.commands import output_or_none
from fourfold_services.runtime.opening import configured_llm, open_memory
from fourfold_services.runtime.store_location import NoStoreError as NoStoreError
from fourfold_services.runtime.store_location import StoreLocation

if TYPE_CHECKING:
    from fourfold import Draft
    from fourfold.memory import MemoryAPI


@dataclass(frozen=True)
class ProjectContext:
    root: Path
    """The top of the checkout; outside one, the folder that the command was given."""
    checkout: Checkout | None
    settings: settings.Settings
    flags: Mapping[str, object] = field(repr=False)
    """The settings that came from the command line."""
    local: bool = True
    """Whether the caller works in this checkout. A caller with a token works elsewhere."""
    ignored: tuple[str, ...] = ()
    """The settings of `fourfold.toml` that have no effect until the user trusts them."""
    _names: dict[str, str] = field(default_factory=dict, repr=False, compare=False)
    """Caches the store's name for the checkout under "repo". Copies of the context share it."""

    @classmethod
    def find(cls, folder: Path | None = None, **flags: object) -> Self:
        # Claude Code may start a server in any folder, but names the project's in this variable.
        folder = settings.expand_user(folder or os.environ.get("CLAUDE_PROJECT_DIR") or ".")
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder")
        checkout = find_checkout(folder)
        root = checkout.root if checkout else folder.resolve()
        file = _settings_file(root, checkout)
        given = {name: value for name, value in flags.items() if value is not None}
        values, ignored = file.split(settings.read(file.path), settings.overrides(given))
        return cls(root, checkout, settings.load(file.path, values, given), given, ignored=ignored)

    @property
    def settings_file(self) -> trust.SettingsFile:
        return _settings_file(self.root, self.checkout)

    @property
    def trust_notice(self) -> str | None:
        return trust.notice(self.settings_file.path, self.ignored) if self.ignored else None

    @property
    def repo(self) -> str | None:
        """The name by which the store knows this checkout."""
        if not self.checkout:
            return None
        if "repo" not in self._names:
            with suppress(FourfoldError):  # A new store will take the checkout's own name.
                self.open().close()
        return self._names.get("repo", self.checkout.repo)

    @property
    def thread(self) -> str | None:
        """The current branch, which is the default name for a thread of work."""
        return self._git("symbolic-ref", "--quiet", "--short", "HEAD")

    @property
    def head(self) -> str | None:
        return self._git("rev-parse", "--verify", "--quiet", "HEAD")

    @property
    def store_name(self) -> str:
        """The store's path or URL, without credentials."""
        return settings.without_credentials(self._location.address)

    @property
    def service(self) -> str | None:
        """The URL of the team service, if that is used in place of a store."""
        return self._location.service

    @cached_property
    def author(self) -> str | None:
        return self.settings.author or output_or_none(self.root, "config", "user.email") or _login()

    @property
    def llm(self) -> LLM | None:
        return configured_llm(self._location)

    def open(self, *, create: bool = False) -> "MemoryAPI":
        """Open the memory.

        Only a caller that is about to write should set `create`, so that a question leaves no file
        behind.
        """
        from fourfold.memory import context_of
        from fourfold_services.runtime.identify import look_up
        from fourfold_services.runtime.repository_evidence import RepositoryEvidence

        memory = open_memory(self._location, self._viewer, create)
        try:
            if self.settings.store is None:
                context_of(memory).move_personal_notes()
            if self.checkout and self.local and not self._location.is_personal:
                evidence = RepositoryEvidence(
                    self.root, self.checkout, owns_store=self.settings.store is None
                )
                self._names["repo"] = look_up(memory, evidence)
                memory.work_in(self._names["repo"])
        except BaseException:
            memory.close()
            raise
        return memory

    def draft(self, source: str, fields: Mapping[str, Any]) -> "Draft":
        """Build a draft with this repository and author, and with paths relative to the root."""
        from fourfold import Draft

        origin = {"repo": self.repo, "author": self.author, "source": source}
        given = {name: value for name, value in fields.items() if value is not None}
        if isinstance(paths := given.get("attributes", {}).get("paths"), list):
            paths = [self.relative_path(path) if isinstance(path, str) else path for path in paths]
            given["attributes"] = given["attributes"] | {"paths": paths}
        with validating():
            return Draft.model_validate(given | origin)

    def relative_path(self, path: str) -> str:
        """Make an absolute path in this repository relative to its root.

        Any other path is unchanged.
        """
        if "\0" in path or not Path(path).is_absolute():
            return path
        resolved = Path(os.path.realpath(Path(path).parent), Path(path).name)
        return resolved.relative_to(self.root).as_posix() if self.root in resolved.parents else path

    def _git(self, *arguments: str) -> str | None:
        return output_or_none(self.root, *arguments) if self.checkout and self.local else None

    @property
    def _location(self) -> StoreLocation:
        return StoreLocation(self.root, self.checkout, self.settings)

    @property
    def _viewer(self) -> str | None:
        own = self._location.is_personal and not self.settings.author
        return self.settings.project[1:] if own else self.author


def _settings_file(root: Path, checkout: Checkout | None) -> trust.SettingsFile:
    """Return the repository's settings file. A worktree without one uses its main checkout's."""
    file = root / settings.FILE_NAME
    if checkout and not file.exists():
        file = checkout.main_root / settings.FILE_NAME
    return trust.SettingsFile(file, checkout)


def _login() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return None
