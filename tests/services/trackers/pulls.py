"""Pulling from a stand-in, and reading what came of it."""

from fourfold_services.config.settings import Settings
from fourfold_services.ingest import pulling
from fourfold_services.sources.pull import SourceContext


def pull(memory, tracker, **context):
    tracker.requests.clear()
    source = pulling.create_source(
        tracker.name, SourceContext(Settings(), tracker.target, **context)
    )
    return pulling.pull(memory, tracker.name, source)


def graph(memory):
    """Every record of an export that is knowledge, without when this store came to have it."""
    rows = (
        row for row in memory.export() if row["record"] in ("note", "link", "revision", "finding")
    )
    return sorted(({k: v for k, v in row.items() if k != "recorded"} for row in rows), key=str)


def notes(memory):
    return {row["id"]: row for row in graph(memory) if row["record"] == "note"}


def linked(memory, name, type="relates_to"):
    """The refs of the notes that a note has an accepted link of this type with."""
    (note,) = memory.get([name])
    others = [k.other(note.id) for k in note.links if (k.type, k.state) == (type, "accepted")]
    return {other.ref for id in others for other in memory.get([id])} - {None}
