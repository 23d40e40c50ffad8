"""Finds the commits whose work an edit takes away."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from fourfold_services.check.edits import CodeLine, Edit
from fourfold_services.check.suspects import Suspect, context_of
from fourfold_services.check.values import (
    ValueChange,
    bound_direction,
    is_figure,
    is_upgrade,
    value_change,
)
from fourfold_services.git.log import Commit
from fourfold_services.lines.file_kinds import is_prose, is_test
from fourfold_services.lines.history import History
from fourfold_services.lines.tokens import (
    likeness,
    looks_like_comment,
    names_among,
    size_of,
    tokens_of,
)
from fourfold_services.lines.tracing import Step, trace

#: Of a file's changed lines this many are followed, those of the smallest edits first.
_MOST_LINES = 16
#: Looking for the original of a copy searches a whole tree, so it is done only for so few lines.
_LINES_WITH_COPIES = 3
#: A line's older changes than these have been overtaken.
_MOST_STEPS = 4
#: How surely an edit undoes a commit if it brings back what that replaced, and if it takes away
#: only a little of what that wrote.
_RETURNED, _IN_PART = 0.9, 0.6
_IMPORT = re.compile(r"\s*(?:import\b|from \S+ import\b|#\s*include\b|use \w+::)")


@dataclass(frozen=True)
class ChangedLine:
    """A line that an edit removes or changes, with its history."""

    edit: Edit
    line: CodeLine
    value: ValueChange | None
    steps: Sequence[Step]

    @property
    def is_routine(self) -> bool:
        """Whether it goes back and forth, as a flag does that is set for each release."""
        gained = [step.gained for step in self.steps]
        return len(gained) == _MOST_STEPS and gained[:2] == gained[2:]

    @property
    def direction(self) -> int:
        """Which way its value was last pushed: 1 for up, -1 for down, and 0 if that is unknown."""
        if self.value is None:
            return 0
        last = next((one for step in self.steps if (one := _value_of(step))), None)
        if last and last.new == self.value.old:
            return last.direction
        return bound_direction(self.line.text, self.value.old)


def changed_lines(history: History, base: str, edits: Sequence[Edit]) -> list[ChangedLine]:
    """Follow the lines that the edits of one file take something from."""
    edits = sorted(edits, key=lambda edit: edit.size)
    edits = [e for e in edits if any(map(is_figure, e.lost)) or not is_upgrade(e.lost, e.gained)]
    lines = [(edit, line) for edit in edits for line in edit.removed][:_MOST_LINES]
    found, copies = [], len(lines) <= _LINES_WITH_COPIES
    for edit, line in lines:
        new = max(edit.added, key=lambda added: likeness(added.tokens, line.tokens), default=None)
        value = value_change(line.tokens, new.tokens, line.changed, new.changed) if new else None
        wanted = set(line.tokens if value or len(line.changed) == 1 else line.changed)
        steps = trace(history, base, edit.file.old_path, line.number, wanted, copies=copies)
        found.append(ChangedLine(edit, line, value, list(islice(steps, _MOST_STEPS))))
    return [changed for changed in found if not changed.is_routine]


def undone_commits(history: History, lines: Sequence[ChangedLine]) -> Iterator[Suspect]:
    """Yield one suspect for each commit that gave these lines what they lose."""
    by_commit: dict[str, list[Suspect]] = defaultdict(list)
    # An import goes with the last use of its name, which is where the reason is.
    for changed in (one for one in lines if not _IMPORT.match(one.line.text)):
        for suspect in _value_suspects(changed) if changed.value else _line_suspects(changed):
            by_commit[suspect.commit.sha if suspect.commit else ""].append(suspect)
    for own in by_commit.values():
        best = max(own, key=lambda suspect: suspect.undoing)
        if best.commit and not best.commit.is_by_bot:
            share = min(1, 2 * len(own) / _lines_added(history, best.commit)) ** 0.5
            names = frozenset(name for suspect in own for name in suspect.names)
            yield replace(best, share=share, names=names)


def _line_suspects(changed: ChangedLine) -> Iterator[Suspect]:
    edit, line = changed.edit, changed.line
    context = context_of(edit, line.tokens, line.number)
    for step in changed.steps:
        if not (taken := step.lasting & line.changed):
            continue
        own = step.gained.intersection(line.tokens)
        undoing = math.sqrt(size_of(own & edit.lost) / max(size_of(own), 1))
        returned = names_among(step.lost & edit.gained)
        yield Suspect(
            edit,
            "removes",
            max(undoing, _RETURNED) if returned else max(undoing, _IN_PART),
            0,
            frozenset(names_among(taken) | returned),
            context,
            step.commit,
            is_reversal=bool(returned) and undoing > _IN_PART,
            is_partial=undoing < _RETURNED and not returned,
        )


def _value_suspects(changed: ChangedLine) -> Iterator[Suspect]:
    """Yield the commits that pushed a value the other way, or that first set it."""
    assert changed.value
    edit, line, held = changed.edit, changed.line, changed.value.old
    context = context_of(edit, line.tokens, line.number)
    for step in changed.steps:
        if held not in step.gained:
            continue
        earlier = _value_of(step)
        pushed = earlier.direction if earlier else bound_direction(step.text, held)
        moved = ValueChange(held, changed.value.new).direction
        if (pushed and pushed == moved) or held == changed.value.new:
            return
        names = frozenset([held, *([earlier.old] if earlier else [])])
        suspect = Suspect(edit, "changes", 1, 0, names, context, step.commit)
        if pushed and moved:
            yield replace(suspect, is_reversal=bool(earlier))
        else:
            yield replace(suspect, value=changed.value)
        held = earlier.old if earlier else held


def _value_of(step: Step) -> ValueChange | None:
    figures = [{t for t in side if is_figure(t)} for side in (step.lost, step.gained)]
    return value_change(tokens_of(step.before or ""), tokens_of(step.text), *figures)


def _lines_added(history: History, commit: Commit) -> int:
    """Count the lines of code that a commit added, without its comments, docs and tests."""
    count = sum(
        not looks_like_comment(line) and bool(names_among(tokens_of(line)))
        for patch in history.diff(commit)[:50]
        if patch.path and not (is_prose(patch.path) or is_test(patch.path))
        for hunk in patch.hunks
        for line in hunk.added[:200]
    )
    return count or 1_000
