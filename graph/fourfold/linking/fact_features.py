"""The features of a pair that come from the notes' roles, dates and places, and not their words."""

import math
import posixpath
from datetime import timedelta

from fourfold.linking.profiles import Profile
from fourfold.model.kinds.spec import REMARK_ROLES
from fourfold.model.records import Note
from fourfold.schema.domains.code import is_upkeep
from fourfold.schema.domains.requirements import is_action_item
from fourfold.text.words import terms

_WEEK, _MONTH, _YEAR = timedelta(days=7), timedelta(days=30), timedelta(days=365)
#: One piece of work goes from request to decision to code in about this long.
_EPISODE = timedelta(days=21)
_WORK, _PLANS = ("commit", "check", "deploy"), ("requirement", "feedback", "decision")


def fact_features(a: Profile, b: Profile) -> dict[str, float]:
    """Return the features by their names in `weights.json`. If there is a module, it is `b`."""
    holds = _sorts(a, b) | _places(a.note, b.note)
    if b.role != "module":
        holds["minor incident"] = "minor" in a.note.tags or "minor" in b.note.tags
        holds["upkeep"] = any(p.note.kind == "commit" and is_upkeep(p.note) for p in (a, b))
        holds["comparable figures"] = (a.measured and b.measured) and any(
            x.comparable(y) and x.dimension != "duration" for x in a.figures for y in b.figures
        )
    return {name: 1.0 for name in holds if holds[name]} | _dates(a, b)


def _sorts(a: Profile, b: Profile) -> dict[str, bool]:
    """Name the two roles, and tell the notes that were read in bulk.

    Most of those have no true link, so being the best candidate says less of them than of a note
    that somebody chose to write.
    """
    notes = a.note, b.note
    return {
        " and ".join(sorted((_sort(a), _sort(b)))): True,
        "action item": any(map(is_action_item, notes)),
        "ticket": any(note.attributes.get("tracker") for note in notes),
        # They are alike in their syntax or their template, whatever their subjects.
        "files of one kind": all(note.path for note in notes) and a.note.kind == b.note.kind,
    }


def _sort(profile: Profile) -> str:
    if profile.note.path and profile.role in REMARK_ROLES:
        return "page"
    return "settings" if profile.note.path and profile.role == "config" else profile.role


def _places(a: Note, b: Note) -> dict[str, bool]:
    if a.repo and b.repo and a.repo != b.repo:
        return {"other repository": True}
    for commit, file in ((a, b), (b, a)):
        if commit.kind == "commit" and file.path:
            return {"changes the file": _changes(commit, file.path, file.strings("former_paths"))}
    if not (a.path and b.path):
        return {}
    beside = a.kind != b.kind and (_is_above(a.path, b.path) or _is_above(b.path, a.path))
    named = _names(a, b.path) or _names(b, a.path)
    return {
        "same file": a.path == b.path,
        "same folder": beside,
        "names the file": named,
        "distant files": not (beside or named or a.path == b.path),
    }


def _changes(commit: Note, path: str, former: list[str]) -> bool:
    """Return whether a commit changes a file. A name of several words is the same file anywhere."""
    changed, name = commit.strings("paths"), posixpath.basename(path)
    if len(_name_words(name)) >= 2:
        return name in map(posixpath.basename, changed) or not set(former).isdisjoint(changed)
    return not {path, *former}.isdisjoint(changed)


def _name_words(name: str) -> set[str]:
    return set(terms(name.partition(".")[0]))


def _is_above(path: str, other: str) -> bool:
    folder = posixpath.dirname(path)
    return bool(folder) and other.startswith(f"{folder}/")


def _names(note: Note, path: str) -> bool:
    """Return whether a note has a file's name in its text, or its words in its title."""
    name = posixpath.basename(path)
    words = _name_words(name)
    written = name.partition(".")[0] if len(words) >= 2 else name
    named = written in note.content or len(words.intersection(terms(note.title))) >= 2
    return named and note.path != path


def _dates(a: Profile, b: Profile) -> dict[str, float]:
    if a.note.at == a.note.recorded or b.note.at == b.note.recorded:
        return {"undated": 1}
    earlier, later = (a, b) if a.note.at <= b.note.at else (b, a)
    gap = later.note.at - earlier.note.at
    found = {"years apart": math.log1p(gap / _YEAR)}
    if b.role == "module":
        return found
    found[f"{earlier.role} then {later.role}"] = 1
    if earlier.role in _WORK and later.role in _PLANS and gap > _WEEK:
        found["built before asked"] = math.log1p(gap / _MONTH)
    planned = {a.role, b.role} <= {"requirement", "decision", "commit"}
    return found | {"same episode" if planned else "same season": math.exp(-gap / _EPISODE)}
