"""Follows a line back through edits, moves, renames and reformatting, to where it was written."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fourfold.text.reasons import reason_strength
from fourfold.text.words import terms
from fourfold_services.git.hunks import Change, Hunk, Patch
from fourfold_services.git.log import Commit
from fourfold_services.lines.copies import copied_from
from fourfold_services.lines.history import FileLog, History
from fourfold_services.lines.matching import (
    Removed,
    earlier_elsewhere,
    earlier_in_file,
    in_same_place,
)
from fourfold_services.lines.tokens import count_tokens, names_among, tokens_of, words_among

#: A token that is this many lines away in the same hunk was only rewrapped.
_WRAPPED_LINES = 6
#: A line is followed through this many changes. One with more is a version that a robot raises.
_MOST_CHANGES = 40
_SHALLOW = "This clone is shallow, so older changes are missing: run `git fetch --unshallow`."


@dataclass(frozen=True, slots=True)
class Step:
    """A commit that changed what a line means."""

    commit: Commit
    patch: Patch
    text: str
    """The line as the commit left it."""
    before: str | None
    """The line as the commit found it. None if the commit wrote it."""
    gained: frozenset[str]
    lost: frozenset[str]
    lasting: frozenset[str]
    """The gained tokens that the line has had ever since."""
    is_of_original: bool = False
    """It changed the line of which this one is a copy."""


@dataclass(frozen=True, slots=True)
class _Position:
    log: FileLog | None
    index: int | None
    """The change in the log that made this version of the file."""
    line: int


def trace(
    history: History,
    revision: str,
    path: str,
    line: int,
    wanted: set[str] | None = None,
    *,
    copies: bool = False,
) -> Iterator[Step]:
    """Yield the commits that changed the meaning of a line, newest first.

    Args:
        history: The checkout's history.
        revision: The full sha of a commit.
        path: A file of that commit.
        line: A line of that file, counted from 1.
        wanted: Go back only until these of its tokens are explained. By default, to its start.
        copies: Whether to go on to the original of a line that was copied without explanation.
    """
    at = _Position(history.log(revision, path), 0, line)
    unexplained = set(wanted) if wanted else None
    is_copy = False
    for _ in range(_MOST_CHANGES):
        if not (found := _last_change(history, at)):
            return
        at, change, patch, hunk = found
        commit = change.commit
        if history.is_cut_off(commit):
            history.notices.add(_SHALLOW)
            return
        index = at.line - hunk.new
        text = hunk.added[index]
        unexplained = set(tokens_of(text)) if unexplained is None else unexplained
        earlier = earlier_in_file(patch, hunk, index, unexplained)
        earlier = earlier or earlier_elsewhere(history.diff(commit), hunk, index)
        if history.is_ignored(commit):
            earlier = earlier or in_same_place(patch, hunk, index)
        elif step := _step(commit, patch, hunk, index, earlier, unexplained):
            yield replace(step, is_of_original=is_copy)
            copies = copies and not _explains(commit, step)
            may_be_copy = copies and step.lasting
            if may_be_copy and (source := copied_from(history, commit, path, hunk, index)):
                at, is_copy = _Position(history.log(*source[:2]), 0, source[2]), True
                continue
            unexplained -= step.gained
        if earlier is None or (wanted and not unexplained):
            return
        at = _before(history, at, change, earlier.patch, earlier.line)


def _last_change(history: History, at: _Position) -> tuple[_Position, Change, Patch, Hunk] | None:
    """Go back to the commit that last touched a line, as `git blame` does."""
    seen = set[tuple[FileLog, int]]()
    while at.log and at.index is not None and (change := at.log.get(at.index)):
        if (at.log, at.index) in seen:
            break
        seen.add((at.log, at.index))
        added: list[tuple[Patch, Hunk]] = []
        for patch, parent in _patches(history, change):
            if isinstance(before := patch.line_before(at.line), int):
                at = _before(history, at, change, patch, before, parent)
                break
            added.append((patch, before))
        else:
            # A patch that knows the file's former name says more than one that adds the file.
            return at, change, *max(added, key=lambda pair: bool(pair[0].old_path))
    return None


def _patches(history: History, change: Change) -> Iterator[tuple[Patch, int]]:
    """Yield a file's patches. Where it seems new, look whether it was renamed."""
    own = change.patches
    yield from ((patch, 0) for patch in own)
    if any(patch.old_path is None for patch in own):
        for parent in range(len(change.commit.parents)):
            for patch in history.diff(change.commit, parent):
                if patch.path == own[0].path and patch.old_path not in (None, patch.path):
                    yield patch, parent


def _before(
    history: History, at: _Position, change: Change, patch: Patch, line: int, parent: int = 0
) -> _Position:
    """Return the position of a line in the version that a patch began with."""
    if not (at.log and at.index is not None and patch.old_path):
        return _Position(None, None, line)
    if patch.old_path == at.log.path:
        return _Position(at.log, at.log.maker_of(patch.old_blob, at.index), line)
    return _Position(history.log(change.commit.parents[parent], patch.old_path), 0, line)


def _step(
    commit: Commit,
    patch: Patch,
    hunk: Hunk,
    index: int,
    earlier: Removed | None,
    unexplained: set[str],
) -> Step | None:
    """Return what a commit did to a line, or None if it only moved or reformatted it."""
    text = hunk.added[index]
    gained, lost = set(tokens_of(text)), set[str]()
    if earlier:
        old, new = _near(earlier.hunk.removed, earlier.index), _near(hunk.added, index)
        own_old, own_new = count_tokens([earlier.text]), count_tokens([text])
        gained = {t for t in own_new - own_old if new[t] > old[t] or len(own_old) == len(own_new)}
        lost = {t for t in own_old - own_new if old[t] > new[t] or len(own_old) == len(own_new)}
    if not (gained or lost) or not (earlier or words_among(gained)):
        return None
    before = earlier.text if earlier else None
    lasting = frozenset(gained & unexplained)
    return Step(commit, patch, text, before, frozenset(gained), frozenset(lost), lasting)


def _explains(commit: Commit, step: Step) -> bool:
    """Return whether a commit's message gives a reason and names something that it added."""
    named = set(terms(" ".join(names_among(step.gained))))
    return bool(reason_strength(commit.message) and named.intersection(terms(commit.message)))


def _near(lines: Sequence[str], index: int) -> Counter[str]:
    return count_tokens(lines[max(0, index - _WRAPPED_LINES) : index + _WRAPPED_LINES + 1])
