"""Chooses the notes of an answer from those that were scored."""

import re
from collections import defaultdict
from functools import lru_cache

from fourfold.model.kinds import KINDS
from fourfold.model.records import Note
from fourfold.retrieval.propagation import ScorePropagation
from fourfold.retrieval.scoring import Hit

#: The lines that git and the forges write into a merge by themselves.
_MERGED = re.compile(r"Merged? (?:from|pull request|branch|remote-tracking|in) |See merge request ")
#: A passage repeats another if they share this much of the shorter, and both have so many words.
_SAME_WORDS, _FEWEST_WORDS = 0.8, 20
#: Multiplies the score of a note whose passage repeats one that is already in the answer.
_REPEATED = 0.6


def choose_notes(
    hits: dict[str, Hit],
    totals: dict[str, float],
    propagation: ScorePropagation,
    limit: int,
    *,
    by_passage: bool,
) -> list[Note]:
    """Return up to `limit` notes by their totals, with less room for what repeats another."""
    remaining = dict(totals)
    chosen: list[Note] = []
    novelty: dict[str, float] = defaultdict(lambda: 1)
    while remaining and len(chosen) < limit:
        best = max(remaining, key=lambda id: (remaining[id] * novelty[hits[id].note.kind], id))
        via = propagation.best.get(best, (0, ""))[1]
        # A note that was reached by a link needs the note that it was reached from.
        needs_via = propagation.inherited(best) > hits[best].score and via in remaining
        for id in [via, best] if needs_via and len(chosen) + 2 <= limit else [best]:
            del remaining[id]
            note = hits[id].note
            if any(_adds_nothing(note, other) for other in chosen):
                continue
            twins = (n for n in chosen if _adds_nothing(n, note) and not hits[n.id].named)
            if twin := next(twins, None):
                chosen[chosen.index(twin)] = note
            else:
                chosen.append(note)
                novelty[note.kind] *= KINDS[note.kind].repeat_weight
                rivals = [hits[other] for other in remaining] if by_passage else []
                for other in _quoting_the_same(hits[id], rivals):
                    remaining[other] *= _REPEATED
    return chosen


def _quoting_the_same(chosen: Hit, others: list[Hit]) -> list[str]:
    """Return the ids of those that repeat its passage, as a merge repeats its request."""
    words = _words(chosen.passage)
    if len(words) < _FEWEST_WORDS:
        return []
    return [
        other.note.id
        for other in others
        if len(own := _words(other.passage)) >= _FEWEST_WORDS
        and len(own & words) >= _SAME_WORDS * min(len(own), len(words))
    ]


@lru_cache(maxsize=256)
def _words(passage: str) -> frozenset[str]:
    return frozenset(passage.split())


def _adds_nothing(note: Note, other: Note) -> bool:
    """Return whether a commit only repeats another, as a merge repeats the title of what it
    merged."""
    if not (note.kind == other.kind == "commit" and note.title == other.title):
        return False
    if note.current != other.current or note.caveats:
        return False
    merge = bool(note.attributes.get("merge"))
    lines = [line for line in note.content.splitlines() if not (merge and _MERGED.match(line))]
    said = " ".join(other.text.split())
    same_files = merge or set(note.strings("paths")) <= set(other.strings("paths"))
    return same_files and all(" ".join(line.split()) in said for line in lines)
