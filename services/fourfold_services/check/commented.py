"""Finds the comments that explain what an edit takes away or puts in another order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fourfold.text.words import terms
from fourfold_services.check.edits import Edit, FileEdit
from fourfold_services.check.removals import ChangedLine
from fourfold_services.check.suspects import Suspect, context_of, naming_of
from fourfold_services.lines.comments import NearComment, comments_on
from fourfold_services.lines.tokens import names_among, size_of, tokens_of
from fourfold_services.sources.code.outline import Comment

_ORDER = re.compile(r"\b(?:before|after|first|last|prior to|ahead of|order(?! to))\b", re.I)
#: Lines that are this near are steps of one procedure, whose order may matter.
_NEAR = 15
#: A new comment that keeps this share of an old one's words is that comment, brought up to date.
_REWRITTEN = 0.4
#: The comment on a value that has been changed this often is not about keeping it as it is.
_OFTEN = 4


def undone_comments(lines: Sequence[ChangedLine]) -> Iterator[Suspect]:
    """Yield a suspect for each comment on these lines, around them, or on a name that they lose."""
    for changed in lines:
        edit, line, value = changed.edit, changed.line, changed.value
        outline = edit.file.old_outline
        if outline is None or (value and value.direction and value.direction == changed.direction):
            continue
        if value and sum(bool(step.before) for step in changed.steps) >= _OFTEN:
            continue
        names = frozenset(names_among(line.changed))
        context = context_of(edit, line.tokens, line.number)
        whole = size_of(line.changed) / size_of(set(line.tokens))
        undoing = 1 if value else max(0.6, whole**0.5)
        suspect = Suspect(edit, "changes" if value else "removes", undoing, 0, names, context)
        suspect = replace(suspect, value=None if changed.direction else value)
        for near, share in _comments_about(changed, suspect):
            if not _is_rewritten(edit.file, near.comment):
                yield replace(suspect, comment=near, share=share)


def reordered_comments(file: FileEdit) -> Iterator[Suspect]:
    """Yield the comments that say in which order lines must be, where the edit changes that."""
    added = {tokens_of(text) for hunk in file.hunks for text in hunk.added} - {()}
    moved = [h for h in file.hunks if any(tokens_of(text) in added for text in h.removed)]
    for comment in file.old_outline.comments if moved and file.old_outline else ():
        line = comment.stands_on[0] if comment.stands_on else 0
        hunk = next((h for h in moved if abs(h.old - line) <= _NEAR), None)
        if line > comment.lines[0] - 1 and hunk and _ORDER.search(comment.text):
            passed = names_among(t for text in _passed(file, line) for t in tokens_of(text))
            own = frozenset(names_among(tokens_of(file.before[line - 1])))
            suspect = Suspect(Edit(file, hunk, [], []), "reorders", 1, 0.5, frozenset(passed), own)
            if set(terms(" ".join(passed - own))) & set(terms(comment.text)):
                yield replace(suspect, comment=NearComment(comment, 0))


def _passed(file: FileEdit, line: int) -> Iterator[str]:
    """Yield the lines of the same symbol that have gone from one side of a line to the other."""
    assert file.old_outline
    places: dict[tuple[str, ...], list[int]] = {}
    for number, text in enumerate(file.after, 1):
        places.setdefault(tokens_of(text), []).append(number)

    def now(number: int) -> int | None:
        found = places.get(tokens_of(file.before[number - 1]), [])
        near = [n for n in found if abs(n - number) <= 2 * _NEAR]
        return near[0] if len(near) == 1 else None

    own, symbol = now(line), file.old_outline.symbol_at(line)
    if own is None or (symbol and symbol.first == line):
        return
    for number in range(max(1, line - _NEAR), min(len(file.before), line + _NEAR) + 1):
        other = now(number) if file.old_outline.bare[number - 1].strip() else None
        if (
            other
            and (other < own) != (number < line)
            and file.old_outline.symbol_at(number) is symbol
        ):
            yield file.before[number - 1]


def _comments_about(changed: ChangedLine, suspect: Suspect) -> Iterator[tuple[NearComment, float]]:
    """Yield each comment with how surely its place alone makes it about the line."""
    file, number = changed.edit.file, changed.line.number
    assert file.old_outline
    near = comments_on(file.old_outline, (number, number))
    for one in near:
        first, _ = one.comment.stands_on or (number, number)
        declared = file.old_outline.symbol_at(first)
        documents = declared and declared.first == first and declared.last > first + 2
        is_gone = _is_touched(file, one.comment)
        share = 0.8 if one.distance == 0 else 0.6 if is_gone else 0.5 / one.distance
        yield one, share * (0.4 if documents else 1)
    symbol = file.old_outline.symbol_at(number)
    for comment in file.old_outline.comments:
        if any(one.comment is comment for one in near) or not comment.stands_on:
            continue
        name = comment.symbol.rpartition(".")[2]
        declared = file.old_outline.symbol_at(comment.stands_on[0])
        if not (declared and comment.stands_on[0] <= declared.first):
            continue
        if declared is symbol and naming_of(comment.text, replace(suspect, context=frozenset())):
            yield NearComment(comment, number - declared.first), 0
        elif name in changed.line.changed and file.uses[name] == 2:
            yield NearComment(comment, 0), 0.8  # The edit removes the only use of what it explains.


def _is_touched(file: FileEdit, comment: Comment) -> bool:
    first, last = comment.lines
    return any(h.removed and h.old <= last and first < h.old + len(h.removed) for h in file.hunks)


def _is_rewritten(file: FileEdit, comment: Comment) -> bool:
    """Return whether the edit brings a comment up to date, which shows that its author read it."""
    if not (_is_touched(file, comment) and file.new_outline and file.old_outline):
        return False
    old = {other.text for other in file.old_outline.comments}
    own = set(terms(comment.text))
    return any(
        len(own.intersection(terms(new.text))) >= _REWRITTEN * len(own)
        for new in file.new_outline.comments
        if new.text not in old
    )
