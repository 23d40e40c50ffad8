"""A note that is known by its words keeps its id when an upgrade masks some of those words."""

from dataclasses import replace

from fourfold.graph import repositories
from fourfold.stores.interface import Store
from fourfold.text.secrets import MASK
from fourfold.writing.validation import ValidDraft


def has_masks(admitted: ValidDraft) -> bool:
    return MASK in admitted.draft.content or MASK in (admitted.draft.title or "")


def under_stored_id(store: Store, project: str, admitted: ValidDraft) -> ValidDraft:
    if not has_masks(admitted):
        return admitted
    stored = repositories.moved(store, project, admitted.id).get(admitted.id)
    return replace(admitted, id=stored) if stored else admitted
