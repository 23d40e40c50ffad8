"""What becomes of the several notes of one file when that file is edited."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from difflib import SequenceMatcher

from fourfold import Draft, Memory
from fourfold.errors import NotFoundError
from fourfold.model.identity import note_id
from fourfold.model.records import Note
from fourfold.model.replies import Detail
from fourfold_services.ingest.bookmarks import FileMark
from fourfold_services.sources.notes.vault import ORIGINAL

#: With this share of its words in place, a requirement was reworded. Two that only share a
#: formula, such as "The system shall …", keep about half.
_REWORDED = 0.75
#: More than this at once is a new document, and comparing each with each would be slow.
_MOST_COMPARED = 2_500
_COMPARED_WORDS = 300


def stored(memory: Memory, ids: Sequence[str]) -> list[Detail]:
    """Those of the notes that the store has."""
    try:
        return memory.get(ids) if ids else []
    except NotFoundError:
        if len(ids) == 1:
            return []
        half = len(ids) // 2
        return stored(memory, ids[:half]) + stored(memory, ids[half:])


def redraft(note: Note, first_path: str, changed: datetime, **changes: object) -> Draft:
    """The next version of a note of a file, without reading the file."""
    same = ("domain", "kind", "ref", "repo", "path", "title", "content", "at", "status", "source")
    fields = {name: getattr(note, name) for name in (*same, "attributes", "citations")}
    return Draft.model_validate(fields | {"first_path": first_path, "changed": changed} | changes)


def carried_on(
    memory: Memory, drafts: Sequence[Draft], before: FileMark | None
) -> tuple[list[Draft], dict[str, str]]:
    """The drafts as edits of what the file held, and the parts that go by an earlier name."""
    if before is None or not before.parts:
        return list(drafts), {}
    written = {draft.part for draft in drafts}
    aliases = {
        new: old for new, old in before.aliases.items() if new in written and old not in written
    }
    aliases |= _reworded(memory, drafts, before, aliases)
    carried = []
    for draft in drafts:
        # Undated, a part that is new dates from this edit, and one that is known keeps its date.
        at = None if draft.part and draft.at == before.created else draft.at
        part = aliases.get(draft.part or "", draft.part)
        carried.append(draft.model_copy(update={"part": part, "at": at}))
    return carried, aliases


def _reworded(
    memory: Memory, drafts: Sequence[Draft], before: FileMark, aliases: Mapping[str, str]
) -> dict[str, str]:
    """A requirement with no id is known by its words, and must not lose its links with them."""
    present = {aliases.get(draft.part or "", draft.part) for draft in drafts}
    known = {*before.parts.values(), *aliases}
    gone = [id for id, part in before.parts.items() if part not in present]
    new = [d for d in drafts if d.kind == "requirement" and not d.ref and d.part not in known]
    if not 0 < len(gone) * len(new) <= _MOST_COMPARED:
        return {}
    pairs = [
        (_likeness(note.content, draft.content), draft.part or "", before.parts[note.id])
        for note in stored(memory, gone)
        if note.kind == "requirement" and not note.ref
        for draft in new
    ]
    found: dict[str, str] = {}
    for likeness, part, former in sorted(pairs, reverse=True):
        if likeness >= _REWORDED and part not in found and former not in found.values():
            found[part] = former
    return found


def _likeness(a: str, b: str) -> float:
    one, other = (text.casefold().replace(".", " ").split()[:_COMPARED_WORDS] for text in (a, b))
    return SequenceMatcher(None, one, other, autojunk=False).ratio()


def echoes(memory: Memory, drafts: Sequence[Draft]) -> set[str]:
    """The originals of exported pages that say only what the store knows, once knew, or purged."""
    pages = {str(d.attributes[ORIGINAL]): d for d in drafts if ORIGINAL in d.attributes}
    if not pages:
        return set()
    return pages.keys() & memory.purged() | {
        note.id
        for note in stored(memory, list(pages))
        if (page := pages.get(note.id))
        and note.id != note_id(page, page.kind or "")
        and any(page.content.split() == v.content.split() for v in (note, *note.history))
    }
