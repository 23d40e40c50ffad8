"""Compares the remarks on a repository with its code, and marks those whose code has gone."""

import re
from collections.abc import Iterator, Mapping

from fourfold.errors import AccessError
from fourfold.memory import MemoryAPI
from fourfold.model.replies import Detail
from fourfold.retrieval.listing import MAX_LISTED
from fourfold.schema.domains.declaration import GENERAL_KINDS
from fourfold.schema.retention_score import ages_with_code
from fourfold.text.code_names import files_in, symbols_in
from fourfold_services.ageing.code_changes import CodeChanges
from fourfold_services.runtime.project import ProjectContext

#: A note that rules something out holds all the more once that is gone.
_RULES_OUT = re.compile(
    r"\b(?:not|never|no|don't|avoid|instead of|rather than|removed|dropped|replaced?)\b[^.,;]*$",
    re.I,
)
#: Each name costs a call of git, so a note with more is judged by its first ones.
_MOST_NAMES = 10


def mark_outdated(memory: MemoryAPI, project: ProjectContext) -> list[str]:
    """Mark the remarks whose files or symbols are gone or rewritten. Returns notices."""
    if not project.head:
        return []
    changes = CodeChanges(project.root)
    causes = {
        note.id: cause
        for note in _remarks(memory)
        if note.repo == project.repo and (cause := _cause(note, changes)) is not None
        if cause or note.caveats
    }
    try:
        changed = memory.mark_outdated(causes) if causes else 0
    except AccessError:
        return []
    marked = sum(map(bool, causes.values()))
    said = f"{marked} note{'s are' if marked > 1 else ' is'} about code that is gone or rewritten."
    return [said] if changed and marked else []


def _remarks(memory: MemoryAPI) -> Iterator[Detail]:
    listed = [
        *memory.notes(kinds=GENERAL_KINDS, limit=MAX_LISTED),
        *memory.notes(kinds=["decision"], scope="project", limit=MAX_LISTED),
    ]
    ids = [note.id for note in listed if not note.path and note.kind != "failed_attempt"]
    for note in memory.get(ids) if ids else ():
        if note.current and ages_with_code(note, note.kind):
            yield note


def _cause(note: Detail, changes: CodeChanges) -> str | None:
    """Say what became of a note's code. "" if it is still there, and None if that is unknown."""
    paths = [*note.strings("paths"), *_affirmed(note.content, files_in(note.content))]
    paths, symbols = [*dict.fromkeys(paths)], _affirmed(note.content, symbols_in(note.content))
    if not (paths or symbols):
        return None
    if not (then := changes.commit_of(next(iter(note.strings("commit")), None), note.at)):
        return None
    for symbol in symbols[:_MOST_NAMES]:
        if changes.symbol_is_gone(then, symbol):
            return f"{symbol} is no longer in the code"
    # A note on several files holds while any of them does.
    fates = {p: fate for p in paths[:_MOST_NAMES] if (fate := changes.fate(then, p)) is not None}
    return "; ".join(f"{p} {fate}" for p, fate in fates.items()) if all(fates.values()) else ""


def _affirmed(text: str, names: Mapping[str, int]) -> list[str]:
    return [name for name, position in names.items() if not _RULES_OUT.search(text[:position])]
