"""Quotes each suspect's reason, and decides whether it is worth a warning."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from fourfold.guard.undoing import is_named
from fourfold.model.backgrounds import Background
from fourfold.model.changes import Reason
from fourfold.model.replies import Brief
from fourfold.model.vocabulary import PAST
from fourfold.text.pieces import clip
from fourfold.text.quoting import QUOTE_CHARACTERS
from fourfold.text.weights import even_weights
from fourfold_services.check.edits import Edit
from fourfold_services.check.suspects import Suspect, score
from fourfold_services.check.values import stated_direction
from fourfold_services.lines.comments import comment_brief
from fourfold_services.lines.commit_words import CommitWords
from fourfold_services.lines.tokens import names_among, size_of

# These were chosen on the tuning edits, and the last 100 changes of six repositories.
#: The least score that is a warning. At 0.3, one real change in eleven has one; here, one in
#: seventeen, and many of those do undo a reason.
WARNING = 0.39
#: The least score that is listed.
LISTED = 0.01
#: Bringing back exactly what a revert took out is a warning, even if it gave no reason.
_REVERTED = 0.6
#: An edit of more lines than this is more and more a rewrite, which may keep a reason in a new way.
_SMALL_EDIT = 8
#: The same, for a whole diff. Each further line is another chance of a false alarm.
_SMALL_DIFF = 12
#: An edit of this many lines, in a file with this many, stands alone, whatever other files do. For
#: any edit that would cost a warning on 10 more of 680 real changes, and so it costs 5.
_LONE_EDIT, _LONE_FILE = 4, 8
#: How quickly the score falls with those sizes, and as an edit brings more than it takes.
_BY_SIZE, _BY_REWORK = 0.2, 0.25
_USUAL_NAME = 8
#: A release's words are about all that it ships, and not about the lines that it changes.
_RELEASE = re.compile(
    r"(?:\w+(?:\(\w+\))?: )?(?:release\W+v?\d|prepare (?:for )?(?:release|v?\d)|bump version)", re.I
)


@dataclass(frozen=True)
class Scored:
    reason: Reason
    score: float
    edit: Edit


def reason_of(
    suspect: Suspect,
    words: CommitWords | None,
    known: Mapping[str, Background],
    repo: str | None,
    size: int,
) -> Scored | None:
    """Return a suspect's reason, or None if it may not be shown or no longer holds.

    Args:
        suspect: The suspect.
        words: The words of its commit, unless it is a comment.
        known: What may be shown, by sha, path and comment's name.
        repo: The repository's name.
        size: The `work_around` its edit.
    """
    own = known.get(suspect.commit.sha if suspect.commit else suspect.name)
    if own is None or own.undone or (own.note and own.note.status in PAST):
        return None
    if not (found := list(_sources(suspect, words, known, repo))):
        return None
    value, note, quote = max(found, key=lambda source: source[0])
    value *= _directed(suspect, quote) * _size_weight(suspect, size)
    reason = Reason(
        path=suspect.edit.file.path,
        line=suspect.edit.line,
        quote=quote,
        note=note,
        warning=value >= WARNING,
        effect=suspect.effect,
        name=suspect.name,
    )
    return Scored(reason, value, suspect.edit) if value >= LISTED else None


def work_around(edit: Edit, sizes: Mapping[str, int]) -> int:
    """Return how many changed lines an edit is part of. A new file has none in `sizes`."""
    own = sizes.get(edit.file.path, 0)
    return own if edit.size <= _LONE_EDIT and own <= _LONE_FILE else sum(sizes.values())


def ranked(scored: Sequence[Scored], intended: Sequence[str]) -> list[Reason]:
    """Order the reasons, each once, and mark those that the change says it means to undo.

    To name one reason is to mean the edit, so its other reasons are no warnings either.
    """
    reasons = [one.reason for one in sorted(scored, key=lambda one: -one.score)]
    names = [name.lower() for name in intended]
    meant = {
        (r.path, r.line)
        for r in reasons
        if is_named(r.note, names) or any(r.name[: len(n)] == n[: len(r.name)] for n in names)
    }
    by_quote: dict[str, Reason] = {}
    for reason in reasons:
        if reason.warning and (reason.path, reason.line) in meant:
            reason = reason.but(warning=False, intended=True)
        by_quote.setdefault(reason.quote, reason)
    return sorted(by_quote.values(), key=lambda reason: not reason.warning)


def _sources(
    suspect: Suspect, words: CommitWords | None, known: Mapping[str, Background], repo: str | None
) -> Iterator[tuple[float, Brief, str]]:
    """Yield each text that may give the reason: its score, its note and its quote."""
    weights, path = even_weights(suspect.about), suspect.edit.file.old_path
    if suspect.comment and path in known:
        note = comment_brief(known[path], repo, path, [suspect.comment], weights, path)
        yield score(suspect, suspect.comment.text), note, note.passage
    if words is None or (commit := known.get(words.commit.sha)) is None:
        return
    if words.entry and words.entry.path not in known:
        words = replace(words, entry=None)
    if _RELEASE.match(words.title):
        return
    title = clip(words.title, QUOTE_CHARACTERS // 4)
    passage = words.quoted(weights, QUOTE_CHARACTERS - len(title) - 2)
    own = score(suspect, words.text)
    if suspect.effect == "restores" and words.title.lower().startswith("revert"):
        own = max(own, _REVERTED * suspect.undoing * suspect.share)
    yield own, words.brief(commit, repo, passage), titled_quote(title, passage)
    for other in commit.related:
        if other.status not in PAST and other.passage:
            quote = titled_quote(other.title, other.passage)
            # A request speaks of all its commits, so more depends on its naming the code.
            yield 0.9 * score(replace(suspect, share=suspect.share / 4), quote), other, quote


def titled_quote(title: str, passage: str) -> str:
    """Put a title before a passage, if it is not part of it and there is room."""
    whole = f"{title}{'' if title[-1:] in '.!?:' else '.'} {passage}" if passage else title
    is_repeated = title.rstrip("…") in passage
    return clip(
        passage if is_repeated or len(whole) > QUOTE_CHARACTERS else whole, QUOTE_CHARACTERS
    )


def _directed(suspect: Suspect, text: str) -> float:
    """Weigh a change of a value whose history does not show which way is wrong."""
    if suspect.value is None:
        return 1
    moved, stated = suspect.value.direction, stated_direction(text)
    if moved and stated:
        return float(moved != stated)
    return 0.2 if suspect.value.is_version and moved >= 0 else 0.8


def _size_weight(suspect: Suspect, size: int) -> float:
    edit = suspect.edit
    weight = math.pow(min(1, _SMALL_EDIT / max(edit.size, 1), _SMALL_DIFF / max(size, 1)), _BY_SIZE)
    if suspect.effect != "removes" or suspect.is_reversal:
        return weight
    taken = max(size_of(names_among(edit.lost)), _USUAL_NAME)
    return weight * math.pow(min(1, taken / max(edit.brought, 1)), _BY_REWORK)
