"""The webhook providers: one module for each service that sends events.

To add one, write a module here that defines `PROVIDER`, an `EventProvider`, and add the module's
name to `PROVIDER_MODULES`. The service then takes its events at `/webhooks/<name>`.
"""

from collections.abc import Iterable
from importlib import import_module

from fourfold_services.sources.events.provider import EventProvider

PROVIDER_MODULES = (
    "github",
    "gitlab",
    "jira",
    "cdevents",
    "pagerduty",
    "alertmanager",
    "generic",
)


def load_providers(modules: Iterable[str]) -> dict[str, EventProvider]:
    """Import these modules of this package, and return their providers by name."""
    providers = (import_module(f"{__name__}.{module}").PROVIDER for module in modules)
    return {provider.name: provider for provider in providers}


PROVIDERS = load_providers(PROVIDER_MODULES)
