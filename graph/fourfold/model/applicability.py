"""Where a written statement holds. One that is stated again elsewhere holds in both places."""

from collections.abc import Iterable
from typing import get_args

from pydantic import JsonValue, TypeAdapter, ValidationError

from fourfold.model.captures import CAPTURE, CaptureScope
from fourfold.model.records import Record, Version
from fourfold.text.words import composed

#: The attribute that lists them, once `scope`, `paths` and the note's `repo` cannot say it alone.
PLACES = "places"
#: These say how a note came to be and where it holds. Any other says what it is about.
_NOT_TOPICS = frozenset(
    {PLACES, "paths", "scope", "thread", "by", "commit", "trace", "llm", "pinned", "strength"}
    | {"corrects", "resolves", "suggests"}
)
_WIDTHS: dict[CaptureScope, int] = {"task": 0, "repository": 1, "project": 2, "personal": 2}


class Applicability(Record):
    scope: CaptureScope = "project"
    repo: str | None = None
    paths: tuple[str, ...] = ()
    """Empty for a statement that is about no file in particular."""

    def includes(self, other: "Applicability") -> bool:
        """Whether its scope takes in the other's. Paths name the files of one repository."""
        if self.scope in ("project", "personal") and not self.paths:
            return True
        return self.repo == other.repo and _WIDTHS[self.scope] >= _WIDTHS[other.scope]


_PLACES = TypeAdapter(list[Applicability])


def places_of(version: Version) -> list[Applicability]:
    try:
        listed = _PLACES.validate_python(version.attributes.get(PLACES, []))
    except ValidationError:  # Somebody's own attribute of that name.
        listed = []
    stated = version.attributes.get("scope") if version.source == CAPTURE else None
    scope: CaptureScope = next((one for one in get_args(CaptureScope) if one == stated), "project")
    own = Applicability.model_construct(
        scope=scope, repo=version.repo, paths=(*version.strings("paths"),)
    )
    return listed or [own]


def joined(places: Iterable[Applicability]) -> list[Applicability]:
    """As few as say the same."""
    paths: dict[Applicability, dict[str, str]] = {}
    general: dict[Applicability, None] = {}
    for place in places:
        if place.paths:
            known = paths.setdefault(place.but(paths=()), {})
            known |= {composed(p): p for p in place.paths if composed(p) not in known}
        else:
            general[place] = None
    return [*general, *(place.but(paths=(*own.values(),)) for place, own in paths.items())]


def stored(places: Iterable[Applicability]) -> JsonValue:
    return [place.model_dump(mode="json", exclude_defaults=True) for place in places]


def topics_of(version: Version) -> dict[str, frozenset[str]]:
    """Its files, service, environment, subjects and whatever else narrows what it is about."""
    found = {
        name: frozenset(map(composed, version.strings(name) or [repr(value)]))
        for name, value in version.attributes.items()
        if name not in _NOT_TOPICS and value not in (None, "", [])
    }
    paths = frozenset(map(composed, version.strings("paths")))
    return found | {"paths": paths} if paths else found
