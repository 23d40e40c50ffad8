"""Matches the notes of an edited file with the notes that it held before.

A file can hold several notes, such as requirements. Each is identified by its draft's `part`.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from difflib import SequenceMatcher

from fourfold import Draft
from fourfold.errors import NotFoundError
from fourfold.memory import MemoryAPI
from fourfold.model.identity import note_id
from fourfold.model.records import Note
from fourfold.model.replies import Detail
from fourfold_services.ingest.bookmarks import FileMark
from fourfold_services.sources.notes.vault import ORIGINAL_ID

#: A requirement that keeps this share of its words was reworded, not replaced. Two that only share
#: a formula, such as "The system shall …", have about half in common.
_REWORDED_SIMILARITY = 0.75
#: With more pairs than this the document is a new one, and comparing them all would be slow.
_MAX_PAIRS = 2_500
_COMPARED_WORDS = 300


def existing_notes(memory: MemoryAPI, ids: Sequence[str]) -> list[Detail]:
    """Return the notes with these ids, leaving out any that the store does not have."""
    try:
        return memory.get(ids) if ids else []
    except NotFoundError:
        if len(ids) == 1:
            return []
        half = len(ids) // 2
        return existing_notes(memory, ids[:half]) + existing_notes(memory, ids[half:])


def redraft(note: Note, first_path: str, changed: datetime, **changes: object) -> Draft:
    """Return a draft for the next version of a file's note, without reading the file."""
    same = ("domain", "kind", "ref", "repo", "path", "title", "content", "at", "status", "source")
    fields = {name: getattr(note, name) for name in (*same, "attributes", "citations")}
    return Draft.model_validate(fields | {"first_path": first_path, "changed": changed} | changes)


def match_previous_parts(
    memory: MemoryAPI, drafts: Sequence[Draft], before: FileMark | None
) -> tuple[list[Draft], dict[str, str]]:
    """Adjust the drafts so that each one updates the note that it continues.

    Also returns the aliases: for each reworded requirement, its first `part` by its new one.
    """
    if before is None or not before.parts:
        return list(drafts), {}
    written = {draft.part for draft in drafts}
    aliases = {
        new: old for new, old in before.aliases.items() if new in written and old not in written
    }
    aliases |= _find_reworded(memory, drafts, before, aliases)
    carried = []
    for draft in drafts:
        # Without a date, a new part dates from this edit, and a known one keeps its date.
        at = None if draft.part and draft.at == before.created else draft.at
        part = aliases.get(draft.part or "", draft.part)
        carried.append(draft.model_copy(update={"part": part, "at": at}))
    return carried, aliases


def _find_reworded(
    memory: MemoryAPI, drafts: Sequence[Draft], before: FileMark, aliases: Mapping[str, str]
) -> dict[str, str]:
    """Return the former `part` of each reworded requirement, by its new one.

    A requirement without an id is identified by its words, so rewording it would otherwise lose its
    links.
    """
    present = {aliases.get(draft.part or "", draft.part) for draft in drafts}
    known = {*before.parts.values(), *aliases}
    gone = [id for id, part in before.parts.items() if part not in present]
    new = [d for d in drafts if d.kind == "requirement" and not d.ref and d.part not in known]
    if not 0 < len(gone) * len(new) <= _MAX_PAIRS:
        return {}
    pairs = [
        (_similarity(note.content, draft.content), draft.part or "", before.parts[note.id])
        for note in existing_notes(memory, gone)
        if note.kind == "requirement" and not note.ref
        for draft in new
    ]
    found: dict[str, str] = {}
    for similarity, part, former in sorted(pairs, reverse=True):
        if (
            similarity >= _REWORDED_SIMILARITY
            and part not in found
            and former not in found.values()
        ):
            found[part] = former
    return found


def _similarity(a: str, b: str) -> float:
    one, other = (text.casefold().replace(".", " ").split()[:_COMPARED_WORDS] for text in (a, b))
    return SequenceMatcher(None, one, other, autojunk=False).ratio()


def redundant_exports(memory: MemoryAPI, drafts: Sequence[Draft]) -> set[str]:
    """Return the ids of the notes whose exported vault pages add nothing.

    Such a page repeats a version that the store has, or belongs to a note that was purged.
    """
    pages = {str(d.attributes[ORIGINAL_ID]): d for d in drafts if ORIGINAL_ID in d.attributes}
    if not pages:
        return set()
    return pages.keys() & memory.purged() | {
        note.id
        for note in existing_notes(memory, list(pages))
        if (page := pages.get(note.id))
        and note.id != note_id(page, page.kind or "")
        and any(page.content.split() == v.content.split() for v in (note, *note.history))
    }
