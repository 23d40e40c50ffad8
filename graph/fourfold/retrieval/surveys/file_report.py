"""What is stored about one file: its notes, its stored lines, and the commits that explain it."""

from collections.abc import Iterable

from fourfold.errors import NotFoundError
from fourfold.graph.view import View
from fourfold.model.drafts import MAX_LINE
from fourfold.model.records import Note, Record
from fourfold.model.replies import Brief
from fourfold.model.source_lines import numbered_lines
from fourfold.retrieval.briefs import brief
from fourfold.retrieval.starts import Starts, add_history
from fourfold.schema.domains.declaration import MUTED_TAGS
from fourfold.schema.domains.infrastructure import setting_tag
from fourfold.schema.keys import attribute_key, named_key
from fourfold.stores.records import ALL
from fourfold.text.quoting import prose_of
from fourfold.text.reasons import reason_strength
from fourfold.text.weights import even_weights
from fourfold.text.words import replace_surrogates

#: The kinds whose content is a file's comments, each with the code below it.
CODE_KINDS = ("module", "config")
#: The most incidents of one setting, and how much of each is read for its quote.
_INCIDENTS, _READ_CHARACTERS = 3, 20_000


class FileLine(Record):
    number: int
    code: str
    """Without its comment, and without any value that may be secret."""
    comment: str = ""
    heading: str = ""
    """The symbol or key of the stored section that starts here. Each has its own indentation."""


def notes_of_file(view: View, path: str, repo: str | None) -> list[Note]:
    """Return the notes of a file that still exists, in `repo` if several repositories have it."""
    path = replace_surrogates(path[:MAX_LINE])
    key = named_key(f"file:/{path}")
    found = [n for n in view.notes(view.lookup([key], ALL).get(key, ())).values() if n.path == path]
    found = [note for note in found if note.listed]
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
    lines: dict[int, FileLine] = {}
    for note in notes:
        rows = zip(numbered_lines(note), prose_of(note.content).split("\n"), strict=True)
        # A resource's note opens with a summary of its settings, which is not the file's text.
        is_code = in_summary = note.kind in CODE_KINDS
        heading = ""
        for (number, text), prose in rows:
            if is_code and number is None and text.startswith("## "):
                in_summary, heading = False, text.removeprefix("## ")
            elif number and not in_summary:
                line = lines.get(number) or FileLine(number=number, code="", heading=heading)
                is_comment = is_code and prose.strip()
                lines[number] = line.but(comment=text) if is_comment else line.but(code=text)
                heading = ""
    return [lines[number] for number in sorted(lines)]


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
    # A commit and its merge often have the same words.
    found = {
        commit.title: brief(commit) for commit in commits if MUTED_TAGS.isdisjoint(commit.tags)
    }
    return sorted(found.values(), key=lambda commit: -reason_strength(commit.passage))
