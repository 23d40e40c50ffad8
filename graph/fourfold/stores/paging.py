"""Reading many notes, a few hundred at a time."""

from collections.abc import Iterable, Iterator, Sequence

from fourfold.model.entries import Entry
from fourfold.model.records import Version
from fourfold.stores.interface import Store
from fourfold.stores.records import Stamped

_PAGE = 500


def pages(store: Store, project: str, ids: Sequence[str]) -> Iterator[list[Stamped]]:
    """Read notes in pages, in the order given, skipping any that were purged meanwhile."""
    for start in range(0, len(ids), _PAGE):
        page = ids[start : start + _PAGE]
        found = store.entries(project, page)
        yield [found[id] for id in page if id in found]


def versions_of(store: Store, project: str, entries: Iterable[Entry]) -> dict[str, list[Version]]:
    """Each note's versions, oldest first."""
    entries = list(entries)
    older = [
        (e.id, v.version) for e in entries for v in e.editions if v.version != e.latest.version
    ]
    found = store.versions(project, older)
    return {e.id: [found.get((e.id, v.version), e.latest) for v in e.editions] for e in entries}
