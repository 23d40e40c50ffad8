"""What is stored about one file: its notes, its stored lines, and the commits that explain it."""

import re
from collections.abc import Iterable, Iterator

from fourfold.errors import NotFoundError
from fourfold.graph.view import View
from fourfold.model.drafts import MAX_LINE
from fourfold.model.records import Note, Record
from fourfold.model.replies import Brief
from fourfold.model.source_lines import lines_of, numbered_lines
from fourfold.retrieval.briefs import brief
from fourfold.retrieval.starts import Starts, add_history
from fourfold.schema.domains.declaration import MUTED_TAGS
from fourfold.schema.domains.infrastructure import setting_tag
from fourfold.schema.keys import attribute_key, named_key
from fourfold.stores.records import ALL
from fourfold.text.quoting import prose_of
from fourfold.text.weights import even_weights
from fourfold.text.words import replace_surrogates

#: The kinds whose content is a file's comments, each with the code below it.
CODE_KINDS = ("module", "config")
_SECTION_TO_CODE = re.compile(r"^## (\S+)\n(?:(?!## |```).*\n)*+```\n", re.MULTILINE)
#: The most incidents of one setting, and how much of each is read for its quote.
_INCIDENTS, _READ_CHARACTERS = 3, 20_000


class FileLine(Record):
    number: int
    code: str
    """Without its comment, and without any value that may be secret."""
    comment: str = ""


def notes_of_file(view: View, path: str, repo: str | None) -> list[Note]:
    """Return the notes of a file that still exists, in `repo` if several repositories have it."""
    path = replace_surrogates(path[:MAX_LINE])
    key = named_key(f"file:/{path}")
    found = [n for n in view.notes(view.lookup([key], ALL).get(key, ())).values() if n.path == path]
    found = [note for note in found if note.status != "retired" and note.recalled]
    found = [note for note in found if note.repo == repo] or found
    return [note for note in found if note.repo == found[0].repo]


def find_file(view: View, path: str, note_id: str | None, repo: str | None) -> list[Note]:
    """Return a file's notes, or raise NotFoundError. `note_id` tells the repository."""
    named = view.note(note_id) if note_id else None
    if not (notes := notes_of_file(view, path, named.repo if named else repo)):
        raise NotFoundError(
            f"no file {path!r:.100} has been read: check the path, or run `fourfold ingest .`"
        )
    return notes


def stored_lines(notes: Iterable[Note]) -> list[FileLine]:
    """Return the lines that a file's notes hold, in order."""
    code, comments = dict[int, str](), dict[int, str]()
    for note in notes:
        rows = zip(numbered_lines(note), prose_of(note.content).split("\n"), strict=True)
        # A resource's note opens with a summary of its settings, which is not the file's text.
        is_code = note.kind in CODE_KINDS
        in_summary = is_code
        for (number, text), prose in rows:
            in_summary = in_summary and not text.startswith("## ")
            if number and not in_summary:
                (comments if is_code and prose.strip() else code)[number] = text
    return [
        FileLine(number=number, code=code.get(number, ""), comment=comments.get(number, ""))
        for number in sorted(code.keys() | comments.keys())
    ]


def stored_symbols(notes: Iterable[Note]) -> Iterator[tuple[str, int]]:
    """Yield the symbol of each stored comment, with the first line of the code below it."""
    for note in (note for note in notes if note.kind in CODE_KINDS):
        for section in _SECTION_TO_CODE.finditer(note.content):
            if lines := lines_of(note, section.end(), section.end() + 1):
                yield section[1], lines[0]


def incidents_at(
    view: View, symbols: Iterable[tuple[str, int]], repo: str | None
) -> list[tuple[int, Brief]]:
    """Return each incident that blames or changed one of these settings, with the line."""
    places: dict[str, tuple[int, str]] = {}
    for name, line in symbols:
        keys = name[-MAX_LINE:].split(".")
        for spelling in (".".join(keys[-2:]), keys[-1]):
            places.setdefault(attribute_key("tag", setting_tag(spelling)), (line, spelling))
    found = view.lookup(list(places), _INCIDENTS) if places else {}
    # An incident that names several settings stands at the first.
    first = {
        id: places[key] for key in sorted(found, key=places.__getitem__)[::-1] for id in found[key]
    }
    return [
        (line, brief(note, even_weights(name), note.content[:_READ_CHARACTERS]))
        for note in view.notes(first).values()
        if note.kind == "incident" and note.repo in (None, repo)
        for line, name in [first[note.id]]
    ]


def explaining_commits(view: View, note: Note) -> list[Brief]:
    """Return the commits that best explain a file as a whole."""
    add_history(view, starts := Starts(), note.path or "", note, 1)
    hits = sorted(starts.hits.values(), key=lambda hit: -hit.score)
    commits = (hit.note for hit in hits if hit.note.kind == "commit")
    return [brief(commit) for commit in commits if MUTED_TAGS.isdisjoint(commit.tags)]
