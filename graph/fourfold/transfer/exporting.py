"""A project as records."""

from collections.abc import Iterator

from pydantic import JsonValue

from fourfold.linking.keys import attribute_key
from fourfold.model.entries import Entry, fold
from fourfold.model.scope import Scope
from fourfold.stores.interface import Store
from fourfold.transfer.format import FORMAT, TRAVELLING_STATE

Line = dict[str, JsonValue]

_PAGE = 500


def export(store: Store, project: str, scope: Scope | None = None) -> Iterator[Line]:
    """Writers may carry on meanwhile: nothing in the export points to a note that it lacks.

    With a scope, others' private notes are left out.
    """
    state = {k: v for prefix in TRAVELLING_STATE for k, v in store.state(project, prefix).items()}
    ids = store.ids(project)
    if scope:
        ids = [e.id for page in _pages(store, project, ids) for e in page if scope.admits(e.owner)]
    known = set(ids)
    unlinked = any(row.stage in ("embed", "link") for row in store.backlog(project, scope))
    yield {"record": "header", "format": FORMAT, "unlinked": unlinked}
    threads: dict[tuple[str | None, str], dict[str, int]] = {}
    for entries in _pages(store, project, ids):
        older = [
            (e.id, v.version) for e in entries for v in e.editions if v.version != e.latest.version
        ]
        versions = store.versions(project, older)
        for entry in entries:
            note = fold(entry, entry.latest).model_dump(mode="json", exclude={"citations"})
            editions = [edition.model_dump(mode="json") for edition in entry.editions]
            arrival = _arrival(store, project, entry, threads)
            yield {"record": "note", **note, "arrival": arrival, "editions": list(editions)}
            for edition in entry.editions:
                version = versions.get((entry.id, edition.version), entry.latest)
                yield {"record": "version", "note": entry.id, **version.model_dump(mode="json")}
            for revision in sorted(entry.revisions, key=lambda r: (r.at, r.id)):
                if known.issuperset(revision.evidence):
                    yield {"record": "revision", **revision.model_dump(mode="json")}
    for link in store.all_links(project):
        if known >= link.ends:
            yield {"record": "link", **link.model_dump(mode="json")}
    for finding in store.findings(project, None):
        if known >= {finding.note, *finding.against}:
            yield {"record": "finding", **finding.model_dump(mode="json")}
    for key, value in sorted(state.items()):
        yield {"record": "state", "key": key, "value": value}
    yield {"record": "end"}


def _pages(store: Store, project: str, ids: list[str]) -> Iterator[list[Entry]]:
    for start in range(0, len(ids), _PAGE):
        page = ids[start : start + _PAGE]
        found = store.entries(project, page)
        yield [found[id].entry for id in page]


def _arrival(
    store: Store, project: str, entry: Entry, threads: dict[tuple[str | None, str], dict[str, int]]
) -> int:
    for thread in entry.latest.strings("thread")[:1]:
        key = attribute_key("thread", thread)
        if (entry.owner, key) not in threads:
            ids = store.lookup(Scope(project, entry.owner), [key], 10**9).get(key, [])
            threads[entry.owner, key] = {id: place for place, id in enumerate(reversed(ids))}
        return threads[entry.owner, key].get(entry.id, 0)
    return 0
