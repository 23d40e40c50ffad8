"""Finds the commits that gave some lines their meaning, and ranks them by how much they explain."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fourfold.text.reasons import reason_strength
from fourfold_services.git.log import Commit
from fourfold_services.lines.commit_words import CommitWords, commit_words, share_named
from fourfold_services.lines.history import History
from fourfold_services.lines.tokens import size_of, tokens_of, words_among
from fourfold_services.lines.tracing import Step, trace

#: Of a longer range, only this many lines are followed, spread evenly.
_MOST_LINES = 60
#: Looking for the original of a copy searches a whole tree, so it is done only for so few lines.
_LINES_WITH_COPIES = 3
#: How many commits have their whole diff read, for what they wrote in the docs.
_WITH_DOCS = 3
#: A patch that changes more lines than this has a message about more than these lines.
_FOCUSED_LINES = 30
#: This and the other weights were chosen on the tuning questions about lines.
_TITLE_ONLY = 0.5


@dataclass(frozen=True)
class LineChange:
    words: CommitWords
    steps: Sequence[Step]
    score: float


def rank_changes(
    history: History, head: str, path: str, lines: Sequence[int], weights: Mapping[str, float]
) -> list[LineChange]:
    """Return the commits that changed these lines of a commit's file, the most telling first."""
    lines = lines[:: math.ceil(len(lines) / _MOST_LINES) or 1]
    steps: dict[str, list[Step]] = defaultdict(list)
    for line in lines:
        for step in trace(history, head, path, line, copies=len(lines) <= _LINES_WITH_COPIES):
            steps[step.commit.sha].append(step)
    text = history.lines(head, path) or []
    size = sum(size_of(words_among(tokens_of(text[line - 1]))) for line in lines)

    def ranked(own: Sequence[Step], *, with_docs: bool) -> LineChange:
        commit = own[0].commit
        words = commit_words(commit, history.diff(commit) if with_docs else [], weights)
        share = sum(size_of(words_among(step.lasting)) for step in own) / max(size, 1)
        score = (0.25 + math.sqrt(min(share, 1))) * _telling(words, weights) * _focus(own[0])
        return LineChange(words, own, score * _author_weight(commit))

    changes = sorted((ranked(own, with_docs=False) for own in steps.values()), key=_rank)
    best = [ranked(change.steps, with_docs=True) for change in changes[:_WITH_DOCS]]
    return sorted([*best, *changes[_WITH_DOCS:]], key=_rank)


def _focus(step: Step) -> float:
    """Return from 1 down to about 0.3 how much of its patch a line's change is."""
    size = sum(len(hunk.added) + len(hunk.removed) for hunk in step.patch.hunks)
    return min(1.0, (_FOCUSED_LINES / max(size, 1)) ** 0.3)


def _telling(words: CommitWords, weights: Mapping[str, float]) -> float:
    """Weigh a commit's words by whether they give a reason, name the code and have a body."""
    named = min(1, 2 * share_named(words.text, weights))
    weight = 0.3 + reason_strength(words.text) + 0.5 * named
    return weight if words.body or words.entry else _TITLE_ONLY * weight


def _author_weight(commit: Commit) -> float:
    return 0.2 if commit.is_by_bot else 0.5 if len(commit.parents) > 1 else 1


def _rank(change: LineChange) -> float:
    return -change.score
