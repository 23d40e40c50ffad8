"""Reads and moves ingest's bookmarks, which are stored as `ingest|WHAT|REPOSITORY|NAME`."""

import json
import re
from collections.abc import Mapping
from typing import Any

from fourfold.joining.ids import id_in_file
from fourfold.model.times import moment
from fourfold.stores.interface import Store

_PREFIX = "bookmark ingest|"
_ID = re.compile(r'(?<=")[0-9a-f]{16}(?=":)')

Bookmark = dict[str, Any]


def read(store: Store, project: str) -> dict[str, dict[tuple[str, str], Bookmark]]:
    """Return all bookmarks, keyed by repository and then by their WHAT and NAME."""
    found: dict[str, dict[tuple[str, str], Bookmark]] = {}
    for key, value in store.state(project, _PREFIX).items():
        try:
            what, repo, name = key.removeprefix(_PREFIX).split("|", 2)
            mark = json.loads(value)
        except ValueError:
            continue  # Ingest skips a damaged bookmark too.
        if isinstance(mark, dict) and (what != "file" or {"path", "changed"} <= mark.keys()):
            found.setdefault(repo, {})[what, name] = mark
    return found


def moved_ids(marks: Mapping[tuple[str, str], Bookmark], old: str, new: str) -> dict[str, str]:
    """Map the id of each note in these bookmarks to its id under the new repository name."""
    return {
        id: id_in_file(id, kind, (first_path, mark.get("parts", {}).get(id)), old, new)
        for (what, first_path), mark in marks.items()
        if what == "file"
        for id, kind in mark.get("notes", {}).items()
    }


def moved_state(
    marks: Mapping[tuple[str, str], Bookmark],
    kept: Mapping[tuple[str, str], Bookmark],
    ids: Mapping[str, str],
    old: str,
    new: str,
) -> dict[str, str | None]:
    """Return the state changes that move bookmarks from the old repository name to the new.

    `kept` holds the bookmarks that the new name already has. If both names have a bookmark for one
    file, the later one wins.
    """
    state: dict[str, str | None] = {}
    for (what, name), mark in marks.items():
        state[f"{_PREFIX}{what}|{old}|{name}"] = None
        existing = kept.get((what, name))
        if not existing or (
            what == "file" and moment(mark["changed"]) > moment(existing["changed"])
        ):
            text = _ID.sub(lambda found: ids.get(found[0], found[0]), json.dumps(mark))
            state[f"{_PREFIX}{what}|{new}|{name}"] = text
    if marks and kept:
        state[f"{_PREFIX}tree|{new}|"] = None  # The merged bookmarks match no single commit.
    return state
