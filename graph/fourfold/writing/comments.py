"""Finds Jira comments that arrived twice.

A copy from JSON or a webhook has the comment's id, and a copy from a CSV file does not.
"""

from collections.abc import Sequence

from fourfold.model.drafts import Draft
from fourfold.model.records import Version
from fourfold.model.scope import Scope
from fourfold.model.visibility import is_comment, lacks_comment_id, wording_hash, wording_key
from fourfold.schema.keys import attribute_key
from fourfold.stores.interface import Store
from fourfold.stores.paging import versions_of
from fourfold.stores.records import ALL
from fourfold.writing.validation import ValidDraft


def duplicate_ids(store: Store, project: str, batch: Sequence[ValidDraft]) -> set[str]:
    """Return the note ids of the copies that lack a comment id.

    It looks in the batch, and among the stored comments of the batch's tickets.
    """
    comments: list[tuple[str, Draft | Version]] = [
        (one.id, one.draft)
        for one in batch
        if is_comment(one.draft) and one.draft.attributes["tracker"] == "jira"
    ]
    if not comments:
        return set()
    threads = {attribute_key("thread", str(draft.attributes["thread"])) for _, draft in comments}
    ids = {id for found in store.lookup(Scope(project), threads, ALL).values() for id in found}
    entries = (stamped.entry for stamped in store.entries(project, ids).values())
    for id, versions in versions_of(store, project, entries).items():
        comments += [(id, version) for version in versions if is_comment(version)]
    copies = {id: note for id, note in comments if lacks_comment_id(id, note)}
    if not copies:
        return set()
    originals = {_key(note) for id, note in comments if id not in copies}
    return {id for id, note in copies.items() if _key(note) in originals}


def _key(note: Draft | Version) -> str:
    return wording_key(note, wording_hash(note.content))
