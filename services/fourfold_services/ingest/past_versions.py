"""Records the earlier versions of files from git, so that `as_of` can show them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from fourfold import Draft, InputError
from fourfold.memory import MemoryAPI
from fourfold.model.entries import UNKNOWN_TEXT
from fourfold.model.identity import note_id
from fourfold_services.git.blobs import read_blobs
from fourfold_services.git.lineage import Edit
from fourfold_services.ingest.bookmarks import FileMark
from fourfold_services.ingest.parts import existing_notes
from fourfold_services.ingest.reader_registry import ReaderRegistry
from fourfold_services.ingest.reading import read
from fourfold_services.ingest.survey import FoundFile
from fourfold_services.sources.documents.subjects import MANUAL_GENRES
from fourfold_services.sources.exclusions import MAX_BYTES

#: The reader stages whose earlier versions are read. Source files and configuration change too
#: often for their old comments to be worth keeping, and an export's notes have dates of their own.
_VERSIONED_STAGES = ("documents", "requirements")
#: The most versions of one file that one run reads. A changelog-like document has hundreds.
MAX_VERSIONS = 20
#: Fewer for the genres that are many and long. Twenty versions of Flask's guides had more passages
#: than the guides have now. A changelog dates its own entries.
_MAX_VERSIONS_BY_GENRE = {"changelog": 0} | dict.fromkeys(MANUAL_GENRES, 1)


def keeps_versions(file: FoundFile) -> bool:
    return file.reader.stage in _VERSIONED_STAGES and not file.reader.exported


def unread_edits(file: FoundFile, before: FileMark | None, changed: datetime) -> list[Edit]:
    """Return the edits that no run has read, oldest first, and only the last of each second."""
    edits = list(file.history.edits)
    if before and (before.versioned or not keeps_versions(file)):
        edits = [edit for edit in edits if edit.at > before.changed]
    elif not (before or keeps_versions(file)):
        # A new note of this sort says nothing about the time before its first version.
        return []
    ordered: list[Edit] = []
    for edit in reversed(edits):
        if edit.at < (ordered[0].at if ordered else changed):
            ordered.insert(0, edit)
    return ordered


def record(
    memory: MemoryAPI,
    root: Path,
    files: Sequence[tuple[FoundFile, Sequence[Edit], Mapping[str, Draft]]],
    registry: ReaderRegistry,
) -> None:
    """Record the earlier versions of the files' notes.

    Each file comes with its unread edits and its current drafts, which are already recorded.
    """
    blobs = {blob for file, edits, now in files if now for blob in _blobs_to_read(file, edits, now)}
    contents = read_blobs(root, blobs, MAX_BYTES)
    found = [
        pair
        for f, edits, now in files
        for pair in _version_drafts(f, edits, contents, now, registry)
    ]
    if not found:
        return
    current = {id: draft for _, _, now in files for id, draft in now.items()}
    # A note whose text is the same as at the last run gained no version in this one. It is recorded
    # again afterwards, so that no earlier version becomes its latest.
    same = {
        note.id: current[note.id]
        for note in existing_notes(memory, list(dict(found)))
        if note.changed != current[note.id].changed
    }
    found = [(id, draft) for id, draft in found if id not in same or draft.content != UNKNOWN_TEXT]
    # An old version that the store refuses is left out. It is no fault of the current file.
    with suppress(InputError):
        memory.record([draft for _, draft in found])
    if again := [same[id] for id in dict(found) if id in same]:
        memory.record(again)


def _blobs_to_read(
    file: FoundFile, edits: Sequence[Edit], current: Mapping[str, Draft]
) -> list[str]:
    """Return the ids of the blobs that `_version_drafts` needs."""
    genres = (str(draft.attributes.get("genre")) for draft in current.values())
    most = _MAX_VERSIONS_BY_GENRE.get(next(genres, ""), MAX_VERSIONS)
    return [edit.blob for edit in edits[-most:]] if most and keeps_versions(file) else []


def _version_drafts(
    file: FoundFile,
    edits: Sequence[Edit],
    contents: Mapping[str, bytes],
    current: Mapping[str, Draft],
    registry: ReaderRegistry,
) -> Iterator[tuple[str, Draft]]:
    """Yield the earlier versions of the notes that the file holds now, each with its note's id.

    For an edit that was not read, the version only says that the text of that time is unknown.
    """
    own = {id: d for id, d in current.items() if d.first_path and d.kind != "test_result"}
    wanted, unknown = set(_blobs_to_read(file, edits, current)), set[str]()
    for edit in edits if own else ():
        then = {}
        if edit.blob in wanted and edit.blob in contents:
            then = _read_version(
                file, edit, contents[edit.blob], next(iter(own.values())), registry
            )
        for id, draft in own.items():
            if id in then:
                unknown.discard(id)
                # A draft without a date is a part of the file, and dates from the edit that added
                # it.
                yield id, then[id] if draft.at else then[id].model_copy(update={"at": None})
            elif id not in unknown and draft.at and draft.at <= edit.at:
                unknown.add(id)
                yield id, _unknown_version(draft, edit)


def _read_version(
    file: FoundFile, edit: Edit, data: bytes, current_draft: Draft, registry: ReaderRegistry
) -> dict[str, Draft]:
    """Read the file as one edit left it, and return its drafts by note id."""
    names = file.history.former_paths
    former = names[: names.index(edit.path)] if edit.path in names else names
    history = replace(file.history, former_paths=former, touched=edit.at, original=edit.first)
    try:
        then = replace(file, path=edit.path, history=history, branch="")
        reading = read(then, current_draft.repo or "", edit.at, registry, data)
    except InputError:
        return {}
    return {note_id(d, d.kind or ""): d for d in reading.drafts if d.first_path}


def _unknown_version(draft: Draft, edit: Edit) -> Draft:
    same = {name: getattr(draft, name) for name in ("domain", "kind", "ref", "repo", "part", "at")}
    origin = {"path": edit.path, "first_path": draft.first_path, "source": draft.source}
    return Draft(**same, **origin, title=edit.path, content=UNKNOWN_TEXT, changed=edit.at)
