"""Decides whether a sentence that a user typed will still hold after the task, and of what kind.

Each cue in the sentence adds points or takes some away.
"""

import re
from dataclasses import dataclass

from fourfold.text.responsibility import introduced_subjects, says_who_is_responsible
from fourfold.text.words import terms
from fourfold_services.hooks.cue_phrases import CONTRADICTING, CUES, FILLER, SURE, WEAK

#: A sentence is kept at this many points: one sure cue, two likely ones, or one likely cue in a
#: statement that answers the agent. The points were chosen on benchmarks/data/conversations/tuning.
KEPT = 10
#: A reply that takes up the agent's own words is about what the agent did.
_ECHO = 2
#: A prompt that sets a task describes that task with the same "must" and "every" as a rule.
_IN_REQUEST = -5


@dataclass(frozen=True, slots=True)
class Occasion:
    """Where in a conversation a sentence was said."""

    answers: bool = False
    """Whether the agent has spoken before."""
    reply: str = ""
    """The agent's last words, if they are known."""
    in_request: bool = False
    """Whether an earlier sentence of the same prompt sets a task."""


_VERBS = (
    "add|adjust|amend|apply|build|bump|call|capture|cent(?:er|re)|change|check|clean|commit|"
    "continue|convert|copy|create|debug|delete|deploy|do|draft|edit|explain|extract|figure|find|"
    "finish|fix|generate|get|give|go|have|help|implement|improve|install|investigate|keep|leave|"
    "let|list|log|look|make|merge|migrate|move|open|pass|pick|print|push|put|read|redo|refactor|"
    "remove|rename|replace|retry|return|revert|review|rewrite|run|send|set|ship|show|skip|split|"
    "start|stick|switch|take|tell|test|try|tune|turn|undo|update|upgrade|use|wrap|write"
)
_IMPERATIVE = re.compile(
    rf"{FILLER}(?:(?:{_VERBS})\b(?! (?:is|are|was|were|must|should|\w+s (?:are|must|should|go))\b)"
    r"|don'?t\b|avoid\b)",
    re.I,
)
_REQUEST = re.compile(
    rf"{FILLER}(?:(?:can|could|would|will) (?:you|we)|instead of"
    r"|(?:I|we)(?:'d| would| don'?t)? (?:want|need|like))\b",
    re.I,
)
#: A plural without an article, as in "Prices are", speaks of all of them.
_GENERAL_SUBJECT = re.compile(
    rf"{FILLER}(?!the\b|these|those|my\b)(?:[\w-]+ )?[\w-]+[^s\W]s "
    r"(?:are|aren't|must|should|shouldn't|have|don't|do not|can|go|get|need)\b",
    re.I,
)
#: A question without its mark, or a line of a program's output.
_NOT_A_STATEMENT = re.compile(
    r"(?i:\b(?:can|could) you\b|^how (?:can|do)\b|^what about\b)"
    r"|\w(?:Error|Exception|Warning)[:)]|^\W*(?:ERROR|WARN\w*|INFO|FAIL\w*|error|warning)[:\]]"
    r"|\[\w+=|\.\w+:\d+:"
)
_OFFERS_CHOICE = re.compile(r"\b(?:should|shall|or|which|who)\b[^.?!\n]*\?\s*$", re.I)

_COMPILED = [(re.compile(pattern, re.I), points, kind) for pattern, points, kind in CUES]
#: A shorter sentence depends on its neighbours, and a longer one is not a single statement.
_WORDS = range(4, 61)


def sets_task(sentence: str) -> bool:
    """Whether a sentence asks the agent to do something."""
    return bool(_REQUEST.match(sentence) or _IMPERATIVE.match(sentence))


def contradicts(prompt: str) -> bool:
    """Whether a prompt opens as an objection, which shows that the agent has spoken before."""
    return bool(re.match(CONTRADICTING, prompt.lstrip().replace("\u2019", "'"), re.I))


def kind_of(sentence: str, occasion: Occasion) -> str | None:
    """Return the kind of note that a sentence makes, or None if it is not worth keeping."""
    if sentence.endswith(("?", ":")) or len(sentence.split()) not in _WORDS:
        return None
    if _NOT_A_STATEMENT.search(sentence):
        return None
    if _REQUEST.match(sentence) and not re.search(r"\b(?:always|never)\b", sentence, re.I):
        return None
    if says_who_is_responsible(sentence) and any(introduced_subjects(sentence)):
        return "fact"
    cues = [(points, kind) for pattern, points, kind in _COMPILED if pattern.search(sentence)]
    total, kinds = sum(points for points, _ in cues), [kind for _, kind in cues if kind]
    offered = bool(_OFFERS_CHOICE.search(occasion.reply))
    if not any(points >= SURE for points, _ in cues):
        total += _occasion_points(sentence, occasion, offered)
    if total < KEPT:
        return None
    if offered and kinds[:1] in ([], ["correction"]):
        return "decision"
    return kinds[0] if kinds else "correction" if occasion.answers else "fact"


def _occasion_points(sentence: str, occasion: Occasion, offered: bool) -> int:
    if occasion.in_request or not occasion.answers:
        return _IN_REQUEST
    echo = _ECHO * (not set(terms(sentence)).isdisjoint(terms(occasion.reply)))
    if _IMPERATIVE.match(sentence) and not offered:
        return echo - _ECHO if echo else -_ECHO
    return WEAK + max(echo, _ECHO * bool(_GENERAL_SUBJECT.match(sentence)))
