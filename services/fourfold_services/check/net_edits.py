"""Works out what a diff takes away and brings, apart from moves, renames and reformatting."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from fourfold_services.check.edits import CodeLine, Edit, FileEdit
from fourfold_services.check.renames import find_renames
from fourfold_services.lines.tokens import count_tokens, names_among, size_of, tokens_of

#: A line of fewer tokens is taken as moved only if it arrives whole, and not as part of another.
_PIECE = 3
#: Pieces are not looked for in a diff of more characters, since each search reads all of it.
_MOST_CHARACTERS = 300_000
#: A token this long that arrives in another file went there. A shorter one is there by chance.
_DISTINCT = 6
#: Edits that are this many lines apart are one piece of work.
_BESIDE = 4
_STRING = re.compile(r"""(["'`])((?:\\.|(?!\1)[^\\])*+)\1""")
#: A string of three words or more, with nothing that a program would read, is a message for people.
_MESSAGE = re.compile(r"(?>.*?[A-Za-z]{2}[,.:]? ){2}")
_NOT_MESSAGE = re.compile(r"[=|$]| -+\w|\b(?:SELECT|INSERT|UPDATE|DELETE|CREATE|WHERE)\b")


def net_edits(files: Sequence[FileEdit]) -> list[Edit]:
    """Return the edits that change meaning. A diff of moves, renames and comments has none."""
    edits = [edit for file in files for edit in _code_edits(file)]
    renames = find_renames([(_texts(edit.removed), _texts(edit.added)) for edit in edits])
    edits = [
        Edit(e.file, e.hunk, [_renamed(line, renames) for line in e.removed], e.added)
        for e in edits
    ]
    balances: dict[str, Counter[str]] = defaultdict(Counter)
    suffixes = {PurePosixPath(file.old_path).suffix for file in files if file.before}
    for edit in edits:
        # A new file of another type, such as a scratch script, only mentions the names that it has.
        is_apart = not edit.file.before and PurePosixPath(edit.file.path).suffix not in suffixes
        for balance in (balances[edit.file.path], Counter() if is_apart else balances[""]):
            balance.update(_count(edit.removed))
            balance.subtract(_count(edit.added))
    within = [
        Edit(e.file, e.hunk, _changed(e.removed, e.added), _changed(e.added, e.removed))
        for e in edits
    ]
    gone, come = (_Lines([getattr(e, side) for e in within]) for side in ("removed", "added"))
    found: dict[str, list[Edit]] = defaultdict(list)
    for edit in within:
        own, whole = balances[edit.file.path], balances[""]
        removed = [_keep(x, own, whole, 1) for x in edit.removed if not come.take(x)]
        added = [_keep(x, own, whole, -1) for x in edit.added if not gone.take(x)]
        removed, added = ([x for x in side if x.changed] for side in (removed, added))
        if removed or added:
            found[edit.file.path].append(Edit(edit.file, edit.hunk, removed, added))
    return [_with_neighbours(same, n) for same in found.values() for n in range(len(same))]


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
        return (
            is_piece
            and len(self._runs) < _MOST_CHARACTERS
            and f" {' '.join(line.tokens)} " in self._runs
        )


def _code_edits(file: FileEdit) -> Iterator[Edit]:
    for hunk in file.hunks:
        if count_tokens(hunk.removed) != count_tokens(hunk.added):
            removed = _code(file.old_code, hunk.old, len(hunk.removed)) if hunk.removed else []
            added = _code(file.new_code, hunk.new, len(hunk.added)) if hunk.added else []
            yield Edit(file, hunk, removed, added)


def _code(lines: Sequence[str], first: int, count: int) -> list[CodeLine]:
    """Return the lines that hold code. The words of a message count as one token."""
    found = []
    for number, text in enumerate(lines[first - 1 : first - 1 + count], first):
        code = _STRING.sub(_without_message, text[:1_000])
        found += [CodeLine(number, text, tokens)] if (tokens := tokens_of(code)) else []
    return found


def _without_message(string: re.Match[str]) -> str:
    return '"?"' if _MESSAGE.match(string[2]) and not _NOT_MESSAGE.search(string[2]) else string[0]


def _changed(lines: Sequence[CodeLine], others: Sequence[CodeLine]) -> list[CodeLine]:
    """Return the lines with tokens that the hunk's other side has fewer of."""
    surplus, kept = _count(lines) - _count(others), Counter(other.tokens for other in others)
    found = []
    for line in lines:
        kept[line.tokens] -= 1
        if kept[line.tokens] < 0 and (changed := surplus.keys() & line.tokens):
            found.append(CodeLine(line.number, line.text, line.tokens, frozenset(changed)))
    return found


def _keep(line: CodeLine, in_file: Counter[str], in_diff: Counter[str], sign: int) -> CodeLine:
    """Leave out the tokens that only went elsewhere, as into a new constant."""
    left = (t for t in line.changed if sign * in_file[t] > 0)
    changed = frozenset(t for t in left if sign * in_diff[t] > 0 or len(t) < _DISTINCT)
    return replace(line, changed=changed)


def _with_neighbours(edits: Sequence[Edit], index: int) -> Edit:
    own = edits[index].hunk
    brought = {
        token
        for other in edits[max(0, index - 2) : index + 3]
        if other.hunk.old <= own.old + len(own.removed) + _BESIDE
        and own.old <= other.hunk.old + len(other.hunk.removed) + _BESIDE
        for token in other.gained
    }
    return replace(edits[index], brought=size_of(names_among(brought)))


def _renamed(line: CodeLine, renames: dict[str, str]) -> CodeLine:
    return CodeLine(line.number, line.text, tuple(renames.get(t, t) for t in line.tokens))


def _count(lines: Sequence[CodeLine]) -> Counter[str]:
    return Counter(token for line in lines for token in line.tokens)


def _texts(lines: Sequence[CodeLine]) -> list[str]:
    return [line.text for line in lines]
