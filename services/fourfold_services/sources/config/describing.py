"""A service or a resource as a note.

Any setting may hold a secret, under any name. So a value is written down only if its setting is
known to hold none, or if it is a number or a switch outside the places where secrets are kept.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from pydantic import JsonValue

from fourfold.model.drafts import Citation, Draft
from fourfold.text.mentions import names_in
from fourfold_services.sources import loose
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.files import SourceFile

#: Enough for any workload. It also bounds what YAML's aliases can multiply.
_MOST_SETTINGS = 150
_DEEPEST = 12
_VALUE = 200

#: Of these, only the names inside are kept.
_PRIVATE = re.compile(
    r"(?:^|_)(?:env|environment|variables|vars|(?:string_|binary_)?data|args|command|entrypoint|script"
    r"|run|test|with|headers|annotations|labels|options|parameters?|values?|set|default|inputs"
    r"|app_settings|auth|pin|keys?|pass|pwd)$|pass(?:word|wd|phrase|code)|secret|token|credential"
    r"|sensitive"
)
_PUBLIC = re.compile(
    r"(?:^|_)(?:image|build|context|dockerfile|name|namespace|kind|type|class|engine|version|runtime"
    r"|regions?|zones?|location|size|tier|sku|family|source|cpus?|memory|storage|mem_limit|ports?"
    r"|protocol|hosts?|path|restart|policy_name|restart_policy|condition|schedule|cron|depends_on"
    r"|networks|volumes|profiles|modes?|timeout|interval|period|retention|window|bucket|identifier"
    r"|description|on|uses|needs|stages?|branches|services|app|max_surge|max_unavailable|strategy"
    r"|min_available|expose|links|extends)$"
)
_HARMLESS = re.compile(r"-?\d{1,7}(?:\.\d{1,3})?|true|false", re.I)
_REFERENCE = re.compile(r"\$\{([A-Za-z_][\w-]*(?:\.[\w*-]+|\[\d+\])+)\}")
_ENVIRONMENT = re.compile(
    r"(?<![a-z])(?:pre-?prod|prod(?:uction)?|staging|dev(?:elopment)?|sandbox|uat|qa)(?![a-z])"
)


def config(
    file: SourceFile,
    title: str,
    settings: object,
    *,
    part: str | None = None,
    service: str = "",
    namespace: str = "",
    written: str = "",
) -> Draft:
    """`written` is its own stretch of the file, whose comments may cite records and tickets."""
    lines = list(islice(_settings(settings, ()), _MOST_SETTINGS + 1))
    lines[_MOST_SETTINGS:] = ["…"] * (len(lines) > _MOST_SETTINGS)
    attributes: dict[str, JsonValue] = {"service": service} if service else {}
    if place := _ENVIRONMENT.search(f"{namespace} {file.path}".lower()):
        spelled = {"prod": "production", "dev": "development"}
        attributes["environment"] = spelled.get(place[0], place[0])
    return Draft(
        domain="infrastructure",
        kind="config",
        part=part and clip(part, 2 * _VALUE),
        title=clip(title, _VALUE),
        content="\n".join([title, *dict.fromkeys(filter(None, lines))]),
        at=file.created,
        attributes=attributes,
        citations=_cited(written),
    )


def _settings(value: object, trail: tuple[str, ...]) -> Iterator[str]:
    """One line a setting. A setting with nothing to say still counts towards the limit."""
    name = ".".join(step for step in trail if step not in ("spec", "template"))
    last = re.sub(r"(?<=[a-z])(?=[A-Z])|[-.]", "_", trail[-1]).lower() if trail else ""
    if len(trail) > _DEEPEST or value in ({}, []):
        yield ""
    elif _PRIVATE.search(last) and not (last == "environment" and _is_environment(value)):
        names = ", ".join(islice(filter(None, _names(value)), _MOST_SETTINGS))
        yield f"{name}: sets {names}" if names else f"{name} is set"
    elif isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _settings(inner, (*trail, clip(str(key), _VALUE)))
    elif isinstance(value, list):
        for inner in value:
            yield from _settings(inner, (*trail, "")[: len(trail) + isinstance(inner, list)])
    elif shown := _shown(last, value):
        yield f"{name}: {shown}"
    else:
        yield name if value is None else f"{name} is set"


def _is_environment(value: object) -> bool:
    """In a CI job, `environment` names where it deploys."""
    return isinstance(value, str) and bool(_ENVIRONMENT.fullmatch(value))


def _names(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from (clip(str(key), _VALUE) for key in value)
    for item in value if isinstance(value, list) else ():
        assigned = re.match(r"([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*)=(?!=|$)", loose.text(item))
        yield assigned[1] if assigned else loose.text(item, "name")


def _shown(key: str, value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else loose.text(value)
    if reference := _REFERENCE.fullmatch(text):
        return reference[1]
    is_public = _PUBLIC.search(key) and "\n" not in text
    return clip(text, _VALUE) if is_public or _HARMLESS.fullmatch(text) else ""


def _cited(written: str) -> tuple[Citation, ...]:
    """Only the names: a comment may also be a password that was commented out."""
    comments = "\n".join(re.findall(r"(?:^|\s)# ([^=\n]*)$", written, re.M))
    names = (
        f"ADR-{name.value}" if name.family == "adr" else name.value.upper()
        for name, _ in names_in(comments)
        if name.family in ("adr", "ref")
    )
    return tuple(Citation(target=name, quote=f"# {name}") for name in dict.fromkeys(names))
