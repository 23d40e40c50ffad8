"""Settings: flags first, then `FOURFOLD_*` variables, then `fourfold.toml`."""

import re
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict

from fourfold.errors import InputError, explain
from fourfold.forgetting.policy import Forgetting
from fourfold.judges.llm.options import on_this_machine
from fourfold.model.times import Moment
from fourfold_services.sources.settings import SourceSettings
from fourfold_services.webhooks.settings import WebhookSettings

FILE_NAME = "fourfold.toml"
PREFIX = "FOURFOLD_"
NO_MODEL = "none"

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
    forgetting: Forgetting = Field(default_factory=Forgetting)

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value


def load(file: Path, flags: dict[str, Any]) -> Settings:
    """The file need not exist."""
    variables = EnvSettingsSource(Settings)()
    try:
        return Settings(**_read(file) | variables | flags)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        key, _, cause = explain(error).partition(";")[0].partition(": ")
        place = f"{PREFIX}{name.upper()}" if name in variables else f"{file}: {key}"
        raise InputError(f"{f'--{name}' if name in flags else place}: {cause}") from None


def expanded(path: str | Path) -> Path:
    """Like a shell, it leaves the `~name` of an unknown user as it is."""
    try:
        return Path(path).expanduser()
    except RuntimeError:
        return Path(path)


def is_url(store: str) -> bool:
    return _URL.match(store) is not None


def is_service(store: str) -> bool:
    return store.lower().startswith(("http://", "https://"))


def without_credentials(store: str) -> str:
    url = _URL.match(store)
    return url["scheme"] + url["place"] if url else store


def _read(file: Path) -> dict[str, Any]:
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
    if isinstance(url := values.get("llm_base_url"), str) and not on_this_machine(url):
        # The file comes with a clone, and the address would be sent the reader's own API key.
        raise InputError(
            f"{file}: llm_base_url: a file may name only this machine; "
            f"put another address in {PREFIX}LLM_BASE_URL"
        )
    return values | _anchored(values, file.parent)


def _anchored(values: Mapping[str, object], folder: Path) -> dict[str, str]:
    """The file's paths, as seen from anywhere."""
    paths = {
        name: folder / expanded(value)
        for name in ("store", "model", "neo4j_ca_file", "llm_prompts", "vault")
        if isinstance(value := values.get(name), str) and value.strip() and not is_url(value)
    }
    # A model's name on Hugging Face looks like a relative path too.
    return {name: str(path) for name, path in paths.items() if name != "model" or path.is_dir()}
