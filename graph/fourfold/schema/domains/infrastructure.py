"""The infrastructure domain: what runs, and what happened to it."""

import re

from fourfold.model.records import Version
from fourfold.model.releases import RELEASE, parse_release_name, release_tag
from fourfold.schema.domains.declaration import (
    BARE_DEPLOY,
    Attribute,
    Construction,
    Domain,
    Ranking,
    Trigger,
)

#: The attribute of an incident that lists the settings which caused it or were changed for it.
SETTINGS = "settings"
_MOST_SETTINGS = 30

_LOW_SEVERITY = re.compile(
    r"(?:sev(?:erity)?|p|s)?\W?[3-9]|low|minor|trivial|info\w*|warning", re.I
)
_NON_PRODUCTION = (
    r"staging|stage|dev(?:elopment)?|test(?:ing)?|sandbox|qa|uat|preview|pre-?prod|local"
)
#: As in `test2`, `eu_staging` and GitLab's `review/my-branch`.
NON_PRODUCTION_ENVIRONMENT = re.compile(
    rf"(?<![a-z])(?:{_NON_PRODUCTION}|stg|review|non-?prod\w*|pre-?release)(?![a-z])", re.IGNORECASE
)
#: Monitoring often has no field for the environment, and puts it in the service's name.
_NON_PRODUCTION_SERVICE = re.compile(r"(?<![a-z])(?:staging|stg|pre-?prod)(?![a-z])", re.IGNORECASE)
_PRODUCTION = ("prod", "prd", "live")
#: A tag or a merge with fewer words than this says no more than its version and its size.
_EXPLAINED_WORDS = 30
_NON_PRODUCTION_IN_TITLE = re.compile(
    rf"\b(?:staging|sandbox|pre-?prod)\b|\b(?:in|on) (?:the )?(?:dev|qa|uat)\b"
    rf"|\b(?:{_NON_PRODUCTION}) (?:environment|env|cluster)\b",
    re.IGNORECASE,
)


def environments(version: Version) -> frozenset[str]:
    names = (name.casefold() for name in version.strings("environment"))
    return frozenset("production" if name in _PRODUCTION else name for name in names)


def may_share_service(a: Version, b: Version) -> bool:
    """Return whether two notes may be about the same service and environment.

    `prod-eu` counts as compatible with `production`.
    """
    for ours, theirs in (
        [{name.casefold() for name in one.strings("service")} for one in (a, b)],
        [{name[:4] for name in environments(one)} for one in (a, b)],
    ):
        if ours and theirs and ours.isdisjoint(theirs):
            return False
    return ("non-production" in a.tags) == ("non-production" in b.tags)


def _is_non_production(version: Version) -> bool:
    """Return whether a note is about an environment other than production."""
    if stated := version.strings("environment"):
        return all(map(NON_PRODUCTION_ENVIRONMENT.search, stated))
    if (services := version.strings("service")) and all(
        map(_NON_PRODUCTION_SERVICE.search, services)
    ):
        return True
    production = re.search(r"\b(?:prod|production|live)\b", version.title, re.IGNORECASE)
    return bool(_NON_PRODUCTION_IN_TITLE.search(version.title)) and not production


def release_tags(version: Version) -> list[str]:
    """Return the tags by which a release is looked up."""
    name = parse_release_name(tag := release_tag(version))
    return [RELEASE] * bool(tag) + ([name.minor_tag] if name else [])


def is_distinctive(setting: str) -> bool:
    """Return whether a name has several words, as `pool_size` has, and so is no ordinary word."""
    return bool(re.search(r"[a-zA-Z\d][_.-][a-zA-Z]|[a-z][A-Z]", setting))


def folded_setting(name: str) -> str:
    """Return a setting's name in a form in which `poolSize` and `pool_size` are equal."""
    return re.sub(r"[\W_]", "", name).lower()


def setting_tag(name: str) -> str:
    """Return the tag by which an incident is looked up from a setting."""
    return f"setting:{folded_setting(name)}"


def _construct(kind: str, version: Version) -> Construction:
    tags = ["non-production"] if _is_non_production(version) else []
    if kind == "incident":
        minor = tags or any(map(_LOW_SEVERITY.fullmatch, version.strings("severity")))
        tags.append("minor" if minor else "significant")
        tags += map(setting_tag, filter(is_distinctive, version.strings(SETTINGS)[:_MOST_SETTINGS]))
    if kind == "deploy":
        is_bare = version.source == "git" and len(version.content.split()) < _EXPLAINED_WORDS
        tags += release_tags(version) + [BARE_DEPLOY] * is_bare
    facts = [
        f"{name} {', '.join(values)}"
        for name in ("service", "environment", "severity")
        if (values := version.strings(name))
    ]
    return Construction(tuple(tags), f"{kind.capitalize()}: {'; '.join(facts)}." if facts else "")


INFRASTRUCTURE = Domain(
    name="infrastructure",
    holds="configuration, deploys and incidents",
    default_kind="fact",
    attributes={
        "service": Attribute("the service concerned", "texts"),
        "environment": Attribute("such as production or staging", "texts"),
        "severity": Attribute("sev1 (worst) to sev4"),
        "commits": Attribute("the shas that a deploy shipped", "texts"),
        SETTINGS: Attribute("the settings that an incident concerned"),
    },
    construct=_construct,
    triggers=(
        Trigger("incident", "incident", "Incident", caveat=True),
        Trigger("config change", "config", "Later configuration"),
        Trigger("deploy", "deploy", "Later deploy"),
    ),
    ranking=Ranking(same_episode=0.15, half_life_days=3),
)
