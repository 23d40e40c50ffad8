"""Finds the older note that is meant by one which replaces or drops something, but cites none."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.linking.judges.similarity_links import ScoredPairs, is_similarity_link
from fourfold.linking.neighbourhood import Neighbourhood
from fourfold.model.records import Note
from fourfold.model.vocabulary import AUTHORITY
from fourfold.rules.third_notes import answers_the_same_need, has_the_same_subject
from fourfold.schema import link_building
from fourfold.text import supersession
from fourfold.text.feedback import find_dropping_sentence
from fourfold.text.pieces import clip

#: Words like "replaces" imply a target. It must be this likely, and this many times likelier than
#: the next candidate.
_PLAUSIBLE, _CLEARLY_BEST = 0.2, 2
_RETIRING_CONFIDENCE = 0.7

#: A later note, an earlier one, and the probability that they are about one thing.
_Option = tuple[Note, Note, float]


def put_supersessions(work: UnitOfWork, neighbourhood: Neighbourhood, judged: ScoredPairs) -> None:
    """Link a decision that says it replaces something to the one earlier decision that it means."""
    _withdraw_unsaid(work, neighbourhood)
    # Another decision may be more alike, but only those that the words fit compete.
    pairs = {(o[0].id, o[1].id): o for o in _cited_decisions(work, neighbourhood)}
    pairs |= {(o[0].id, o[1].id): o for o in _earlier_notes(judged, "decision", "decision")}
    fitting = [
        (new, old, probability)
        for new, old, probability in pairs.values()
        if probability >= _PLAUSIBLE / _CLEARLY_BEST and _replacing_sentence(work, new, old)
    ]
    for new, old, probability in _clear_targets(fitting):
        if neighbourhood.batch.isdisjoint((old.id, new.id)) or new.private != old.private:
            continue
        known = work.between(new.id, old.id)
        named = any(k.type == "supersedes" and k.source == new.id for k in work.links_at(new.id))
        has_verdict = any(
            AUTHORITY[k.origin] > AUTHORITY["reference"] or k.state == "rejected" for k in known
        )
        if not named and not has_verdict:
            for link in filter(is_similarity_link, known):
                work.drop_link(link)
            reason = f"the decision says “{clip(_replacing_sentence(work, new, old), 140)}”"
            confidence = max(probability, _RETIRING_CONFIDENCE)
            work.put_link(
                link_building.make_link((new, old, "supersedes"), reason, "local", confidence)
            )


def _cited_decisions(work: UnitOfWork, neighbourhood: Neighbourhood) -> Iterator[_Option]:
    """Yield the earlier decisions that a new one names without a word of what becomes of them."""
    for new in work.view.notes(neighbourhood.batch).values():
        for link, old in work.neighbours(new.id, "decision") if new.kind == "decision" else ():
            if (link.source, link.origin) == (new.id, "reference") and old.at < new.at:
                yield new, old, _RETIRING_CONFIDENCE


def _replacing_sentence(work: UnitOfWork, new: Note, old: Note) -> str:
    if new.path:
        return ""  # The reader of a file knows its format, and states a supersession as a citation.
    text = link_building.full_text(new)
    said = supersession.find_replacing_sentence(text, old.title, old.content, old.ref)
    if not said and has_the_same_subject(work, old, new):
        said = supersession.find_change_of_course(
            text,
            old.title,
            link_building.full_text(old),
            same_need=answers_the_same_need(work, old, new),
        )
    return said or ""


def _withdraw_unsaid(work: UnitOfWork, neighbourhood: Neighbourhood) -> None:
    """Remove the implied supersessions of edited decisions whose words no longer make them."""
    for new in work.view.notes(neighbourhood.batch).values():
        edited = new.kind == "decision" and new.version > 1
        for link, old in work.neighbours(new.id, "decision") if edited else ():
            implied = (link.source, link.type, link.origin) == (new.id, "supersedes", "local")
            if implied and not _replacing_sentence(work, new, old):
                work.drop_link(link)


def boost_dropping_feedback(work: UnitOfWork, judged: ScoredPairs) -> ScoredPairs:
    """Raise the probability of feedback that drops something but cites no requirement.

    Such feedback is taken to be about its likeliest requirement.
    """
    meant = {
        frozenset((feedback.id, requirement.id))
        for feedback, requirement, _ in _clear_targets(
            _earlier_notes(judged, "feedback", "requirement")
        )
        if find_dropping_sentence(link_building.full_text(feedback))
        and all(link.origin == "local" for link, _ in work.neighbours(feedback.id, "requirement"))
    }
    return [
        (p, max(probability, _RETIRING_CONFIDENCE) if p.ids in meant else probability)
        for p, probability in judged
    ]


def _earlier_notes(judged: ScoredPairs, later: str, earlier: str) -> Iterator[_Option]:
    """Yield the pairs of a note of kind `later` and an earlier note of kind `earlier`."""
    for pair, probability in judged:
        old, new = sorted((pair.a.note, pair.b.note), key=lambda note: note.at)
        if (new.kind, old.kind) == (later, earlier) and old.at < new.at:
            yield new, old, probability


def _clear_targets(pairs: Iterable[_Option]) -> list[_Option]:
    """Return the clearly best earlier note of each later one that has such a note."""
    options: dict[str, list[_Option]] = defaultdict(list)
    for option in sorted(pairs, key=lambda option: -option[2]):
        options[option[0].id].append(option)
    return [
        best
        for best, *others in options.values()
        if best[2]
        >= max([_PLAUSIBLE, *(_CLEARLY_BEST * probability for _, _, probability in others)])
    ]
