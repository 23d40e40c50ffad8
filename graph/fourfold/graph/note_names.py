"""Finds a note by what a caller calls it: an id, a prefix of one, a ref or a path."""

import re
from dataclasses import replace

from fourfold.errors import InputError, NotFoundError
from fourfold.graph.view import View
from fourfold.model.drafts import MAX_LINE
from fourfold.model.records import Note
from fourfold.schema import keys
from fourfold.schema.name_matching import resolve_name
from fourfold.text.mentions import Name, read_name
from fourfold.text.words import replace_surrogates, to_nfc

_ID_PREFIX = re.compile(r"[0-9a-f]{4,16}")
_DIGITS = re.compile(r"[0-9a-fA-F]{4,64}")
_ALTERNATIVES = 40


def find_notes(view: View, text: str, repo: str | None) -> list[Note]:
    """Find every visible note that has this id, prefix of an id, ref or path."""
    text = replace_surrogates(text.strip())
    if not text or len(text) > MAX_LINE:
        return []
    name = read_name(text)
    if found := find_by_parsed_name(view, name, repo):
        return found
    if name.family != "file":
        # A word without a dot may be a question, so it must equal a file's whole path.
        path = to_nfc(text)
        files = find_by_parsed_name(view, Name("file", path), repo)
        if found := [note for note in files if "." in path or to_nfc(note.path or "") == path]:
            return found
    if _ID_PREFIX.fullmatch(prefix := text.lower()):
        ids = view.ids_starting_with(prefix, _ALTERNATIVES)
        commits = find_by_parsed_name(view, Name("sha", prefix), repo)
        return list(view.notes([*(commit.id for commit in commits), *ids]).values())
    return []


def find_by_parsed_name(view: View, name: Name, repo: str | None) -> list[Note]:
    """Find the visible notes that have a parsed name, preferring those of `repo`."""
    name = replace(name, repo=view.repository(name.repo))
    spellings = [keys.named_key(spelling) for spelling in keys.lookup_spellings(name)]
    ids_by_key = view.lookup(spellings, _ALTERNATIVES)
    notes = list(view.notes(id for key in spellings for id in ids_by_key.get(key, [])).values())
    if name.family != "file":
        return resolve_name(name, notes, repo) or resolve_name(name, notes, None)
    # A path means one file in each repository, and says nothing about which repository.
    files = {
        each_repo: resolve_name(name, [note for note in notes if note.repo == each_repo], each_repo)
        for each_repo in dict.fromkeys(note.repo for note in notes)
    }
    return files.get(repo) or files.get(None) or [n for found in files.values() for n in found]


def files_named(view: View, path: str, repo: str | None) -> list[Note]:
    """Find the notes of the file with this path, or else of the files whose paths end in it."""
    return find_by_parsed_name(view, Name("file", path), repo) or _files_ending_in(view, path)


def resolve(view: View, text: str, repo: str | None) -> Note:
    """Find the one note with this name. Raise NotFoundError for none, InputError for several."""
    found = find_notes(view, text, repo)
    if not found and len(_look_up_spelling(view, f"file:/{text}")) > 1:
        raise InputError(f"{text!r:.100} holds several notes: `why` lists them, with their ids")
    found = found or _files_ending_in(view, text)
    if not found:
        when = " at that date" if view.scope.as_of else ""
        raise NotFoundError(f"no note has the id, ref or path {text!r:.100}{when}")
    if len(found) > 1:
        raise InputError(ambiguity_message(text, found))
    return found[0]


def ambiguity_message(text: str, found: list[Note]) -> str:
    options = "; ".join(f"{note.id} {note.path or note.name}" for note in found[:5])
    wanted = "more digits, or one's id" if looks_like_id(text) else "one's id"
    return f"{text!r:.100} fits {len(found)} notes, so give {wanted}: {options}"


def looks_like_id(text: str) -> bool:
    """Say whether the text could be a sha or a note id, or the start of one."""
    return bool(_DIGITS.fullmatch(text.strip()))


def _files_ending_in(view: View, path: str) -> list[Note]:
    """Find the files whose path ends in this one, in whatever folder."""
    notes = _look_up_spelling(view, keys.lookup_spellings(Name("file", path))[-1]).values()
    found = [note for note in notes if to_nfc(f"/{note.path}").endswith(to_nfc(f"/{path}"))]
    return [note for note in found if note.current] or found


def _look_up_spelling(view: View, spelling: str) -> dict[str, Note]:
    key = keys.named_key(replace_surrogates(spelling[:MAX_LINE]))
    return view.notes(view.lookup([key], _ALTERNATIVES).get(key, []))
