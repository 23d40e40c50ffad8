"""Where a statement applies: its scope, repository and files.

A statement that is captured again somewhere else applies in both places.
"""

from collections.abc import Iterable
from typing import get_args

from pydantic import JsonValue, TypeAdapter, ValidationError

from fourfold.model.captures import CAPTURE, CaptureScope
from fourfold.model.records import Record, Version
from fourfold.text.words import to_nfc

#: The attribute that lists where a note applies, if `scope`, `paths` and `repo` are not enough.
PLACES = "places"
#: Attributes that say how a note was made or where it applies. Any other says what it is about.
_NOT_TOPICS = frozenset(
    {PLACES, "paths", "scope", "thread", "by", "commit", "trace", "llm", "pinned", "strength"}
    | {"corrects", "resolves", "suggests"}
)
_SCOPE_WIDTHS: dict[CaptureScope, int] = {"task": 0, "repository": 1, "project": 2, "personal": 2}


class Applicability(Record):
    """One place where a statement applies."""

    scope: CaptureScope = "project"
    repo: str | None = None
    paths: tuple[str, ...] = ()
    """Empty for a statement that is about no file in particular."""

    def includes(self, other: "Applicability") -> bool:
        """Return whether this scope contains the other. Paths apply only within one repository."""
        if self.scope in ("project", "personal") and not self.paths:
            return True
        return self.repo == other.repo and _SCOPE_WIDTHS[self.scope] >= _SCOPE_WIDTHS[other.scope]


_PLACES_ADAPTER = TypeAdapter(list[Applicability])


def places_of(version: Version) -> list[Applicability]:
    """Return the places where a note applies. There is always at least one."""
    try:
        listed = _PLACES_ADAPTER.validate_python(version.attributes.get(PLACES, []))
    except ValidationError:  # A user's own attribute may have the same name.
        listed = []
    stated = version.attributes.get("scope") if version.source == CAPTURE else None
    scope: CaptureScope = next((one for one in get_args(CaptureScope) if one == stated), "project")
    own = Applicability.model_construct(
        scope=scope, repo=version.repo, paths=(*version.strings("paths"),)
    )
    return listed or [own]


def merge_places(places: Iterable[Applicability]) -> list[Applicability]:
    """Merge places that differ only in their paths, and remove duplicates."""
    paths: dict[Applicability, dict[str, str]] = {}
    general: dict[Applicability, None] = {}
    for place in places:
        if place.paths:
            known = paths.setdefault(place.but(paths=()), {})
            known |= {to_nfc(p): p for p in place.paths if to_nfc(p) not in known}
        else:
            general[place] = None
    return [*general, *(place.but(paths=(*own.values(),)) for place, own in paths.items())]


def places_as_json(places: Iterable[Applicability]) -> JsonValue:
    """Return places as the value of the `places` attribute."""
    return [place.model_dump(mode="json", exclude_defaults=True) for place in places]


def topics_of(version: Version) -> dict[str, frozenset[str]]:
    """Return the attributes that narrow what a note is about, such as its files or service."""
    found = {
        name: frozenset(map(to_nfc, version.strings(name) or [repr(value)]))
        for name, value in version.attributes.items()
        if name not in _NOT_TOPICS and value not in (None, "", [])
    }
    paths = frozenset(map(to_nfc, version.strings("paths")))
    return found | {"paths": paths} if paths else found
