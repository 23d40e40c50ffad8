"""Applies tombstones in an import: the export's erase notes here, and ours keep its notes out."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from fourfold.retention.purging import purge
from fourfold.retention.quotes import QuoteMatcher
from fourfold.stores.interface import Store
from fourfold.transfer.exports.format import Export
from fourfold.transfer.exports.restrictions import apply_restrictions


def apply_tombstones(store: Store, project: str, export: Export) -> Export:
    """Apply the export's tombstones and restrictions. Returns the part that may be imported."""
    own = store.tombstones(project)
    if new := {line.id: line.at for line in export.tombstones if line.id not in own}:
        purge(store, project, new, None, apply=True)
        own = store.tombstones(project)
    export, restricted = apply_restrictions(store, project, export)
    gone = restricted | own.keys() & {note.id for note in export.notes}
    return _without(export, gone) if gone else export


def _without(export: Export, gone: Collection[str]) -> Export:
    def stays(*ids: str) -> bool:
        return not any(id in gone for id in ids)

    texts = {line.note: f"{line.title}\n{line.content}" for line in export.versions}

    def text_of(ids: Iterable[str]) -> str:
        return "\n".join(texts[id] for id in ids)

    quotes = QuoteMatcher((line for line in export.versions if line.note in gone), text_of)
    return replace(
        export,
        notes=[note for note in export.notes if stays(note.id)],
        versions=[line for line in export.versions if stays(line.note)],
        links=[quotes.redact_link(link) for link in export.links if stays(*link.ends)],
        revisions=[
            quotes.redact_revision(r) for r in export.revisions if stays(r.note, *r.evidence)
        ],
        findings=[quotes.redact_finding(f) for f in export.findings if stays(f.note, *f.against)],
    )
