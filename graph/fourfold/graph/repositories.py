"""The repositories of a project, as its store keeps them."""

import json
import time
from collections.abc import Iterable, Mapping
from weakref import WeakKeyDictionary

from fourfold.model.repositories import Repository
from fourfold.stores.interface import Store

#: Keys of the project's state, each followed by a name or an id.
REPOSITORY = "repository "
PLACES = "checkouts of "
#: The id that a note has had since its repository was joined with another.
MOVED = "moved "
#: Every draft asks for the names, and a bulk write must not pay a query for each. A note that
#: is stored under an alias meanwhile is moved by the next ingest.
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


def names(store: Store, project: str) -> Mapping[str, str]:
    """The name of each repository, by its aliases."""
    kept = _NAMES.setdefault(store, {})
    read_at, found = kept.get(project, (-_FRESH_SECONDS, {}))
    if (now := time.monotonic()) - read_at >= _FRESH_SECONDS:
        known = _without_places(store, project)
        own = {one.name for one in known}
        found = {alias: one.name for one in known for alias in one.aliases if alias not in own}
        kept[project] = now, found
    return found


def forget_names(store: Store) -> None:
    """For after a change to them."""
    _NAMES.pop(store, None)


def own_name(store: Store, project: str, name: str | None) -> str | None:
    """What the notes call the repository that has this name."""
    if not name:
        return None
    found = names(store, project)
    return found.get(name.lower() if "/" in name else name, name)


def moved(store: Store, project: str, prefix: str = "") -> dict[str, str]:
    """The ids that notes have now, by those that they had."""
    found = store.state(project, MOVED + prefix)
    return {key.removeprefix(MOVED): id for key, id in found.items()}


def _without_places(store: Store, project: str) -> list[Repository]:
    stored = store.state(project, REPOSITORY)
    return [Repository.model_validate_json(stored[key]) for key in sorted(stored)]
