"""Finds the older note that is meant by one which replaces or drops something, but cites none."""

from collections import defaultdict

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.linking.judges.similarity_links import ScoredPairs, is_similarity_link
from fourfold.linking.neighbourhood import Neighbourhood
from fourfold.model.records import Note
from fourfold.model.vocabulary import AUTHORITY
from fourfold.schema import link_building
from fourfold.text import supersession
from fourfold.text.pieces import clip

#: Words like "replaces" imply a target. It must be this likely, and this many times likelier than
#: the next candidate.
_PLAUSIBLE, _CLEARLY_BEST = 0.2, 2
_RETIRING_CONFIDENCE = 0.7


def put_supersessions(work: UnitOfWork, neighbourhood: Neighbourhood, judged: ScoredPairs) -> None:
    """Link a decision that says it replaces something to the one clearly best earlier decision."""
    for new, old, probability in _clear_targets(judged, "decision", "decision"):
        sentence = (
            None
            if new.path
            else supersession.find_replacing_sentence(
                link_building.full_text(new), old.title, old.content
            )
        )
        if (
            not sentence
            or neighbourhood.batch.isdisjoint((old.id, new.id))
            or (new.private != old.private)
        ):
            continue
        known = work.between(new.id, old.id)
        named = any(k.type == "supersedes" and k.source == new.id for k in work.links_at(new.id))
        has_verdict = any(
            AUTHORITY[k.origin] > AUTHORITY["reference"] or k.state == "rejected" for k in known
        )
        if not named and not has_verdict:
            for link in filter(is_similarity_link, known):
                work.drop_link(link)
            reason = f"the decision says “{clip(sentence, 140)}”"
            confidence = max(probability, _RETIRING_CONFIDENCE)
            work.put_link(
                link_building.make_link((new, old, "supersedes"), reason, "local", confidence)
            )


def boost_dropping_feedback(work: UnitOfWork, judged: ScoredPairs) -> ScoredPairs:
    """Raise the probability of feedback that drops something but cites no requirement.

    Such feedback is taken to be about its likeliest requirement.
    """
    meant = {
        frozenset((feedback.id, requirement.id))
        for feedback, requirement, _ in _clear_targets(judged, "feedback", "requirement")
        if supersession.find_dropping_sentence(link_building.full_text(feedback))
        and all(link.origin == "local" for link, _ in work.neighbours(feedback.id, "requirement"))
    }
    return [
        (p, max(probability, _RETIRING_CONFIDENCE) if p.ids in meant else probability)
        for p, probability in judged
    ]


def _clear_targets(judged: ScoredPairs, later: str, earlier: str) -> list[tuple[Note, Note, float]]:
    """For each note of kind `later`, return its clearly best earlier note of kind `earlier`."""
    options: dict[str, list[tuple[Note, Note, float]]] = defaultdict(list)
    for pair, probability in sorted(judged, key=lambda item: -item[1]):
        old, new = sorted((pair.a.note, pair.b.note), key=lambda note: note.at)
        if (new.kind, old.kind) == (later, earlier) and old.at < new.at:
            options[new.id].append((new, old, probability))
    return [
        best
        for best, *others in options.values()
        if best[2]
        >= max([_PLAUSIBLE, *(_CLEARLY_BEST * probability for _, _, probability in others)])
    ]
