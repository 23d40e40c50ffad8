"""Keeping what is known of restricted tracker text, and keeping that text out of the store."""

import uuid
from collections.abc import Collection, Iterable, Sequence

from fourfold.model import visibility
from fourfold.model.drafts import Draft
from fourfold.model.visibility import EXPORTED_FROM, PLACEHOLDER, Visibility
from fourfold.stores.interface import Change, Store
from fourfold.stores.retrying import retry_on_conflict
from fourfold.writing.validation import ValidDraft

#: What has been restricted at some time. These values travel in exports and syncs.
RESTRICTED = "restricted:"
#: What never has. Its time shows whether a restriction that arrives late has been lifted since.
_PUBLIC = "public:"
#: Changes with every restriction, so that a write which checked before it has to check again.
_GENERATION = "restrictions"
#: For more keys than this, one read of all is quicker than a read for each.
_READ_SINGLY = 40


def restrictions(store: Store, project: str) -> dict[str, Visibility]:
    stored = map(Visibility.model_validate_json, store.state(project, RESTRICTED).values())
    return {one.key: one for one in stored}


def withdrawn(store: Store, project: str) -> set[str]:
    """The ids of the notes that were erased for a restriction, and have not returned."""
    ids = {id for one in restrictions(store, project).values() for id in one.withdrawn}
    return ids - store.entries(project, ids).keys() if ids else ids


def learn(store: Store, project: str, reports: Sequence[Visibility]) -> dict[str, Visibility]:
    """Store these reports. Returns all that is now known of those that were ever restricted."""

    def attempt() -> dict[str, Visibility]:
        keys = {report.key for report in reports}
        stored = _read(store, project, RESTRICTED, keys) | _read(store, project, _PUBLIC, keys)
        known: dict[str, Visibility] = {}
        for one in (*map(Visibility.model_validate_json, stored.values()), *reports):
            known[one.key] = known.get(one.key, one).joined(one)
        change = Change()
        for key, one in known.items():
            home, other = (RESTRICTED, _PUBLIC) if one.restricted else (_PUBLIC, RESTRICTED)
            if (value := one.model_dump_json(exclude_defaults=True)) != stored.get(home + key):
                change.state |= {home + key: value, other + key: None}
                change.expected_state |= {p + key: stored.get(p + key) for p in (home, other)}
                if one.restricted:
                    change.state[_GENERATION] = uuid.uuid4().hex
        if change.state:
            store.commit(project, change)
        return {key: one for key, one in known.items() if one.restricted}

    return retry_on_conflict(attempt) if reports else {}


def barred(
    store: Store, project: str, batch: Sequence[ValidDraft]
) -> tuple[set[int], dict[str, str | None]]:
    """The places of the drafts that must not be stored, and the state for which that holds."""
    places = {n for n, one in enumerate(batch) if PLACEHOLDER in one.draft.attributes}
    exposed = {n: one for n, one in enumerate(batch) if may_be_restricted(one.draft)}
    if not exposed:
        return places, {}
    generation = store.state(project, _GENERATION).get(_GENERATION)
    if generation:
        keys = {k for one in exposed.values() for k in visibility.keys_over(one.id, one.draft)}
        stored = map(
            Visibility.model_validate_json, _read(store, project, RESTRICTED, keys).values()
        )
        known = {one.key: one for one in stored}
        places |= {n for n, one in exposed.items() if visibility.hiding(known, one.id, one.draft)}
        pages = {n: a.draft.attributes.get(EXPORTED_FROM) for n, a in exposed.items()}
        if any(pages.values()):
            gone = withdrawn(store, project)
            places |= {n for n, original in pages.items() if str(original) in gone}
    return places, {_GENERATION: generation}


def may_be_restricted(draft: Draft) -> bool:
    """Only a copy can be: of a ticket, of a row of a file, or of a note in a vault."""
    is_row = bool(draft.path and draft.part)
    return not draft.private and (draft.tracked or is_row or EXPORTED_FROM in draft.attributes)


def _read(store: Store, project: str, prefix: str, keys: Collection[str]) -> dict[str, str]:
    wanted = {prefix + key for key in keys}
    prefixes: Iterable[str] = wanted if len(wanted) <= _READ_SINGLY else [prefix]
    return {k: v for p in prefixes for k, v in store.state(project, p).items() if k in wanted}
