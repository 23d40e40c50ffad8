"""A process's copies of notes, links and candidates follow what other processes write."""

import random

import numpy as np
import pytest

from fourfold import Memory
from fourfold.graph.view import View
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import LINK_TYPES
from fourfold.stores import journal
from fourfold.stores.search_index.vectors import EXACT, VectorBlock
from tests.library.notes import CHOICE, add, decision, edited, fact, get, spelled, story


def readings(memory):
    asked = "Why are loans kept in a ledger?"
    notes = memory.get(note.id for note in memory.notes())
    return spelled(memory.traverse(asked), memory.search(asked), memory.findings(None), notes)


def test_a_reader_that_has_copies_answers_as_a_new_one_does(open_memory):
    writer, reader = open_memory(model=None), open_memory(model=None)
    told = story(writer)
    for write in (
        lambda: writer.add(edited(CHOICE, content="Keep loans in a paper ledger, for LIB-1.")),
        lambda: writer.link(told.change, told.choice, accept=False),
        lambda: writer.revise(told.need, "Loans matter most."),
        lambda: writer.add(decision("Drop the ledger. Supersedes ADR-1.", "ADR-2", "2025-06-01")),
        lambda: writer.suppress([told.change]),
        lambda: writer.purge([told.outage]),
    ):
        before = readings(reader)
        write()
        assert before != readings(reader) == readings(open_memory(model=None))


def test_a_reader_that_has_missed_more_than_the_journal_keeps_forgets(open_memory, monkeypatch):
    monkeypatch.setattr(journal, "KEPT", 2)
    writer, reader = open_memory(model=None), open_memory(model=None)
    add(writer, CHOICE)
    get(reader, "ADR-1")
    add(writer, edited(CHOICE, content="Index cards."), fact("One"), fact("Two"))
    assert get(reader, "ADR-1").content == "Index cards."


def test_hops_from_copies_are_those_of_the_store(tmp_path):
    dice = random.Random(8)
    with Memory(tmp_path / "m.db", model=None) as memory:
        notes = memory.record(
            fact(f"Note {n}", at=f"2025-01-{1 + n % 3:02}") for n in range(14)
        ).ids
        for _ in range(60):
            type = dice.choice(["relates_to", "supports"])
            memory.link(*dice.sample(notes, 2), type=type, accept=dice.random() < 0.8)
        scope = Scope("default")
        for _ in range(40):
            starts, types = dice.sample(notes, 3), dice.choice([LINK_TYPES, ["supports"]])
            fanout, store = dice.randint(1, 3), memory._store
            assert View(store, scope).hops(starts, types, fanout) == store.walk(
                scope, starts, types, fanout
            )


@pytest.mark.parametrize("size", [EXACT // 2, 3 * EXACT])
def test_a_block_finds_the_nearest_as_it_grows_past_being_exact(size):
    dice = np.random.default_rng(3)
    centres = dice.normal(size=(200, 384))
    vectors = (centres[dice.integers(200, size=size)] + dice.normal(size=(size, 384))).astype("f4")
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    block = VectorBlock(384)
    for part in np.array_split(np.arange(size), 7):
        block.put(np.full(len(part), -1), part, vectors[part])
    found = 0
    for query in vectors[:: size // 20][:20]:
        places, scores = block.closest(query, 10)
        found += len({*places[np.argsort(-scores)[:10]]} & {*np.argsort(-(vectors @ query))[:10]})
    assert found >= 196
