"""Records what each commit changed, so that every process can tell what to drop from its cache."""

import json
import secrets
from collections.abc import Collection

from fourfold.stores.records import Change

#: How many lines are kept. A process that has missed more commits drops its whole cache.
KEPT = 256
#: A commit that changes more keys of one part is recorded as changing all, to keep lines short.
_MOST_NAMED = 600
PARTS = ("entries", "passages", "links", "words")

ChangedKeys = dict[str, list[str] | None]
"""The note ids or terms that changed, for each of PARTS. None means that any may have."""


def journal_line(change: Change) -> str | None:
    """Describe a change for the journal, or return None if it alters nothing that is cached."""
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
    # The random token tells this commit from one with the same number in a restored store.
    return json.dumps([secrets.token_hex(4), named]) if named else None


def parse_line(line: str) -> ChangedKeys:
    named: ChangedKeys = json.loads(line)[1]
    return named
