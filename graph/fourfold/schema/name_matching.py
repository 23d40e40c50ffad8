"""Decides which of several notes a sha, a ref or a path means."""

import posixpath
import re
from collections.abc import Sequence

from fourfold.model.records import Note
from fourfold.schema import keys
from fourfold.text.mentions import Name
from fourfold.text.words import to_nfc

#: A commit that changes more files than this is not about any one document among them.
FOCUSED_PATHS = 12


def resolve_name(
    name: Name, notes: Sequence[Note], repo: str | None, citing: Note | None = None
) -> list[Note]:
    """Return those of `notes` that a name means, when it is used in `repo` by the note `citing`."""
    found = [
        n for n in notes if n is not citing and any(_matches(own, name) for own in keys.names_of(n))
    ]
    if name.family not in ("sha", "ref"):
        wanted_repo = name.repo or repo
        local = [note for note in found if note.repo == wanted_repo]
        found = local or [n for n in found if not name.repo and None in (wanted_repo, n.repo)]
    if name.family == "file":
        return _notes_of_file(name, found, citing)
    if name.family == "number":
        found = _numbered(found, citing)
    if name.family == "ref":
        found = _closest_to_citer(found, repo, citing)
    if name.family == "adr" and citing and citing.path:
        folder = posixpath.dirname(citing.path)
        found = [n for n in found if n.path and posixpath.dirname(n.path) == folder] or found
    return [note for note in found if note.status != "retired"] or found


def _numbered(found: list[Note], citing: Note | None) -> list[Note]:
    """Choose between an issue or a request, and a commit that has the number of its request.

    The commit stands in for a request that has no note. A revert means the commit in any case.
    """
    commits = [note for note in found if note.kind == "commit"]
    if commits and citing and citing.kind == "commit" and "revert" in citing.tags:
        return commits
    return [note for note in found if note.kind != "commit"] or commits


def _notes_of_file(name: Name, found: list[Note], citing: Note | None) -> list[Note]:
    """Return the note of a file.

    If the file has several notes, a name in another note means all of them, and a name that a
    caller typed means none.
    """
    exact = [note for note in found if to_nfc(note.path or "") == to_nfc(name.value)]
    exact = [note for note in exact if note.path == name.value] or exact
    if not exact and len({note.path for note in found}) > 1:
        return []
    found = exact or found
    current = [note for note in found if note.current or len(found) == 1]
    whole = [note for note in current if note.kind in ("module", "incident")]
    if whole or len(current) == 1:
        return (whole or current)[:1]
    return [note for note in current if citing and note.path != citing.path]


def _closest_to_citer(found: list[Note], repo: str | None, citing: Note | None) -> list[Note]:
    """Choose among notes that share a ref, as when each specification has its own FR-001.

    The one whose file or folder the citing note names wins, or else the one nearest to it.
    """
    if not share_ref_by_chance(found):
        return found
    found = [note for note in found if note.repo == repo] or found
    if citing is None:
        return found
    paths = [*filter(None, [citing.path]), *citing.strings("paths")[:FOCUSED_PATHS]]
    text = " ".join([citing.text, *citing.strings("branch")])

    def nearness(note: Note) -> tuple[bool, bool, bool]:
        folder = posixpath.dirname(note.path or "")
        name = re.escape(posixpath.basename(folder) or note.path or "")
        return (
            note.path in paths,
            bool(re.search(rf"(?<![\w-]){name}(?![\w-])", text)),
            any(path.startswith(f"{folder}/") for path in paths),
        )

    best = max(map(nearness, found))
    return [note for note in found if nearness(note) == best]


def share_ref_by_chance(notes: Sequence[Note]) -> bool:
    """Return whether notes share a ref by chance, each in its own file, and are not one ticket."""
    return len(notes) > 1 and all(n.path and not n.attributes.get("tracker") for n in notes)


def _matches(own: Name, name: Name) -> bool:
    if own.family != name.family:
        return False
    if name.family == "sha":
        return own.value.startswith(name.value) or name.value.startswith(own.value)
    ours, theirs = to_nfc(own.value), to_nfc(name.value)
    return ours == theirs or (name.family == "file" and ours.endswith(f"/{theirs}"))
