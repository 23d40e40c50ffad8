"""Finds where a block of new lines was copied from."""

from pathlib import PurePosixPath

from fourfold_services.git.hunks import Hunk
from fourfold_services.git.log import Commit
from fourfold_services.lines.history import History
from fourfold_services.lines.tokens import tokens_of

#: Lines of fewer characters, such as `enabled: true`, are written again rather than copied.
_DISTINCT = 12
_AROUND = (-2, -1, 1, 2)
#: How many of the four lines around it must have been copied along with it.
_KEPT = 2
#: A line that is in more places than this is an idiom.
_MOST_PLACES = 12
#: The original is looked for in the commit's parent, and then this many commits earlier, since a
#: move may take two commits.
_EARLIER = 3


def copied_from(
    history: History, commit: Commit, path: str, hunk: Hunk, index: int
) -> tuple[str, str, int] | None:
    """Return the revision, file and line of which `hunk.added[index]` is a copy."""
    text = hunk.added[index]
    around = {n: hunk.added[index + n] for n in _AROUND if 0 <= index + n < len(hunk.added)}
    if not commit.parents or len("".join(tokens_of(text))) < _DISTINCT or len(around) < _KEPT:
        return None
    for revision in (commit.parents[0], f"{commit.parents[0]}~{_EARLIER}"):
        lines = history.grep(revision, text.strip(), PurePosixPath(path).suffix, max(_AROUND))
        if place := _best_place(lines, text, list(around.values())):
            return revision, *place
    return None


def _best_place(
    lines: dict[tuple[str, int], str], text: str, around: list[str]
) -> tuple[str, int] | None:
    places = [place for place, other in lines.items() if other.strip() == text.strip()]

    def kept(place: tuple[str, int]) -> int:
        near = {lines.get((place[0], place[1] + n), "").strip() for n in _AROUND} - {""}
        return sum(own.strip() in near for own in around)

    best = max(places, key=kept) if 0 < len(places) <= _MOST_PLACES else None
    return best if best and kept(best) >= _KEPT else None
