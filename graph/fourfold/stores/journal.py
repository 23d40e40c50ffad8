"""What each commit changed, so that any process can tell which of its copies still hold."""

import json
import secrets
from collections.abc import Collection

from fourfold.stores.records import Change

#: A process that has missed more commits than this forgets all that it has read.
KEPT = 256
#: A commit that changes more of one part says "all of it", which keeps the journal small.
_MOST_NAMED = 600
PARTS = ("entries", "passages", "links", "words")

Footprint = dict[str, list[str] | None]
"""By part, the notes or terms that changed; None for any."""


def journal_line(change: Change) -> str | None:
    """None if the change alters nothing that is copied."""
    parts: dict[str, Collection[str] | None] = {
        "entries": {*change.touched, *(write.entry.id for write in change.notes)},
        "passages": {
            *(write.entry.id for write in change.notes if write.passages or write.versions),
            *(note for note, _ in change.vectors),
        },
        "links": {end for link in (*change.links, *change.dropped_links) for end in link.ends},
        "words": {term for _, term in change.word_counts},
    }
    if change.erased or change.clear_vectors:
        parts = dict.fromkeys(PARTS)
    named = {
        part: None if keys is None or len(keys) > _MOST_NAMED else list(keys)
        for part, keys in parts.items()
        if keys is None or keys
    }
    # The mark tells this commit from the one of the same number in a store that was restored.
    return json.dumps([secrets.token_hex(4), named]) if named else None


def read(line: str) -> Footprint:
    named: Footprint = json.loads(line)[1]
    return named
