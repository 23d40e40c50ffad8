"""Settings: flags first, then `FOURFOLD_*` variables, then `fourfold.toml`."""

import re
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict

from fourfold.errors import InputError, explain
from fourfold.model.times import Moment
from fourfold.schema.retention_policy import Forgetting
from fourfold_services.config.sources import SourceSettings
from fourfold_services.config.webhooks import WebhookSettings

FILE_NAME = "fourfold.toml"
PREFIX = "FOURFOLD_"
NO_MODEL = "none"

_PATH_SETTINGS = ("store", "model", "neo4j_ca_file", "llm_prompts", "vault")
_URL = re.compile(r"(?P<scheme>[A-Za-z][\w+]+://)(?P<credentials>.*@)?(?P<place>[^?]*)", re.DOTALL)


class Settings(BaseSettings, SourceSettings, WebhookSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, frozen=True, str_strip_whitespace=True
    )

    store: str | None = Field(default=None, min_length=1, repr=False)
    project: str = Field(default="default", min_length=1)
    model: str = Field(default="auto", min_length=1)
    author: str | None = None
    neo4j_user: str | None = None
    neo4j_password: SecretStr | None = None
    neo4j_database: str | None = None
    neo4j_ca_file: str | None = None
    allowed_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    allow_unauthenticated: bool = False
    #: Requests a minute from one token or address. An agent makes a few dozen, an ingest hundreds.
    rate_limit: int = Field(default=12_000, ge=0, le=10**9)
    token: SecretStr | None = None
    vault: str | None = None
    merges_deploy_to: str = Field(default="", max_length=100)
    """The environment that the default branch is deployed to whenever it changes, if any."""
    now: Moment | None = None
    public_url: str | None = Field(default=None, pattern=r"^https?://[^/\s\"]+[^\s\"?#]*$")
    oidc_issuer: str | None = Field(default=None, pattern=r"^https?://")
    oidc_audience: str | None = None
    oidc_write_scope: str | None = None
    llm: str | None = None
    llm_base_url: str | None = Field(default=None, pattern=r"^https?://", repr=False)
    llm_api_key: SecretStr | None = None
    llm_timeout: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    llm_budget: float | None = Field(default=None, ge=0)
    llm_token_budget: int | None = Field(default=None, ge=0)
    llm_batch: int | None = Field(default=None, ge=1)
    llm_prompts: str | None = None
    #: What the service pulls, each as the arguments of `fourfold pull`.
    pull: Annotated[tuple[str, ...], NoDecode] = ()
    #: A pull that finds nothing takes eight requests, so this uses under 1% of GitHub's limit.
    pull_minutes: float = Field(default=15, ge=1, le=10**6)
    forgetting: Forgetting = Field(default_factory=Forgetting)

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("pull", mode="before")
    @classmethod
    def _split_at_commas(cls, value: object) -> object:
        return [*filter(str.strip, value.split(","))] if isinstance(value, str) else value


def overrides(flags: Mapping[str, object]) -> dict[str, Any]:
    """Return the settings from flags and variables, which override the file's."""
    return EnvSettingsSource(Settings)() | dict(flags)


def load(file: Path, values: Mapping[str, object], flags: Mapping[str, object]) -> Settings:
    """Build the settings from flags, variables, and those `values` of the file that take effect."""
    given = overrides(flags)
    paths = {name: path_of_setting(name, value, file.parent) for name, value in values.items()}
    anchored = {name: str(path) for name, path in paths.items() if path}
    try:
        return Settings(**{**values, **anchored, **given})
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        key, _, cause = explain(error).partition(";")[0].partition(": ")
        where = f"{PREFIX}{name.upper()}" if name in given else f"{file}: {key}"
        raise InputError(f"{f'--{name}' if name in flags else where}: {cause}") from None


def path_of_setting(name: str, value: object, folder: Path) -> Path | None:
    """Return the path that a setting names, relative to `folder`, or None if it names no path."""
    if (
        name not in _PATH_SETTINGS
        or not isinstance(value, str)
        or not value.strip()
        or is_url(value)
    ):
        return None
    if "\0" in value:
        raise InputError(f"{folder / FILE_NAME}: {name}: a path cannot hold a null character")
    path = folder / expand_user(value.strip())
    # A model's name on Hugging Face looks like a relative path too.
    return path if name != "model" or path.is_dir() else None


def printable_value(name: str, value: object) -> str:
    is_secret = SecretStr in get_args(Settings.model_fields[name].annotation)
    return "(hidden)" if is_secret else without_credentials(str(value))


def expand_user(path: str | Path) -> Path:
    """Expand `~` in a path. Like a shell, it leaves the `~name` of an unknown user as it is."""
    try:
        return Path(path).expanduser()
    except RuntimeError:
        return Path(path)


def is_url(store: str) -> bool:
    return _URL.match(store.strip()) is not None


def is_service(store: str) -> bool:
    return store.lower().startswith(("http://", "https://"))


def without_credentials(store: str) -> str:
    url = _URL.match(store)
    return url["scheme"] + url["place"] if url else store


def read(file: Path) -> dict[str, Any]:
    """Return the values in a settings file, or none if it does not exist."""
    try:
        values = tomllib.loads(file.read_text("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"{file}: {error}") from None
    except RecursionError:
        raise InputError(f"{file}: it is nested too deep") from None
    for key in values:
        if key not in Settings.model_fields:
            near = get_close_matches(key, Settings.model_fields, n=1) or Settings.model_fields
            raise InputError(f"{file}: {key!r} is not a setting; use {', '.join(near)}")
    if "token" in values:
        raise InputError(f"{file}: token: this file gets committed; put it in {PREFIX}TOKEN")
    return values
