"""Where a command runs: its repository, its settings, and the memory that they name."""

import getpass
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from fourfold import LLM, FourfoldError, InputError
from fourfold.errors import StoreError, validating
from fourfold.model import times
from fourfold_services import settings
from fourfold_services.sources.checkout import Checkout, ask, locate

if TYPE_CHECKING:
    from fourfold import Draft, Memory

_HOME = ".fourfold"
_STORE = "memory.db"


class NoStoreError(FourfoldError):
    """Something was to be read before anything was written."""


@dataclass(frozen=True)
class Workspace:
    root: Path
    """The top of the checkout; outside one, the folder that the command was given."""
    checkout: Checkout | None
    settings: settings.Settings
    flags: Mapping[str, object] = field(repr=False)
    """The settings that came from the command line."""
    local: bool = True
    """Whoever is asking works in this checkout. The holder of a token works elsewhere."""

    @classmethod
    def find(cls, folder: Path | None = None, **flags: object) -> Self:
        # Claude Code does not promise the folder in which it starts a server, but does name it.
        folder = settings.expanded(folder or os.environ.get("CLAUDE_PROJECT_DIR") or ".")
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder")
        checkout = locate(folder)
        root = checkout.root if checkout else folder.resolve()
        file = root / settings.FILE_NAME
        if checkout and not file.exists():
            file = checkout.main_root / settings.FILE_NAME
        given = {name: value for name, value in flags.items() if value is not None}
        return cls(root, checkout, settings.load(file, given), given)

    @property
    def repo(self) -> str | None:
        return self.checkout.repo if self.checkout else None

    @property
    def thread(self) -> str | None:
        """The branch, which names a thread of work unless the caller does."""
        return self._git("symbolic-ref", "--quiet", "--short", "HEAD")

    @property
    def head(self) -> str | None:
        return self._git("rev-parse", "--verify", "--quiet", "HEAD")

    @property
    def store_name(self) -> str:
        """Safe to print."""
        return settings.without_credentials(self._store)

    @property
    def service(self) -> str | None:
        """The team service's URL, if that stands in for a store."""
        return self._store if settings.is_service(self._store) else None

    @cached_property
    def author(self) -> str | None:
        return self.settings.author or ask(self.root, "config", "user.email") or _login()

    @property
    def llm(self) -> LLM | None:
        chosen, key = self.settings, self.settings.llm_api_key
        if self.service or not chosen.llm or chosen.llm.lower() == settings.NO_MODEL:
            return None  # A service has its own.
        given: dict[str, Any] = {
            "base_url": chosen.llm_base_url,
            "api_key": key.get_secret_value() if key else None,
            "timeout": chosen.llm_timeout,
            "budget": chosen.llm_budget,
            "token_budget": chosen.llm_token_budget,
            "batch": chosen.llm_batch,
            "prompts": settings.expanded(chosen.llm_prompts) if chosen.llm_prompts else None,
        }
        return LLM(chosen.llm, **{name: one for name, one in given.items() if one is not None})

    def open(self, *, create: bool = False) -> "Memory":
        """Only a caller that is about to write should `create`: a question leaves no file."""
        from fourfold import Memory, Neo4jAccess

        if self.service:
            from fourfold_services.remote.client import connect

            return connect(self.service, self.settings, self.repo)
        if not create and not settings.is_url(self._store) and not Path(self._store).exists():
            raise NoStoreError(
                f"Nothing is stored yet ({self._store} does not exist): "
                "run `fourfold ingest .` in a repository, or add a note."
            )
        if not (create or settings.is_url(self._store) or Path(self._store).stat().st_size):
            raise NoStoreError(
                f"{self._store} is an empty file. If it held notes, restore a backup; "
                "otherwise run `fourfold ingest .` in a repository, or add a note."
            )
        if create and self.settings.store is None:
            _keep_out_of_git(Path(self._store).parent)
        chosen, password = self.settings, self.settings.neo4j_password
        return Memory(
            self._store,
            chosen.project,
            model=None if chosen.model.lower() == settings.NO_MODEL else chosen.model,
            viewer=self.author,
            repo=self.repo,
            neo4j=Neo4jAccess(
                user=chosen.neo4j_user,
                password=password.get_secret_value() if password else None,
                database=chosen.neo4j_database,
                ca_file=chosen.neo4j_ca_file,
            ),
            llm=self.llm,
            forgetting=chosen.forgetting,
            clock=lambda: chosen.now or times.now(),
        )

    def draft(self, source: str, fields: Mapping[str, Any]) -> "Draft":
        """A note that was written here, by way of `source`."""
        from fourfold import Draft

        origin = {"repo": self.repo, "author": self.author, "source": source}
        given = {name: value for name, value in fields.items() if value is not None}
        if isinstance(paths := given.get("attributes", {}).get("paths"), list):
            paths = [self.from_root(path) if isinstance(path, str) else path for path in paths]
            given["attributes"] = given["attributes"] | {"paths": paths}
        with validating():
            return Draft.model_validate(given | origin)

    def from_root(self, path: str) -> str:
        """An absolute path in this repository, as notes spell it. Anything else is kept."""
        if "\0" in path or not Path(path).is_absolute():
            return path
        place = Path(os.path.realpath(Path(path).parent), Path(path).name)
        return place.relative_to(self.root).as_posix() if self.root in place.parents else path

    def _git(self, *arguments: str) -> str | None:
        return ask(self.root, *arguments) if self.checkout and self.local else None

    @property
    def _store(self) -> str:
        if self.settings.store is None:
            return str((self.checkout.main_root if self.checkout else self.root) / _HOME / _STORE)
        if settings.is_url(self.settings.store):
            return self.settings.store
        return str(settings.expanded(self.settings.store).absolute())


def _keep_out_of_git(folder: Path) -> None:
    """A `.gitignore` of its own spares the repository's."""
    try:
        folder.mkdir(exist_ok=True)
        if not (folder / ".gitignore").exists():
            (folder / ".gitignore").write_text("*\n")
    except OSError as error:
        raise StoreError(f"{folder}: {error.strerror}; name another place with --store") from None


def _login() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return None
