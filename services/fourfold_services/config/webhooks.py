"""The settings that say how events are verified and read."""

import os

from pydantic import BaseModel, Field, SecretStr, ValidationInfo, field_validator

#: GitHub and GitLab send nothing larger.
MAX_BODY = 25 * 2**20

_SECRETS = ("github_secret", "gitlab_secret", "jira_secret", "pagerduty_secret", "notify_url")


class WebhookSettings(BaseModel):
    github_secret: SecretStr | None = None
    gitlab_secret: SecretStr | None = None
    jira_secret: SecretStr | None = None
    pagerduty_secret: SecretStr | None = None
    notify_url: SecretStr | None = None
    webhook_max_bytes: int = Field(default=MAX_BODY, ge=1)
    services: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Each service, with the other names that tools know it by."""

    @field_validator(*_SECRETS)
    @classmethod
    def _require_variable(cls, value: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        """Refuse these settings in fourfold.toml.

        That file is committed and cloned, so it would publish a secret, or let its author send
        findings elsewhere.
        """
        variable = f"FOURFOLD_{info.field_name}".upper()
        if value is None:
            return None
        if not any(name.upper() == variable and os.environ[name] for name in os.environ):
            raise ValueError(f"this file gets committed, so put it in {variable}")
        text = value.get_secret_value().strip()
        if info.field_name == "notify_url" and not text.startswith(("http://", "https://")):
            raise ValueError("give an address that begins with https://")
        if not text:
            raise ValueError("must not be blank")
        return SecretStr(text)

    @field_validator("services", mode="before")
    @classmethod
    def _wrap_single_names(cls, value: object) -> object:
        if not isinstance(value, dict):
            return value
        return {name: [names] if isinstance(names, str) else names for name, names in value.items()}

    @field_validator("services")
    @classmethod
    def _reject_shared_names(
        cls, services: dict[str, tuple[str, ...]]
    ) -> dict[str, tuple[str, ...]]:
        meanings: dict[str, str] = {}
        for service, names in services.items():
            for name in (service, *names):
                if (other := meanings.setdefault(name.casefold(), service)) != service:
                    raise ValueError(f"{name!r} names both {other!r} and {service!r}")
        return services

    def service_for_alias(self, name: str) -> str | None:
        """Return the service that has this name or alias, or None."""
        for service, names in self.services.items():
            if name.casefold() in map(str.casefold, (service, *names)):
                return service
        return None
