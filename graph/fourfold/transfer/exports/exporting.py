"""Writes a project out as a stream of export records."""

from collections.abc import Iterator

from pydantic import JsonValue

from fourfold.model.entries import Entry, fold
from fourfold.model.records import Revision
from fourfold.model.scope import Scope
from fourfold.schema.keys import attribute_key
from fourfold.stores.interface import Store
from fourfold.stores.paging import pages, versions_of
from fourfold.stores.records import ALL
from fourfold.transfer.exports.format import EXPORTED_STATE, FORMAT, TombstoneLine

Line = dict[str, JsonValue]


def export(
    store: Store, project: str, scope: Scope | None = None, *, counted: bool = False
) -> Iterator[Line]:
    """Yield a project's records. Others may write meanwhile, but no record refers to a note that
    the export lacks.

    With a `scope`, other people's private notes are left out. If `counted` is set, the header says
    how many.
    """
    state = {k: v for prefix in EXPORTED_STATE for k, v in store.state(project, prefix).items()}
    ids = every_id = store.ids(project)
    if scope:
        every = (stamped.entry for page in pages(store, project, ids) for stamped in page)
        ids = [entry.id for entry in every if scope.admits(entry.owner)]
    unlinked = any(row.stage in ("embed", "link") for row in store.backlog(project, scope))
    header: Line = {"record": "header", "format": FORMAT, "unlinked": unlinked}
    withheld = len(every_id) - len(ids) if counted else 0
    yield header | ({"withheld": withheld} if withheld else {})
    threads: dict[tuple[str | None, str], dict[str, int]] = {}
    known: set[str] = set()
    revisions: list[Revision] = []
    for page in pages(store, project, ids):
        versions = versions_of(store, project, (stamped.entry for stamped in page))
        for entry in (stamped.entry for stamped in page):
            known.add(entry.id)
            yield _note_line(entry, _position_in_thread(store, project, entry, threads))
            for version in versions[entry.id]:
                yield {"record": "version", "note": entry.id, **version.model_dump(mode="json")}
            revisions += sorted(entry.revisions, key=lambda r: (r.at, r.id))
    yield from _judgement_lines(store, project, revisions, known)
    for key, value in sorted(state.items()):
        yield {"record": "state", "key": key, "value": value}
    for id, at in sorted(store.tombstones(project).items()):
        yield {"record": "tombstone", **TombstoneLine(id=id, at=at).model_dump(mode="json")}
    yield {"record": "end"}


def _judgement_lines(
    store: Store, project: str, revisions: list[Revision], known: set[str]
) -> Iterator[Line]:
    for revision in revisions:
        if known.issuperset(revision.evidence):
            yield {"record": "revision", **revision.model_dump(mode="json")}
    for link in store.all_links(project):
        if known >= link.ends:
            yield {"record": "link", **link.model_dump(mode="json")}
    for finding in store.findings(project, None):
        if known >= {finding.note, *finding.against}:
            yield {"record": "finding", **finding.model_dump(mode="json")}


def _note_line(entry: Entry, arrival: int) -> Line:
    note = fold(entry, entry.latest).model_dump(mode="json", exclude={"citations"})
    kept = entry.model_dump(mode="json", include={"editions", "life"})
    return {"record": "note", **note, "arrival": arrival, **kept}


def _position_in_thread(
    store: Store, project: str, entry: Entry, threads: dict[tuple[str | None, str], dict[str, int]]
) -> int:
    """Return a note's position in its thread, which orders notes that have the same time."""
    for thread in entry.latest.strings("thread")[:1]:
        key = attribute_key("thread", thread)
        if (entry.owner, key) not in threads:
            ids = store.lookup(Scope(project, entry.owner), [key], ALL).get(key, [])
            threads[entry.owner, key] = {id: index for index, id in enumerate(reversed(ids))}
        return threads[entry.owner, key].get(entry.id, 0)
    return 0
