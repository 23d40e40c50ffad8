import pytest

from fourfold import Atom
from fourfold.inference.embedding.embedder import AUTO

NOTES = (
    "Noor manages the storage team.",
    "Omar leads the payments team.",
    "Snapshot pruning is part of the storage service.",
)


@pytest.mark.slow
def test_a_question_for_a_person_finds_who_is_responsible_for_the_area(open_file):
    memory = open_file(viewer="ines", model=AUTO)
    memory.capture("x", [Atom(content=content) for content in NOTES])

    def first(question):
        return [note.title for note in memory.traverse(question).notes[:1]]

    assert first("Who should I talk to about snapshot pruning?") == [NOTES[0]]
    assert first("Who can help with refunds?") == [NOTES[1]]
    assert first("Who knows about the coffee machine?") == []
