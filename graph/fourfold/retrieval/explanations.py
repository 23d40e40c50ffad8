"""Ranks passages by how well they explain what a question asks about, not only mention it."""

import heapq
import math
from collections.abc import Collection, Iterable
from operator import mul

from fourfold.model.source_lines import has_lines
from fourfold.retrieval.passage_features import FeatureReader, Features
from fourfold.retrieval.query import Query
from fourfold.retrieval.scoring import Hit, Match, is_record, standing
from fourfold.text.sections import is_conclusion, is_list_of_names

#: `benchmarks/fit_answers.py` fits these, on the tuning questions only.
WEIGHTS = Features(
    meaning=1.1,
    note_coverage=1.4,
    note_match=1.7,
    passage_match=1.0,
    rarest=1.7,
    pairs=2.7,
    identifiers=4.0,
    heading=0.6,
    in_named_file=1.6,
    reason=4.5,
    reason_for_it=2.4,
    length=2.3,
    title_only=-1.4,
    in_code_file=-1.5,
    on_statement=1.5,
    conclusion=1.8,
    taken_out=0.6,
    test=-1.4,
)
#: Every decision and post-mortem has reasons, so its wording only chooses the passage. Against
#: other notes it gets this in place of its features that are about explaining, and its match as a
#: whole counts for more. These were chosen on the tuning questions and one project's records.
_RECORD_EXPLAINS, _RECORD_MATCH, _USUAL_MATCH = 5.5, 4, 0.9
#: People ask about a record in their own words, and about code in its words. So a record's cosine
#: counts for more, above or below a usual one. Chosen on one project's records.
_RECORD_MEANING, _USUAL_MEANING = 5, 0.55
_EXPLAINING = (
    "reason",
    "reason_for_it",
    "length",
    "conclusion",
    "taken_out",
)
#: Each drop of the weighted sum by this much divides a score by e.
_SPREAD = 8
#: A file's second passage is quoted too if its sum is at most this far below the first one's.
_NEARLY = 2.5
#: How many passages are weighed. The answer to a tuning question was seldom further down.
_POOL = 64


def pool(hits: Iterable[Hit]) -> list[tuple[Hit, Match]]:
    """Return the passages that match best, whichever notes they are in."""

    def promise(pair: tuple[Hit, Match]) -> float:
        hit, match = pair
        # A conclusion speaks for its whole record, whatever words it uses.
        concludes = is_record(hit.note) and is_conclusion(match.passage.text)
        return hit.score + 2 * (hit.matches[0] if concludes else match).score * standing(hit.note)

    best = heapq.nlargest(_POOL, ((hit, m) for hit in hits for m in hit.matches), key=promise)
    return [pair for pair in best if not is_list_of_names(pair[1].passage.text)] or best


class ExplanationRanker:
    """Scores one question's hits. The best explanation keeps the score of the best match."""

    def __init__(self, query: Query, candidates: Collection[Hit]) -> None:
        self._reader = FeatureReader(query, candidates)
        self._best_score = max((hit.score for hit in candidates), default=0)
        self._best_sum: float | None = None

    def rescore(self, hits: Iterable[Hit]) -> dict[str, Hit]:
        """Give each hit the score and passage of its best explanation.

        Hits outside the pool are left out. Later calls are scored on the scale of the first.
        """
        read = ((hit, match, self._reader.features(hit, match)) for hit, match in pool(hits))
        rows = sorted(((sum(map(mul, WEIGHTS, row[2])), *row) for row in read), key=lambda r: -r[0])
        found: dict[str, Hit] = {}
        firsts, note_sums = {}, {}
        for total, hit, match, features in rows:
            if (id := hit.note.id) not in found:
                found[id], hit.passage = hit, match.passage.text
                firsts[id] = total, features
                note_sums[id] = _as_record(total, features) if is_record(hit.note) else total
            elif (
                not hit.second
                and has_lines(hit.note)
                and _answers_too(total, features, *firsts[id])
            ):
                hit.second = match.passage.text
        if self._best_sum is None:
            self._best_sum = max(note_sums.values(), default=0)
        for id, hit in found.items():
            share = math.exp((note_sums[id] - self._best_sum) / _SPREAD)
            hit.score = self._best_score * share * standing(hit.note)
        return found


def _answers_too(total: float, features: Features, first_total: float, first: Features) -> bool:
    """Return whether a further passage says something nearly as good, about the same thing."""
    same_subject = features.rarest >= first.rarest or features.conclusion
    return bool(features.length and same_subject) and total >= first_total - _NEARLY


def _as_record(total: float, features: Features) -> float:
    wording = sum(getattr(WEIGHTS, name) * getattr(features, name) for name in _EXPLAINING)
    match = _RECORD_MATCH * (features.note_match - _USUAL_MATCH)
    meaning = _RECORD_MEANING * (features.meaning - _USUAL_MEANING)
    return total - wording + _RECORD_EXPLAINS + match + meaning
