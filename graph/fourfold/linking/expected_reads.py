"""Predicts what linking a few new notes will read, so that one round trip can fetch it.

A wrong prediction only costs time: whatever is missing is read when it is needed.
"""

from collections.abc import Iterator

from fourfold.linking.deploy_links import later_deploys
from fourfold.linking.judges import thresholds
from fourfold.model.entries import Entry
from fourfold.model.manuals import MANUAL_TAG
from fourfold.schema import keys
from fourfold.stores.records import Change
from fourfold.stores.remote import Wanted
from fourfold.text.mentions import Name

#: More than `references` asks for of a name's notes or a ticket's citers. A longer list, such as
#: the history of a busy file, is read again in full.
_IDS_PER_KEY = 64


def expected_reads(stored: Change) -> Wanted:
    """Return what is needed to link the notes that a change has stored."""
    entries = [write.entry for write in stored.notes]
    ids = [entry.id for entry in entries]
    committed = [entry.latest.at for entry in entries if entry.kind == "commit"]
    return Wanted(
        entries=ids,
        passages=ids,
        links=ids,
        findings=ids,
        terms={term for _, term in stored.word_counts},
        keys={
            keys.aside_key("subject"),
            keys.attribute_key("tag", MANUAL_TAG),
            *(key for entry in entries for key in _keys(entry)),
        },
        ids_per_key=_IDS_PER_KEY,
        newest=later_deploys(min(committed)) if committed else None,
        open_findings=["stale_code"] if committed else [],
        state=[thresholds.STATE],
    )


def _keys(entry: Entry) -> Iterator[str]:
    version = entry.latest
    own = [s for name in keys.names_of(version) for s in keys.index_spellings(name)]
    cited = [
        s for m in keys.mentions_of(version, entry.kind) for s in keys.lookup_spellings(m.name)
    ]
    for spelling in (*own, *cited, *keys.lookup_spellings(Name("sha", entry.id))):
        yield from (keys.cites_key(spelling), keys.named_key(spelling))
    for path in version.strings("paths")[:_IDS_PER_KEY]:
        yield from (keys.touches_key(path), keys.named_key(f"file:/{path}"))
    for service in version.strings("service"):
        yield keys.attribute_key("service", service)
