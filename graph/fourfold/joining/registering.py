"""Records what a checkout shows of a repository, and brings its notes under one name."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from fourfold.errors import InputError
from fourfold.graph import repositories
from fourfold.joining.moving import move
from fourfold.model.repositories import MOST_KEPT, Repository
from fourfold.model.scope import Scope
from fourfold.retention.withdrawing import withdraw
from fourfold.schema.keys import attribute_key
from fourfold.stores.interface import Store
from fourfold.stores.records import Change
from fourfold.stores.retrying import retry_on_conflict
from fourfold.writing.restrictions import read_restrictions


def register(store: Store, project: str, seen: Repository, now: datetime) -> Repository:
    """Record a repository. Any known repository whose name is among its aliases is merged in."""

    def attempt() -> Repository:
        known = {one.name: one for one in repositories.read(store, project)}
        owners = [one.name for one in known.values() if seen.name in one.names]
        if owners and set(owners).isdisjoint(seen.names):
            raise InputError(f"{seen.name} is already a name of the repository {owners[0]}")
        merged = _merge_records([*(known[name] for name in seen.names if name in known), seen])
        others = [one for one in known.values() if one.name not in merged.names]
        taken = {name for one in others for name in one.names}
        merged = merged.but(aliases=tuple(name for name in merged.aliases if name not in taken))
        had = known[seen.name].aliases if seen.name in known else ()
        # Move the notes before recording the aliases, so that an interrupted move is tried again.
        for alias in merged.aliases:
            if due := alias in known or _has_notes(store, project, alias):
                move(store, project, alias, merged.name, now)
            if due or alias not in had:
                _copy_restrictions(store, project, alias, merged.name)
        left = [
            one.but(places={p: name for p, name in one.places.items() if p not in seen.places})
            for one in others
        ]
        before, after = (repositories.as_state(each) for each in (known.values(), [merged, *left]))
        changed = [key for key in {*before, *after} if before.get(key) != after.get(key)]
        if changed:
            expected = {key: before.get(key) for key in changed}
            state = {key: after.get(key) for key in changed}
            store.commit(project, Change(expected_state=expected, state=state))
            repositories.forget_names(store)
        return merged

    return retry_on_conflict(attempt)


def _copy_restrictions(store: Store, project: str, old: str, new: str) -> None:
    """Copy ticket restrictions from the old repository name to the new one, and apply them."""
    before, after = (f"ticket:{name}#".casefold() for name in (old, new))
    known = read_restrictions(store, project).values()
    renamed = [one.but(key=one.key.replace(before, after, 1)) for one in known]
    withdraw(store, project, [one for one in renamed if one.key.startswith(after)])


def _merge_records(records: Sequence[Repository]) -> Repository:
    """Merge records of one repository, which are given from oldest to newest."""
    newest = records[-1]
    places = {place: name for one in records for place, name in one.places.items()}
    return Repository(
        name=newest.name,
        aliases=_newest_distinct(
            name for one in records for name in one.names if name != newest.name
        ),
        roots=_newest_distinct(sha for one in records for sha in one.roots),
        tips=next((one.tips for one in reversed(records) if one.tips), ()),
        files=next((one.files for one in reversed(records) if one.files or one.tips), {}),
        places={place: places[place] for place in _newest_distinct(places)},
    )


def _newest_distinct(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(values))[-MOST_KEPT:]


def _has_notes(store: Store, project: str, name: str) -> bool:
    key = attribute_key("repo", name)
    ids = store.lookup(Scope(project), [key], 1).get(key, [])
    return any(found.entry.latest.repo == name for found in store.entries(project, ids).values())
