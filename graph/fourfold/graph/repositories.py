"""Reads and writes a project's repositories, which are kept in the project's state."""

import json
import time
from collections.abc import Iterable, Mapping
from weakref import WeakKeyDictionary

from fourfold.model.repositories import Repository
from fourfold.stores.interface import Store

#: Prefixes of keys in the project's state. Each is followed by a name or an id.
REPOSITORY = "repository "
PLACES = "checkouts of "
#: Maps a note's former id to the one that it got when its repository was joined with another.
MOVED = "moved "
#: The names are cached for this long, so that a bulk write does not run a query for each draft. A
#: note that is stored under an alias meanwhile is moved by the next ingest.
_FRESH_SECONDS = 0.25

_NAMES: WeakKeyDictionary[Store, dict[str, tuple[float, dict[str, str]]]] = WeakKeyDictionary()


def read(store: Store, project: str) -> list[Repository]:
    places = store.state(project, PLACES)
    return [
        one.but(places=json.loads(places.get(PLACES + one.name, "{}")))
        for one in _without_places(store, project)
    ]


def as_state(repositories: Iterable[Repository]) -> dict[str, str | None]:
    state: dict[str, str | None] = {}
    for one in repositories:
        state[REPOSITORY + one.name] = one.but(places={}).model_dump_json(exclude_defaults=True)
        state[PLACES + one.name] = json.dumps(one.places) if one.places else None
    return state


def names_by_alias(store: Store, project: str) -> Mapping[str, str]:
    """Map each alias to the name of its repository."""
    kept = _NAMES.setdefault(store, {})
    read_at, found = kept.get(project, (-_FRESH_SECONDS, {}))
    if (now := time.monotonic()) - read_at >= _FRESH_SECONDS:
        known = _without_places(store, project)
        own = {one.name for one in known}
        found = {alias: one.name for one in known for alias in one.aliases if alias not in own}
        kept[project] = now, found
    return found


def forget_names(store: Store) -> None:
    """Drop the cached names. Call this after changing a repository."""
    _NAMES.pop(store, None)


def resolve_alias(store: Store, project: str, name: str | None) -> str | None:
    """Translate an alias to the name under which that repository's notes are stored."""
    if not name:
        return None
    found = names_by_alias(store, project)
    return found.get(name.lower() if "/" in name else name, name)


def moved_ids(store: Store, project: str, prefix: str = "") -> dict[str, str]:
    """Map the former ids that start with `prefix` to the ids that those notes have now."""
    found = store.state(project, MOVED + prefix)
    return {key.removeprefix(MOVED): id for key, id in found.items()}


def _without_places(store: Store, project: str) -> list[Repository]:
    stored = store.state(project, REPOSITORY)
    return [Repository.model_validate_json(stored[key]) for key in sorted(stored)]
