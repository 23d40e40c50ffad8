"""Which settings of a `fourfold.toml` take effect.

The file comes with a clone, so a stranger may have written it. A setting needs the user's trust
unless it is listed here as harmless. Trust is given for one repository and for exact values.
"""

import hashlib
import json
import logging
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from fourfold.errors import InputError
from fourfold.inference.llm.options import is_agent
from fourfold_services.config import settings, store_files, user_files, variables
from fourfold_services.config.atomic_files import replacing
from fourfold_services.git.checkout import Checkout, find_checkout

_log = logging.getLogger(__name__)

#: Set to 1, this trusts every setting in the file. It is for CI, on a branch that the team
#: controls.
VARIABLE = f"{settings.PREFIX}TRUST"

#: These settings only say how notes are read and kept, or set a limit.
_HARMLESS = frozenset(
    {
        "forgetting",
        "issue_types",
        "llm_batch",
        "llm_budget",
        "llm_timeout",
        "llm_token_budget",
        "merges_deploy_to",
        "rate_limit",
        "services",
        "webhook_max_bytes",
    }
)
#: These values switch something off, or name the default.
_HARMLESS_VALUES = {"llm": ("none",), "model": ("none", "auto")}
#: Settings with the same prefix form a group, and this table joins some prefixes. If one allowed
#: setting changes or is removed, its whole group is ignored: without its `llm_base_url`, a local
#: model's name would send text to a provider.
_GROUPS = {"neo4j": "store", "project": "store"}


@dataclass(frozen=True)
class SettingsFile:
    """A repository's `fourfold.toml`, and the record of what the user has allowed in it."""

    path: Path
    checkout: Checkout | None

    def split(
        self, values: Mapping[str, object], overrides: Mapping[str, object]
    ) -> tuple[dict[str, object], tuple[str, ...]]:
        """Return the values that take effect, and the names of those that are ignored.

        `overrides` are the flags and variables. A value that one of them overrides is in neither.
        """
        wanted = {name: value for name, value in values.items() if name not in overrides}
        if variables.is_on(VARIABLE):
            return self._without_agent(wanted), ()
        allowed = self._allowed(values) if values.keys() - _HARMLESS else set()
        ignored = [
            name
            for name, value in wanted.items()
            if name not in allowed and not self._is_harmless(name, value)
        ]
        store = overrides.get("store") or ("store" not in ignored and values.get("store"))
        if "project" in ignored and self._is_own_project(wanted["project"], store):
            ignored.remove("project")
        taken = {name: wanted[name] for name in wanted if name not in ignored}
        return self._without_agent(taken), tuple(ignored)

    def allow(self, names: Collection[str] | None = None) -> dict[str, object]:
        """Trust these settings too, or all if none is named. Returns all that are now trusted."""
        values = settings.read(self.path)
        chosen = values.keys() - _HARMLESS if names is None else {*self._allowed(values), *names}
        record = {name: self._fingerprint(name, values[name]) for name in sorted(chosen)}
        try:
            self.record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(self.record) as temporary:
                temporary.write_text(json.dumps(record))
        except OSError as error:
            raise InputError(
                f"{self.record.parent}: cannot record your trust: {error.strerror}; "
                f"set {VARIABLE}=1 instead"
            ) from None
        return {name: values[name] for name in record}

    def revoke(self) -> None:
        self.record.unlink(missing_ok=True)

    @property
    def record(self) -> Path:
        return record_of(self.checkout.common_dir if self.checkout else self.path.parent)

    def _without_agent(self, values: dict[str, object]) -> dict[str, object]:
        """Leave out an `llm` that would run the user's agent, which even trust does not allow."""
        if not is_agent(str(values.get("llm"))):
            return values
        _log.warning(
            "Ignored llm in %s: only %sLLM can name your agent.", self.path, settings.PREFIX
        )
        return {name: value for name, value in values.items() if name != "llm"}

    def _allowed(self, values: Mapping[str, object]) -> set[str]:
        try:
            record = dict(json.loads(self.record.read_bytes()))
        except (OSError, ValueError, TypeError):
            return set()
        changed = {
            _group(name)
            for name, fingerprint in record.items()
            if name not in values or self._fingerprint(name, values[name]) != fingerprint
        }
        return {name for name in record if _group(name) not in changed}

    def _fingerprint(self, name: str, value: object) -> str:
        """Hash a setting's value.

        For a path this includes its target, since a pull can change a symbolic link.
        """
        leads_to = None
        if path := settings.path_of_setting(name, value, self.path.parent):
            real = Path(os.path.realpath(path))
            inside = real.is_relative_to(self.path.parent)
            leads_to = real.relative_to(self.path.parent) if inside else real
        return hashlib.sha256(json.dumps([value, leads_to], default=str).encode()).hexdigest()

    def _is_harmless(self, name: str, value: object) -> bool:
        if name == "store":
            return self._is_own_file(value)
        return name in _HARMLESS or str(value).lower() in _HARMLESS_VALUES.get(name, ())

    def _is_own_project(self, project: object, store: object) -> bool:
        """Whether a `project` setting is safe without trust.

        It is not in a store that repositories share, where it decides whose notes are written.
        """
        personal = str(project).strip().startswith("~")
        # A token is bound to one project, and the service refuses any other.
        return not personal and (
            not store or settings.is_service(str(store)) or self._is_own_file(store)
        )

    def _is_own_file(self, store: object) -> bool:
        """Whether the store is a file in this repository, not in a nested one, that git does not
        track.
        """
        root = self.path.parent
        if not (path := settings.path_of_setting("store", store, root)):
            return False
        real = Path(os.path.realpath(path))
        if root not in real.parents or ".git" in map(str.lower, real.relative_to(root).parts):
            return False
        holder = find_checkout(next(folder for folder in real.parents if folder.is_dir()))
        if holder is None or self.checkout is None:
            return holder is None
        return holder.root == root and not store_files.is_tracked(root, real)


def record_of(repository: Path) -> Path:
    """Return the path of a repository's trust record.

    `repository` is git's common directory, or else the folder that holds the settings.
    """
    return user_files.trust_folder() / f"{hashlib.sha256(os.fsencode(repository)).hexdigest()}.json"


def notice(file: Path, ignored: Collection[str]) -> str:
    return (
        f"Ignored {', '.join(ignored)} in {file}, which you have not trusted: read it, then run "
        f"`fourfold trust` (in CI, set {VARIABLE}=1)."
    )


def _group(name: str) -> str:
    prefix = name.partition("_")[0]
    return _GROUPS.get(prefix, prefix)
