"""From what a caller calls a note to the note."""

import re

from fourfold.errors import InputError, NotFoundError
from fourfold.linking import keys
from fourfold.linking.references import bearers
from fourfold.model.drafts import MAX_LINE
from fourfold.model.records import Note
from fourfold.text.mentions import Name, read_name
from fourfold.view import View

_ID_PREFIX = re.compile(r"[0-9a-f]{4,16}")
_ALTERNATIVES = 40


def named(view: View, text: str, repo: str | None) -> list[Note]:
    """Every note in scope that answers to an id, a prefix of one, a ref or a path."""
    text = text.strip().encode(errors="replace").decode()
    if not text or len(text) > MAX_LINE:
        return []
    if found := called(view, read_name(text), repo):
        return found
    if _ID_PREFIX.fullmatch(text):
        return list(view.notes(view.store.ids(view.scope.project, text, _ALTERNATIVES)).values())
    return []


def called(view: View, name: Name, repo: str | None) -> list[Note]:
    spellings = [keys.is_key(spelling) for spelling in keys.sought(name)]
    filed = view.store.lookup(view.scope, spellings, _ALTERNATIVES)
    notes = list(view.notes(id for key in spellings for id in filed.get(key, [])).values())
    return bearers(name, notes, repo) or bearers(name, notes, None)


def resolve(view: View, text: str, repo: str | None) -> Note:
    found = named(view, text, repo)
    if not found:
        when = " at that date" if view.scope.as_of else ""
        raise NotFoundError(f"no note has the id, ref or path {text!r:.100}{when}")
    if len(found) > 1:
        options = "; ".join(f"{note.id} {note.name}" for note in found[:5])
        raise InputError(f"{text!r:.100} fits {len(found)} notes, so give one's id: {options}")
    return found[0]
