"""Makes the draft of a configured service or resource.

Any setting may hold a secret, under any name. So a value is kept only if its setting is known to
hold none, or if it is a number or a boolean outside the settings in which secrets are kept.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from pydantic import JsonValue

from fourfold.model.drafts import Citation, Draft
from fourfold.text.mentions import names_in
from fourfold_services.sources import json_fields
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.files import SourceFile

#: The most settings listed: enough for any workload. It also limits what YAML's aliases can
#: multiply.
_MAX_SETTINGS = 150
_MAX_DEPTH = 12
_MAX_VALUE = 200

#: Settings that may hold secrets. Only the names inside them are kept.
_PRIVATE = re.compile(
    r"(?:^|_)(?:env|environment|variables|vars|(?:string_|binary_)?data|args|command|entrypoint|script"
    r"|run|test|with|headers|annotations|labels|options|parameters?|values?|set|default|inputs"
    r"|app_settings|auth|pin|keys?|pass|pwd)$|pass(?:word|wd|phrase|code)|secret|token|credential"
    r"|sensitive"
)
#: Settings whose values are known to be safe to keep.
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


def config_draft(
    file: SourceFile,
    title: str,
    settings: object,
    *,
    part: str | None = None,
    service: str = "",
    namespace: str = "",
    source_text: str = "",
) -> Draft:
    """Return the draft of one service, resource or workflow.

    `source_text` is its part of the file, whose comments may cite records and tickets.
    """
    lines = list(islice(_setting_lines(settings, ()), _MAX_SETTINGS + 1))
    lines[_MAX_SETTINGS:] = ["…"] * (len(lines) > _MAX_SETTINGS)
    attributes: dict[str, JsonValue] = {"service": service} if service else {}
    if place := _ENVIRONMENT.search(f"{namespace} {file.path}".lower()):
        spelled = {"prod": "production", "dev": "development"}
        attributes["environment"] = spelled.get(place[0], place[0])
    return Draft(
        domain="infrastructure",
        kind="config",
        part=part and clip(part, 2 * _MAX_VALUE),
        title=clip(title, _MAX_VALUE),
        content="\n".join([title, *dict.fromkeys(filter(None, lines))]),
        at=file.created,
        attributes=attributes,
        citations=_comment_citations(source_text),
    )


def _setting_lines(value: object, keys: tuple[str, ...]) -> Iterator[str]:
    """Yield one line for each setting. An empty setting yields "", so it still counts towards the
    limit.
    """
    name = ".".join(step for step in keys if step not in ("spec", "template"))
    last = re.sub(r"(?<=[a-z])(?=[A-Z])|[-.]", "_", keys[-1]).lower() if keys else ""
    if len(keys) > _MAX_DEPTH or value in ({}, []):
        yield ""
    elif _PRIVATE.search(last) and not (last == "environment" and _is_environment(value)):
        names = ", ".join(islice(filter(None, _names(value)), _MAX_SETTINGS))
        yield f"{name}: sets {names}" if names else f"{name} is set"
    elif isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _setting_lines(inner, (*keys, clip(str(key), _MAX_VALUE)))
    elif isinstance(value, list):
        for inner in value:
            yield from _setting_lines(inner, (*keys, "")[: len(keys) + isinstance(inner, list)])
    elif shown := _safe_value(last, value):
        yield f"{name}: {shown}"
    else:
        yield name if value is None else f"{name} is set"


def _is_environment(value: object) -> bool:
    """Whether the value names an environment. In a CI job, `environment` says where it deploys."""
    return isinstance(value, str) and bool(_ENVIRONMENT.fullmatch(value))


def _names(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from (clip(str(key), _MAX_VALUE) for key in value)
    for item in value if isinstance(value, list) else ():
        assigned = re.match(r"([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*)=(?!=|$)", json_fields.text(item))
        yield assigned[1] if assigned else json_fields.text(item, "name")


def _safe_value(key: str, value: object) -> str:
    """Return the value as text if it is safe to keep, and "" if not."""
    text = str(value).lower() if isinstance(value, bool) else json_fields.text(value)
    if reference := _REFERENCE.fullmatch(text):
        return reference[1]
    is_public = _PUBLIC.search(key) and "\n" not in text
    return clip(text, _MAX_VALUE) if is_public or _HARMLESS.fullmatch(text) else ""


def _comment_citations(source_text: str) -> tuple[Citation, ...]:
    """Return citations of the records and tickets that the comments name.

    The comments' own words are not quoted, because one may be a password that was commented out.
    """
    comments = "\n".join(re.findall(r"(?:^|\s)# ([^=\n]*)$", source_text, re.M))
    names = (
        f"ADR-{name.value}" if name.family == "adr" else name.value.upper()
        for name, _ in names_in(comments)
        if name.family in ("adr", "ref")
    )
    return tuple(Citation(target=name, quote=f"# {name}") for name in dict.fromkeys(names))
