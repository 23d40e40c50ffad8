"""Keeps the id of a note that is identified by its text, after an upgrade has masked that text."""

from dataclasses import replace

from fourfold.graph import repositories
from fourfold.stores.interface import Store
from fourfold.text.secrets import MASK
from fourfold.writing.validation import ValidDraft


def has_masks(valid: ValidDraft) -> bool:
    return MASK in valid.draft.content or MASK in (valid.draft.title or "")


def with_stored_id(store: Store, project: str, valid: ValidDraft) -> ValidDraft:
    if not has_masks(valid):
        return valid
    stored = repositories.moved_ids(store, project, valid.id).get(valid.id)
    return replace(valid, id=stored) if stored else valid
