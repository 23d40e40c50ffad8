"""Adds to an answer the incidents that concerned a setting which the question names."""

import re

from fourfold.graph.view import View, kind_term
from fourfold.model.records import Note
from fourfold.model.replies import Answer, Brief
from fourfold.retrieval.briefs import brief
from fourfold.schema.domains.infrastructure import setting_tag
from fourfold.schema.keys import attribute_key
from fourfold.text.pieces import passages
from fourfold.text.words import terms

#: They follow the two best notes, which say what holds now.
_PLACE, _MOST_INCIDENTS = 2, 2
#: A setting may be written as up to three words, as in "the per repo quota".
_MOST_WORDS = 3
_QUESTION_WORDS = 40


def with_setting_incidents(view: View, question: str, answer: Answer, limit: int) -> Answer:
    incidents = kind_term("incident")
    if limit <= _PLACE or not view.word_counts([incidents]).of(incidents):
        return answer
    words = re.findall(r"[\w-]+", question)[:_QUESTION_WORDS]
    keys = {
        attribute_key("tag", setting_tag("".join(words[start : start + length])))
        for start in range(len(words))
        for length in range(1, _MOST_WORDS + 1)
    }
    ids = [id for found in view.lookup(keys, _MOST_INCIDENTS).values() for id in found]
    shown = {note.id for note in answer.notes}
    missing = [note for note in view.notes(ids).values() if note.current and note.id not in shown]
    if not missing:
        return answer
    missing.sort(key=lambda note: (note.at, note.id), reverse=True)
    added = [_quoted(note, question) for note in missing[:_MOST_INCIDENTS]]
    notes = (*answer.notes[:_PLACE], *added, *answer.notes[_PLACE:])[:limit]
    kept = {note.id for note in notes}
    stated = [k for k in view.links([note.id for note in added]) if k.state == "accepted"]
    links = {link.key: link for link in (*answer.links, *stated) if link.ends <= kept}
    return answer.but(notes=notes, links=tuple(links.values()))


def _quoted(incident: Note, question: str) -> Brief:
    asked = dict.fromkeys(terms(question), 1.0)
    best = max(passages(incident.content), key=lambda text: len(asked.keys() & set(terms(text))))
    return brief(incident, asked, best)
