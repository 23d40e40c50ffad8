"""From what a caller calls a note to the note."""

import re

from fourfold.errors import InputError, NotFoundError
from fourfold.linking import keys
from fourfold.linking.references import bearers
from fourfold.model.drafts import MAX_LINE
from fourfold.model.records import Note
from fourfold.text.mentions import Name, read_name
from fourfold.text.words import encodable
from fourfold.view import View

_ID_PREFIX = re.compile(r"[0-9a-f]{4,16}")
_ALTERNATIVES = 40


def named(view: View, text: str, repo: str | None) -> list[Note]:
    """Every note in scope that answers to an id, a prefix of one, a ref or a path."""
    text = encodable(text.strip())
    if not text or len(text) > MAX_LINE:
        return []
    if found := called(view, read_name(text), repo):
        return found
    if _ID_PREFIX.fullmatch(prefix := text.lower()):
        return list(view.notes(view.store.ids(view.scope.project, prefix, _ALTERNATIVES)).values())
    return []


def called(view: View, name: Name, repo: str | None) -> list[Note]:
    spellings = [keys.is_key(spelling) for spelling in keys.sought(name)]
    filed = view.store.lookup(view.scope, spellings, _ALTERNATIVES)
    notes = list(view.notes(id for key in spellings for id in filed.get(key, [])).values())
    if name.family != "file":
        return bearers(name, notes, repo) or bearers(name, notes, None)
    # A path means one file in each repository, and says nothing about which repository.
    files = {
        home: bearers(name, [note for note in notes if note.repo == home], home)
        for home in dict.fromkeys(note.repo for note in notes)
    }
    return files.get(repo) or files.get(None) or [n for found in files.values() for n in found]


def resolve(view: View, text: str, repo: str | None) -> Note:
    found = named(view, text, repo)
    if not found and len(_in_file(view, text)) > 1:
        raise InputError(f"{text!r:.100} holds several notes: `why` lists them, with their ids")
    if not found:
        when = " at that date" if view.scope.as_of else ""
        raise NotFoundError(f"no note has the id, ref or path {text!r:.100}{when}")
    if len(found) > 1:
        options = "; ".join(f"{note.id} {note.name}" for note in found[:5])
        raise InputError(f"{text!r:.100} fits {len(found)} notes, so give one's id: {options}")
    return found[0]


def _in_file(view: View, path: str) -> dict[str, Note]:
    key = keys.is_key(f"file:/{encodable(path[:MAX_LINE])}")
    return view.notes(view.store.lookup(view.scope, [key], _ALTERNATIVES).get(key, []))
