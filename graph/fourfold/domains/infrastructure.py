"""What runs, and what happened to it."""

import re

from fourfold.domains.declaration import Attribute, Construction, Domain, Ranking, Trigger
from fourfold.model.records import Version

_LOW_SEVERITY = re.compile(
    r"(?:sev(?:erity)?|p|s)?\W?[3-9]|low|minor|trivial|info\w*|warning", re.I
)
_REHEARSAL = r"staging|stage|dev(?:elopment)?|test(?:ing)?|sandbox|qa|uat|preview|pre-?prod|local"
_REHEARSAL_ENVIRONMENT = re.compile(rf"\b(?:{_REHEARSAL})\b", re.IGNORECASE)
_REHEARSAL_IN_TITLE = re.compile(
    rf"\b(?:staging|sandbox|pre-?prod)\b|\b(?:in|on) (?:the )?(?:dev|qa|uat)\b"
    rf"|\b(?:{_REHEARSAL}) (?:environment|env|cluster)\b",
    re.IGNORECASE,
)


def _rehearsal(version: Version) -> bool:
    """Whether it happened away from production."""
    if environments := version.strings("environment"):
        return all(map(_REHEARSAL_ENVIRONMENT.search, environments))
    production = re.search(r"\b(?:prod|production|live)\b", version.title, re.IGNORECASE)
    return bool(_REHEARSAL_IN_TITLE.search(version.title)) and not production


def _construct(kind: str, version: Version) -> Construction:
    tags = ["non-production"] if _rehearsal(version) else []
    if kind == "incident":
        minor = tags or any(map(_LOW_SEVERITY.fullmatch, version.strings("severity")))
        tags.append("minor" if minor else "significant")
    facts = [
        f"{name} {', '.join(values)}"
        for name in ("service", "environment", "severity")
        if (values := version.strings(name))
    ]
    return Construction(tuple(tags), f"{kind.capitalize()}: {'; '.join(facts)}." if facts else "")


INFRASTRUCTURE = Domain(
    name="infrastructure",
    holds="configuration, deploys and incidents",
    own_kinds=("config", "deploy", "incident"),
    default_kind="fact",
    attributes={
        "service": Attribute("the service concerned", "texts"),
        "environment": Attribute("such as production or staging", "texts"),
        "severity": Attribute("sev1 (worst) to sev4"),
        "commits": Attribute("the shas that a deploy shipped", "texts"),
    },
    construct=_construct,
    triggers=(
        Trigger("incident", ("config", "deploy"), ("incident",), "Incident", caveat=True),
        Trigger("config change", ("config", "incident"), ("config",), "Later configuration"),
        Trigger("deploy", ("config", "deploy", "incident"), ("deploy",), "Later deploy"),
    ),
    ranking=Ranking(same_episode=0.15, half_life_days=3),
)
