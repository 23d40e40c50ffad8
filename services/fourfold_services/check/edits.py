"""Works out what a diff takes away and brings, apart from moves, renames and reformatting."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from fourfold_services.check.renames import find_renames
from fourfold_services.git.hunks import Hunk
from fourfold_services.lines.comments import is_comment
from fourfold_services.lines.file_kinds import is_guarded
from fourfold_services.lines.tokens import Tokens, count_tokens, tokens_of
from fourfold_services.sources.code.outline import Outline, outline_of

#: A line of fewer tokens is taken as moved only if it arrives whole, and not as part of another.
_PIECE = 3
#: A string of three words or more, with nothing that a program would read, is a message for people.
_MESSAGE = re.compile(r"""(["'`])(?=(?:[^"'`]*?[A-Za-z]{2}[,.:]? ){2})[^"'`=|$]*?\1""")
_NOT_MESSAGE = re.compile(r" -+\w|\b(?:SELECT|INSERT|UPDATE|DELETE|CREATE|WHERE)\b")


@dataclass(frozen=True)
class FileEdit:
    path: str
    old_path: str
    before: Sequence[str]
    hunks: Sequence[Hunk]

    @property
    def is_guarded(self) -> bool:
        """Deleting a whole file is plain to see, so only where its lines go is of interest."""
        return bool(self.after) and is_guarded(self.path)

    @cached_property
    def after(self) -> list[str]:
        lines = list(self.before)
        for hunk in reversed(self.hunks):
            lines[hunk.old - 1 : hunk.old - 1 + len(hunk.removed)] = hunk.added
        return lines

    @cached_property
    def old_outline(self) -> Outline | None:
        return outline_of(self.old_path, "\n".join(self.before))

    @cached_property
    def new_outline(self) -> Outline | None:
        return outline_of(self.path, "\n".join(self.after))

    @cached_property
    def uses(self) -> Counter[str]:
        """How often the file had each token."""
        return count_tokens(self.before)

    @cached_property
    def uses_after(self) -> Counter[str]:
        return count_tokens(self.after)


@dataclass(frozen=True, slots=True)
class CodeLine:
    number: int
    text: str
    tokens: Tokens
    changed: frozenset[str] = frozenset()
    """The tokens that it takes away, or brings."""


@dataclass(frozen=True)
class Edit:
    """A hunk's lines that change what the file means."""

    file: FileEdit
    hunk: Hunk
    removed: Sequence[CodeLine]
    added: Sequence[CodeLine]

    @property
    def line(self) -> int:
        """Where it is in the changed file."""
        line = self.added[0].number if self.added else self.hunk.new
        return max(1, min(line, len(self.file.after)))

    @cached_property
    def lost(self) -> frozenset[str]:
        return frozenset(token for line in self.removed for token in line.changed)

    @cached_property
    def gained(self) -> frozenset[str]:
        return frozenset(token for line in self.added for token in line.changed)


def net_edits(files: Sequence[FileEdit]) -> list[Edit]:
    """Return the edits that change meaning. A diff of moves, renames and comments has none."""
    edits = [edit for file in files for edit in _code_edits(file)]
    renames = find_renames([(_texts(edit.removed), _texts(edit.added)) for edit in edits])
    edits = [
        Edit(e.file, e.hunk, [_renamed(line, renames) for line in e.removed], e.added)
        for e in edits
    ]
    left: dict[str, Counter[str]] = {file.path: Counter() for file in files}
    for edit in edits:
        left[edit.file.path].update(_count(edit.removed))
        left[edit.file.path].subtract(_count(edit.added))
    within = [
        Edit(e.file, e.hunk, _changed(e.removed, e.added), _changed(e.added, e.removed))
        for e in edits
    ]
    gone, come = (_Lines([getattr(e, side) for e in within]) for side in ("removed", "added"))
    found = []
    for edit in within:
        balance = left[edit.file.path]
        removed = [_keep(x, +balance) for x in edit.removed if not come.take(x)]
        added = [_keep(x, -balance) for x in edit.added if not gone.take(x)]
        removed, added = ([x for x in side if x.changed] for side in (removed, added))
        if removed or added:
            found.append(Edit(edit.file, edit.hunk, removed, added))
    return found


class _Lines:
    """The lines that a whole diff removes, or adds, to tell which of the others were moved."""

    def __init__(self, hunks: Sequence[Sequence[CodeLine]]) -> None:
        self._whole = Counter(line.tokens for lines in hunks for line in lines)
        self._runs = "\n".join(f" {' '.join(t for x in own for t in x.tokens)} " for own in hunks)

    def take(self, line: CodeLine) -> bool:
        if self._whole[line.tokens] > 0:
            self._whole[line.tokens] -= 1
            return True
        is_piece = len(line.tokens) >= _PIECE and line.tokens not in self._whole
        return is_piece and f" {' '.join(line.tokens)} " in self._runs


def _code_edits(file: FileEdit) -> Iterator[Edit]:
    for hunk in file.hunks:
        if count_tokens(hunk.removed) != count_tokens(hunk.added):
            removed = _code(hunk.removed, hunk.old, file.old_outline) if hunk.removed else []
            added = _code(hunk.added, hunk.new, file.new_outline) if hunk.added else []
            yield Edit(file, hunk, removed, added)


def _code(lines: Sequence[str], first: int, outline: Outline | None) -> list[CodeLine]:
    """Return the lines that hold code. The words of a message count as one token."""
    found = []
    for number, text in enumerate(lines, first):
        if outline is None or not is_comment(outline, number, text):
            code = _MESSAGE.sub(lambda m: m[0] if _NOT_MESSAGE.search(m[0]) else '"?"', text)
            found += [CodeLine(number, text, tokens)] if (tokens := tokens_of(code)) else []
    return found


def _changed(lines: Sequence[CodeLine], others: Sequence[CodeLine]) -> list[CodeLine]:
    """Return the lines with tokens that the hunk's other side has fewer of."""
    surplus, kept = _count(lines) - _count(others), Counter(other.tokens for other in others)
    found = []
    for line in lines:
        kept[line.tokens] -= 1
        if kept[line.tokens] < 0 and (changed := surplus.keys() & line.tokens):
            found.append(CodeLine(line.number, line.text, line.tokens, frozenset(changed)))
    return found


def _keep(line: CodeLine, surplus: Counter[str]) -> CodeLine:
    """Leave out the tokens that only went elsewhere in the file, as into a new constant."""
    return CodeLine(line.number, line.text, line.tokens, line.changed.intersection(surplus))


def _renamed(line: CodeLine, renames: dict[str, str]) -> CodeLine:
    return CodeLine(line.number, line.text, tuple(renames.get(t, t) for t in line.tokens))


def _count(lines: Sequence[CodeLine]) -> Counter[str]:
    return Counter(token for line in lines for token in line.tokens)


def _texts(lines: Sequence[CodeLine]) -> list[str]:
    return [line.text for line in lines]
