"""Finds the line that a commit made a new line from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from fourfold_services.git.hunks import Hunk, Patch
from fourfold_services.lines.tokens import Tokens, likeness, size_of, tokens_of

# These were chosen by reading the traces of lines in Flask and mybinder.org-deploy.
#: How alike two lines of one hunk must be, for one to be an edit of the other.
_ALIKE_IN_HUNK = 0.45
#: The same, where the hunk replaces each line with one.
_ALIKE_IN_PLACE = 0.2
#: The same, for a line that was also moved.
_ALIKE_ELSEWHERE = 0.75
#: A line of smaller `size_of`, such as `return None`, is a move only if its neighbours moved too.
_DISTINCT = 20
#: The most that equal neighbours add to the likeness of two lines.
_NEIGHBOURS = 0.3
_AROUND = (-2, -1, 1, 2)


@dataclass(frozen=True, slots=True)
class Removed:
    """A line that a patch removes."""

    patch: Patch
    hunk: Hunk
    index: int

    @property
    def line(self) -> int:
        return self.hunk.old + self.index

    @property
    def text(self) -> str:
        return self.hunk.removed[self.index]


def earlier_in_file(patch: Patch, hunk: Hunk, index: int, wanted: set[str]) -> Removed | None:
    """Return the line of the same file that `hunk.added[index]` was made from, if there is one.

    Where several lines were joined, it is the one with most of the `wanted` tokens.
    """
    tokens = tokens_of(hunk.added[index])
    in_place = len(hunk.removed) == len(hunk.added)
    best, best_score, taken = None, 0.0, _beside(hunk, index)
    for n, text in enumerate(hunk.removed):
        if (old := tokens_of(text)) in taken:
            continue
        alike = max(likeness(tokens, old), _part_of(tokens, old, wanted))
        if alike >= (_ALIKE_IN_PLACE if in_place and n == index else _ALIKE_IN_HUNK):
            nearness = 1 - abs(n / len(hunk.removed) - index / len(hunk.added))
            score = alike + _neighbours_kept(hunk, index, hunk, n) + 0.05 * nearness
            if score > best_score:
                best, best_score = Removed(patch, hunk, n), score
    if best and tokens_of(best.text) == tokens:
        return best
    moved = earlier_elsewhere([patch], hunk, index)
    if moved and best and likeness(tokens, tokens_of(moved.text)) <= best_score:
        return best
    return moved or best


def earlier_elsewhere(patches: Iterable[Patch], hunk: Hunk, index: int) -> Removed | None:
    """Return the line of another hunk that was moved to `hunk.added[index]`, if there is one."""
    tokens = tokens_of(hunk.added[index])
    best, best_score, taken = None, 0.0, _beside(hunk, index)
    for removed in _removed_with(patches, sorted(tokens, key=len)[-2:]):
        alike = likeness(tokens, tokens_of(removed.text))
        if removed.hunk is hunk or alike < _ALIKE_IN_HUNK or tokens_of(removed.text) in taken:
            continue
        kept = _neighbours_kept(hunk, index, removed.hunk, removed.index)
        is_distinct = size_of(tokens) >= _DISTINCT and alike >= _ALIKE_ELSEWHERE
        is_in_block = kept >= _NEIGHBOURS / 2 or (kept > 0 and alike == 1)
        if (is_distinct or is_in_block) and alike + kept > best_score:
            best, best_score = Removed(removed.patch, removed.hunk, removed.index), alike + kept
    return best


def in_same_place(patch: Patch, hunk: Hunk, index: int) -> Removed | None:
    """Return the removed line that lies as far into the hunk as the added one does."""
    n = index * len(hunk.removed) // len(hunk.added)
    return Removed(patch, hunk, n) if hunk.removed else None


def _beside(hunk: Hunk, index: int) -> set[Tokens]:
    """Return the other lines that a hunk adds. A removed line among them was only moved."""
    return set(map(tokens_of, hunk.added)) - {tokens_of(hunk.added[index])}


def _removed_with(patches: Iterable[Patch], tokens: list[str]) -> Iterator[Removed]:
    for patch in patches:
        if patch.old_path and any(token in patch.text for token in tokens):
            for hunk in patch.hunks:
                for n, text in enumerate(hunk.removed):
                    if any(token in text for token in tokens):
                        yield Removed(patch, hunk, n)


def _part_of(new: Tokens, old: Tokens, wanted: set[str]) -> float:
    """Return a likeness for lines of which one is a piece of the other, as after rewrapping."""
    short, long = sorted((new, old), key=len)
    if not (wanted.intersection(short) and f" {' '.join(short)} " in f" {' '.join(long)} "):
        return 0
    return _ALIKE_IN_HUNK + 0.4 * size_of(wanted.intersection(short)) / size_of(wanted)


def _neighbours_kept(new: Hunk, index: int, old: Hunk, old_index: int) -> float:
    kept = 0
    for offset in _AROUND:
        a, b = index + offset, old_index + offset
        if 0 <= a < len(new.added) and 0 <= b < len(old.removed):
            tokens = tokens_of(new.added[a])
            kept += bool(tokens) and tokens == tokens_of(old.removed[b])
    return _NEIGHBOURS * kept / len(_AROUND)
