"""Which of several notes a sha, a ref or a path means."""

import posixpath
import re
from collections.abc import Sequence

from fourfold.model.records import Note
from fourfold.schema import keys
from fourfold.text.mentions import Name
from fourfold.text.words import composed

#: A commit that changes more files is not about the one document among them.
FOCUSED_PATHS = 12


def resolve_name(
    name: Name, notes: Sequence[Note], repo: str | None, asker: Note | None = None
) -> list[Note]:
    """Those of the notes that the name means, to somebody in `repo`."""
    found = [
        n for n in notes if n is not asker and any(_answers(own, name) for own in keys.names_of(n))
    ]
    if name.family not in ("sha", "ref"):
        home = name.repo or repo
        local = [note for note in found if note.repo == home]
        found = local or [n for n in found if not name.repo and None in (home, n.repo)]
    if name.family == "file":
        return _in_file(name, found, asker)
    if name.family == "ref":
        found = _nearest(found, repo, asker)
    if name.family == "adr" and asker and asker.path:
        folder = posixpath.dirname(asker.path)
        found = [n for n in found if n.path and posixpath.dirname(n.path) == folder] or found
    return [note for note in found if note.status != "retired"] or found


def _in_file(name: Name, found: list[Note], asker: Note | None) -> list[Note]:
    """The note of a file. If it has several, a text means them all, and a caller none alone."""
    exact = [note for note in found if composed(note.path or "") == composed(name.value)]
    exact = [note for note in exact if note.path == name.value] or exact
    if not exact and len({note.path for note in found}) > 1:
        return []
    found = exact or found
    current = [note for note in found if note.current or len(found) == 1]
    whole = [note for note in current if note.kind == "module"]
    if whole or len(current) == 1:
        return (whole or current)[:1]
    return [note for note in current if asker and note.path != asker.path]


def _nearest(found: list[Note], repo: str | None, asker: Note | None) -> list[Note]:
    """FR-001 starts again in each specification: the one that is named counts, or the nearest."""
    if not are_local(found):
        return found
    found = [note for note in found if note.repo == repo] or found
    if asker is None:
        return found
    places = [*filter(None, [asker.path]), *asker.strings("paths")[:FOCUSED_PATHS]]
    said = " ".join([asker.text, *asker.strings("branch")])

    def nearness(note: Note) -> tuple[bool, bool, bool]:
        folder = posixpath.dirname(note.path or "")
        name = re.escape(posixpath.basename(folder) or note.path or "")
        return (
            note.path in places,
            bool(re.search(rf"(?<![\w-]){name}(?![\w-])", said)),
            any(place.startswith(f"{folder}/") for place in places),
        )

    best = max(map(nearness, found))
    return [note for note in found if nearness(note) == best]


def are_local(notes: Sequence[Note]) -> bool:
    """Whether these bear one ref by chance, each in its own file, and not as one ticket."""
    return len(notes) > 1 and all(n.path and not n.attributes.get("tracker") for n in notes)


def _answers(own: Name, name: Name) -> bool:
    if own.family != name.family:
        return False
    if name.family == "sha":
        return own.value.startswith(name.value) or name.value.startswith(own.value)
    ours, theirs = composed(own.value), composed(name.value)
    return ours == theirs or (name.family == "file" and ours.endswith(f"/{theirs}"))
