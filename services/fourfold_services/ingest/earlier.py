"""The versions that a file had before the one on disk, so that `as_of` can show them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from fourfold import Draft, InputError, Memory
from fourfold.model.entries import UNKNOWN_TEXT
from fourfold.model.identity import note_id
from fourfold_services.git.blobs import read_blobs
from fourfold_services.git.lineage import Edit
from fourfold_services.ingest.bookmarks import FileMark
from fourfold_services.ingest.parts import stored
from fourfold_services.ingest.reader_registry import ReaderRegistry
from fourfold_services.ingest.reading import read
from fourfold_services.ingest.survey import FoundFile
from fourfold_services.sources.exclusions import MAX_BYTES

#: The files whose earlier versions are read. Source files and configuration change too often for
#: what their old comments are worth, and an export's notes have dates of their own.
_STAGES = ("documents", "requirements")
#: Of one file in one run. A changelog-like document has hundreds.
MOST_VERSIONS = 20


def keeps_versions(file: FoundFile) -> bool:
    return file.reader.stage in _STAGES and not file.reader.exported


def missed(file: FoundFile, before: FileMark | None, changed: datetime) -> list[Edit]:
    """The edits that no run has read, oldest first, each the last of its second."""
    edits = list(file.line.edits)
    if before and (before.versioned or not keeps_versions(file)):
        edits = [edit for edit in edits if edit.at > before.changed]
    elif not (before or keeps_versions(file)):
        return []  # Nothing is claimed of the time before a note's first version.
    ordered: list[Edit] = []
    for edit in reversed(edits):
        if edit.at < (ordered[0].at if ordered else changed):
            ordered.insert(0, edit)
    return ordered


def record(
    memory: Memory,
    root: Path,
    files: Sequence[tuple[FoundFile, Sequence[Edit], Mapping[str, Draft]]],
    equipment: ReaderRegistry,
) -> None:
    """Each file comes with its missed edits and its current drafts, which are recorded already."""
    blobs = {blob for file, edits, now in files if now for blob in _to_read(file, edits)}
    contents = read_blobs(root, blobs, MAX_BYTES)
    found = [
        pair for f, edits, now in files for pair in _drafts(f, edits, contents, now, equipment)
    ]
    if not found:
        return
    current = {id: draft for _, _, now in files for id, draft in now.items()}
    # A note that reads as it did at the last run gained no version, and none may come after it.
    same = {
        note.id: current[note.id]
        for note in stored(memory, list(dict(found)))
        if note.changed != current[note.id].changed
    }
    found = [(id, draft) for id, draft in found if id not in same or draft.content != UNKNOWN_TEXT]
    # An old version that the store refuses is not known, and no fault of today's file.
    with suppress(InputError):
        memory.record([draft for _, draft in found])
    if again := [same[id] for id in dict(found) if id in same]:
        memory.record(again)


def _to_read(file: FoundFile, edits: Sequence[Edit]) -> list[str]:
    """The blobs that `_drafts` will want."""
    return [edit.blob for edit in edits[-MOST_VERSIONS:]] if keeps_versions(file) else []


def _drafts(
    file: FoundFile,
    edits: Sequence[Edit],
    contents: Mapping[str, bytes],
    current: Mapping[str, Draft],
    equipment: ReaderRegistry,
) -> Iterator[tuple[str, Draft]]:
    """Of the notes that the file holds now. Where an edit was not read, a version says so."""
    own = {id: d for id, d in current.items() if d.first_path and d.kind != "test_result"}
    wanted, unknown = set(_to_read(file, edits)), set[str]()
    for edit in edits if own else ():
        then = {}
        if edit.blob in wanted and edit.blob in contents:
            then = _read_then(file, edit, contents[edit.blob], next(iter(own.values())), equipment)
        for id, draft in own.items():
            if id in then:
                unknown.discard(id)
                # An undated draft is a part that dates from the edit which added it.
                yield id, then[id] if draft.at else then[id].model_copy(update={"at": None})
            elif id not in unknown and draft.at and draft.at <= edit.at:
                unknown.add(id)
                yield id, _unknown(draft, edit)


def _read_then(
    file: FoundFile, edit: Edit, data: bytes, like: Draft, equipment: ReaderRegistry
) -> dict[str, Draft]:
    names = file.line.former_paths
    former = names[: names.index(edit.path)] if edit.path in names else names
    line = replace(file.line, former_paths=former, touched=edit.at, original=edit.first)
    try:
        then = replace(file, path=edit.path, line=line, branch="")
        reading = read(then, like.repo or "", edit.at, equipment, data)
    except InputError:
        return {}
    return {note_id(d, d.kind or ""): d for d in reading.drafts if d.first_path}


def _unknown(draft: Draft, edit: Edit) -> Draft:
    same = {name: getattr(draft, name) for name in ("domain", "kind", "ref", "repo", "part", "at")}
    place = {"path": edit.path, "first_path": draft.first_path, "source": draft.source}
    return Draft(**same, **place, title=edit.path, content=UNKNOWN_TEXT, changed=edit.at)
