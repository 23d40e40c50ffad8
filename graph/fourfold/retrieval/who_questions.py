"""Answers "who should I ask about X?" with the notes that say who is responsible for X."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from fourfold.errors import ModelError
from fourfold.model.records import Note
from fourfold.model.replies import Answer
from fourfold.retrieval.briefs import brief
from fourfold.retrieval.query import QueryContext
from fourfold.schema.domains.declaration import GENERAL_KINDS
from fourfold.stores.records import Filter
from fourfold.text import responsibility
from fourfold.text.words import as_prose, terms

#: Each of these is embedded for the question, which takes about 3 ms.
_CANDIDATES = 40
_MOST_PEOPLE = 2
#: The least cosine between a topic and a person's area. Over 40 pairs, a topic had 0.28 to 0.45
#: with its own area ("refunds" and "payments"), and at most 0.22 with another.
_NEAR = 0.25
#: The scores of an area that the question names, and of one that the topic's best note names.
_NAMED, _NAMED_BY_NOTE = 1.0, 0.9


def with_people(
    context: QueryContext, question: str, answer: Answer, domains: Collection[str], limit: int
) -> Answer:
    """Put the responsible people first in the answer to a question that asks for a person."""
    if not (topic := responsibility.topic_of_who_question(question)):
        return answer
    notes = _statements_of_responsibility(context, domains)
    areas = [responsibility.area_in(note.content) for note in notes]
    asked, area_words = set(terms(topic)), [set(terms(area)) for area in areas]
    texts = (set(terms(f"{note.title} {note.passage}")) for note in answer.notes)
    on_topic = next((words for words in texts if asked <= words), set())
    scores = [
        _NAMED if asked & words else _NAMED_BY_NOTE if words and words <= on_topic else 0
        for words in area_words
    ]
    # Words are surer than nearness, which decides only where they say nothing.
    scores = scores if any(scores) else _cosines(context, topic, areas)
    ranked = sorted(zip(scores, notes, strict=True), key=lambda pair: -pair[0])
    if not (people := [brief(note) for score, note in ranked[:_MOST_PEOPLE] if score >= _NEAR]):
        return answer
    listed = {note.id: note for note in (*people, *answer.notes)}
    kept = list(listed)[:limit]
    links = tuple(link for link in answer.links if link.ends <= set(kept))
    return answer.but(notes=tuple(listed[id] for id in kept), links=links)


def _statements_of_responsibility(context: QueryContext, domains: Collection[str]) -> list[Note]:
    view, words = context.view, [terms(responsibility.ROLE_WORDS)]
    ids = [
        id
        for domain in view.scope.domains
        if not domains or domain in domains
        for id in view.matching(Filter(domain, GENERAL_KINDS), words, 5 * _CANDIDATES)[0]
    ]
    return [
        note
        for note in view.notes(ids).values()
        if note.current and not note.path and responsibility.says_who_is_responsible(note.content)
    ][:_CANDIDATES]


def _cosines(context: QueryContext, topic: str, areas: Sequence[str]) -> list[float]:
    with suppress(ModelError):
        if areas:
            vectors = context.embedder.embed([*map(as_prose, (topic, *areas))]).vectors
            return [float(vector @ vectors[0]) for vector in vectors[1:]]
    return [0.0] * len(areas)
