"""The bookmarks that ingest keeps for one repository, as `ingest|WHAT|REPOSITORY|NAME`."""

import json
import re
from collections.abc import Mapping
from typing import Any

from fourfold.joining.ids import id_in_file
from fourfold.model.times import moment
from fourfold.stores.interface import Store

_PREFIX = "bookmark ingest|"
_ID = re.compile(r'(?<=")[0-9a-f]{16}(?=":)')

Mark = dict[str, Any]


def read(store: Store, project: str) -> dict[str, dict[tuple[str, str], Mark]]:
    """By repository, and then by what each is and its name."""
    found: dict[str, dict[tuple[str, str], Mark]] = {}
    for key, value in store.state(project, _PREFIX).items():
        try:
            what, repo, name = key.removeprefix(_PREFIX).split("|", 2)
            mark = json.loads(value)
        except ValueError:
            continue  # Ingest passes over a damaged bookmark too.
        if isinstance(mark, dict) and (what != "file" or {"path", "changed"} <= mark.keys()):
            found.setdefault(repo, {})[what, name] = mark
    return found


def moved_ids(marks: Mapping[tuple[str, str], Mark], old: str, new: str) -> dict[str, str]:
    return {
        id: id_in_file(id, kind, (first_path, mark.get("parts", {}).get(id)), old, new)
        for (what, first_path), mark in marks.items()
        if what == "file"
        for id, kind in mark.get("notes", {}).items()
    }


def moved_state(
    marks: Mapping[tuple[str, str], Mark],
    kept: Mapping[tuple[str, str], Mark],
    ids: Mapping[str, str],
    old: str,
    new: str,
) -> dict[str, str | None]:
    """`kept` are those of the new name. Of two marks of one file, the later one stands."""
    state: dict[str, str | None] = {}
    for (what, name), mark in marks.items():
        state[f"{_PREFIX}{what}|{old}|{name}"] = None
        rival = kept.get((what, name))
        if not rival or (what == "file" and moment(mark["changed"]) > moment(rival["changed"])):
            text = _ID.sub(lambda found: ids.get(found[0], found[0]), json.dumps(mark))
            state[f"{_PREFIX}{what}|{new}|{name}"] = text
    if marks and kept:
        state[f"{_PREFIX}tree|{new}|"] = None  # The joined marks are true of no one commit.
    return state
