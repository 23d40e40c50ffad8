"""A file for each sender. Each only turns events into drafts."""

from fourfold_services.sources.events.providers.alertmanager import ALERTMANAGER
from fourfold_services.sources.events.providers.cdevents import CDEVENTS
from fourfold_services.sources.events.providers.generic import GENERIC
from fourfold_services.sources.events.providers.github import GITHUB
from fourfold_services.sources.events.providers.gitlab import GITLAB
from fourfold_services.sources.events.providers.jira import JIRA
from fourfold_services.sources.events.providers.pagerduty import PAGERDUTY

PROVIDERS = {
    provider.name: provider
    for provider in (GITHUB, GITLAB, JIRA, CDEVENTS, PAGERDUTY, ALERTMANAGER, GENERIC)
}
