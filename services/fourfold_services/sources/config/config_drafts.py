"""Makes the draft of a configured service or resource.

Any setting may hold a secret, under any name. So a value is kept only if its setting is known to
hold none, or if it is a number or a boolean outside the settings in which secrets are kept.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from pydantic import JsonValue

from fourfold.model.drafts import Draft
from fourfold_services.sources import json_fields
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.code import sections
from fourfold_services.sources.code.outline import Outline, settings_outline
from fourfold_services.sources.config import safe_values
from fourfold_services.sources.config.formats import YAML
from fourfold_services.sources.config.safe_lines import public_value
from fourfold_services.sources.files import SourceFile

#: The most settings listed: enough for any workload. It also limits what YAML's aliases can
#: multiply.
_MAX_SETTINGS = 150
_MAX_DEPTH = 12
_MAX_VALUE = 200

_KEY = re.compile(r"[\s-]*\"?([\w./-]+)\"? *[:={]")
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
    outline: Outline | None = None,
    span: tuple[int, int] | None = None,
) -> Draft:
    """Return the draft of one service, resource or workflow.

    It lists the settings, and then the comments in `span`, which is its first and last line in the
    file. By default that is all of a YAML file.
    """
    lines = list(islice(_setting_lines(settings, ()), _MAX_SETTINGS + 1))
    lines[_MAX_SETTINGS:] = ["…"] * (len(lines) > _MAX_SETTINGS)
    draft = Draft(
        domain="infrastructure",
        kind="config",
        part=part and clip(part, 2 * _MAX_VALUE),
        title=clip(title, _MAX_VALUE),
        content=title,
        at=file.created,
        attributes=({"service": service} if service else {}) | place_attributes(file, namespace),
    )
    outline = outline or settings_outline(file.path, file.text, YAML)
    first, last = span or (1, len(outline.bare))
    comments = [c for c in outline.comments if first <= c.lines[0] <= last]
    summary = [title, *dict.fromkeys(filter(None, lines))]
    # The summary names free-form settings, but gives none of their figures or flags.
    free = (s for s in outline.symbols if safe_values.is_free_form(s.name.rpartition(".")[2]))
    omitted = {n for s in free if first <= s.first <= last for n in range(s.first, s.last + 1)}
    plain = range(first, last + 1) if len(lines) > _MAX_SETTINGS else sorted(omitted)
    return sections.with_sections(
        draft,
        [
            _with_lines(summary, outline, first, last),
            *sections.setting_sections(outline, comments, plain, file.path.name),
        ],
    )


def spans_from(outline: Outline, starts: Sequence[int]) -> list[tuple[int, int]]:
    """Divide a file among the resources that start at these lines, so that no comment is left out.

    Each has the comments above it. One whose start is not known, and so is 0, has no lines.
    """
    begins: dict[int, int] = {}
    for start in sorted(filter(None, set(starts))):
        above = (n for n in range(start - 1, 0, -1) if outline.bare[n - 1].strip())
        begins[start] = next(above, 0) + 1 if begins else 1
    ends = dict(zip(begins, [*list(begins.values())[1:], len(outline.bare) + 1], strict=False))
    return [(begins[start], ends[start] - 1) if start else (1, 0) for start in starts]


def place_attributes(file: SourceFile, namespace: str = "") -> dict[str, JsonValue]:
    """Return the attribute `environment`, if the namespace or the path names one."""
    if not (place := _ENVIRONMENT.search(f"{namespace} {file.path}".lower())):
        return {}
    return {"environment": {"prod": "production", "dev": "development"}.get(place[0], place[0])}


def _with_lines(summary: list[str], outline: Outline, first: int, last: int) -> list[sections.Line]:
    """Give each line of the summary the next line of the file that starts with its last key."""
    places: dict[str, list[int]] = {}
    for number in range(first, min(last, len(outline.bare)) + 1):
        if key := _KEY.match(outline.bare[number - 1]):
            places.setdefault(key[1].rpartition(".")[2], []).append(number)
    at = min((numbers[0] for numbers in places.values()), default=first)
    found: list[sections.Line] = [(at, summary[0])]
    for line in summary[1:]:
        name = line.partition(": ")[0].removesuffix(" is set").rpartition(".")[2]
        numbers = places.get(name, [])
        same = line.partition(": ")[0] == found[-1][1].partition(": ")[0]
        later = next((n for n in numbers if n > at or (same and n == at)), None)
        at = later or (numbers[0] if numbers else at)
        found.append((at if numbers else None, line))
    return found


def _setting_lines(value: object, keys: tuple[str, ...]) -> Iterator[str]:
    """Yield one line for each setting. An empty setting yields "", so it still counts towards the
    limit.
    """
    name = ".".join(step for step in keys if step not in ("spec", "template"))
    last = safe_values.snake_case(keys[-1]) if keys else ""
    if len(keys) > _MAX_DEPTH or value in ({}, []):
        yield ""
    elif (safe_values.is_secret_key(last) or safe_values.is_free_form(last)) and not (
        last == "environment" and _is_environment(value)
    ):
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
    if safe_values.is_public_key(key) and "\n" not in text:
        return clip(public_value(text), _MAX_VALUE)
    return text if safe_values.is_harmless(text, (key,)) else ""
