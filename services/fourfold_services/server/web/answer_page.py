"""An answer, with the web address of each name in its words."""

from fourfold.graph.view import View
from fourfold.model.replies import Answer
from fourfold.retrieval.surveys.references import References, references_in


class AnswerPage(Answer):
    references: dict[str, References]
    """By note: where the shas, requests and paths lead that its words, its links' reasons and its
    findings name. The first note's also cover the notices."""
    unstored: tuple[str, ...]
    """The ids of the commits and files that were read in the checkout, and have no note yet."""


def answer_page(view: View, answer: Answer, repo: str | None) -> AnswerPage:
    stored = view.notes(note.id for note in answer.notes)
    references = {}
    for note in answer.notes:
        texts = [
            *(note.title, note.passage, *note.caveats),
            *(link.reason for link in answer.links if link.source == note.id),
            *(finding.sentence for finding in answer.findings if finding.note == note.id),
            *(answer.notices if note is answer.notes[0] else ()),
        ]
        own = stored[note.id].repo if note.id in stored else repo
        references[note.id] = references_in(view, own, texts)
    unstored = tuple(note.id for note in answer.notes if note.id not in stored)
    return AnswerPage(**dict(answer), references=references, unstored=unstored)
