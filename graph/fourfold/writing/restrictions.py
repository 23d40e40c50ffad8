"""Records which tickets and comments a tracker restricts, and keeps their text out of the store."""

import uuid
from collections.abc import Collection, Iterable, Sequence

from fourfold.model import visibility
from fourfold.model.drafts import Draft
from fourfold.model.visibility import EXPORTED_FROM, PLACEHOLDER, Visibility
from fourfold.stores.interface import Store
from fourfold.stores.records import Change
from fourfold.stores.retrying import retry_on_conflict
from fourfold.writing.validation import ValidDraft

#: The state key prefix for whatever has ever been restricted. Exports and syncs include these.
RESTRICTED_PREFIX = "restricted:"
#: The prefix for whatever never has. Its time shows whether a restriction that arrives late has
#: since been lifted.
_PUBLIC_PREFIX = "public:"
#: This value changes with every restriction, so that a write that checked earlier checks again.
_GENERATION = "restrictions"
#: For more keys than this, one read of all is quicker than a read for each.
_MAX_SINGLE_READS = 40


def read_restrictions(store: Store, project: str) -> dict[str, Visibility]:
    stored = map(Visibility.model_validate_json, store.state(project, RESTRICTED_PREFIX).values())
    return {one.key: one for one in stored}


def withdrawn_ids(store: Store, project: str) -> set[str]:
    """Return the ids of the notes that were erased for a restriction and have not returned."""
    ids = {id for one in read_restrictions(store, project).values() for id in one.withdrawn}
    return ids - store.entries(project, ids).keys() if ids else ids


def store_reports(
    store: Store, project: str, reports: Sequence[Visibility]
) -> dict[str, Visibility]:
    """Store visibility reports. Returns the merged record of each that was ever restricted."""

    def attempt() -> dict[str, Visibility]:
        keys = {report.key for report in reports}
        stored = _read(store, project, RESTRICTED_PREFIX, keys) | _read(
            store, project, _PUBLIC_PREFIX, keys
        )
        known: dict[str, Visibility] = {}
        for one in (*map(Visibility.model_validate_json, stored.values()), *reports):
            known[one.key] = known.get(one.key, one).joined(one)
        change = Change()
        for key, one in known.items():
            prefix, other = (
                (RESTRICTED_PREFIX, _PUBLIC_PREFIX)
                if one.restricted
                else (_PUBLIC_PREFIX, RESTRICTED_PREFIX)
            )
            if (value := one.model_dump_json(exclude_defaults=True)) != stored.get(prefix + key):
                change.state |= {prefix + key: value, other + key: None}
                change.expected_state |= {p + key: stored.get(p + key) for p in (prefix, other)}
                if one.restricted:
                    change.state[_GENERATION] = uuid.uuid4().hex
        if change.state:
            store.commit(project, change)
        return {key: one for key, one in known.items() if one.restricted}

    return retry_on_conflict(attempt) if reports else {}


def find_restricted_drafts(
    store: Store, project: str, batch: Sequence[ValidDraft]
) -> tuple[set[int], dict[str, str | None]]:
    """Find the drafts that must not be stored.

    Returns:
        Their indexes in the batch, and the state that a commit must expect for this answer to still
        hold.
    """
    indexes = {n for n, one in enumerate(batch) if PLACEHOLDER in one.draft.attributes}
    exposed = {n: one for n, one in enumerate(batch) if may_be_restricted(one.draft)}
    if not exposed:
        return indexes, {}
    generation = store.state(project, _GENERATION).get(_GENERATION)
    if generation:
        keys = {
            k for one in exposed.values() for k in visibility.restriction_keys(one.id, one.draft)
        }
        stored = map(
            Visibility.model_validate_json, _read(store, project, RESTRICTED_PREFIX, keys).values()
        )
        known = {one.key: one for one in stored}
        indexes |= {
            n for n, one in exposed.items() if visibility.hiding_keys(known, one.id, one.draft)
        }
        pages = {n: a.draft.attributes.get(EXPORTED_FROM) for n, a in exposed.items()}
        if any(pages.values()):
            gone = withdrawn_ids(store, project)
            indexes |= {n for n, original in pages.items() if str(original) in gone}
    return indexes, {_GENERATION: generation}


def may_be_restricted(draft: Draft) -> bool:
    """Whether the draft is a shared copy of a ticket, a file's row or a vault's note.

    Nothing else can be restricted.
    """
    is_row = bool(draft.path and draft.part)
    return not draft.private and (draft.tracked or is_row or EXPORTED_FROM in draft.attributes)


def _read(store: Store, project: str, prefix: str, keys: Collection[str]) -> dict[str, str]:
    wanted = {prefix + key for key in keys}
    prefixes: Iterable[str] = wanted if len(wanted) <= _MAX_SINGLE_READS else [prefix]
    return {k: v for p in prefixes for k, v in store.state(project, p).items() if k in wanted}
