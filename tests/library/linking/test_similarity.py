import itertools
import random

import numpy as np
import pytest

from benchmarks.notes import History
from fourfold import Draft
from fourfold.linking import rank_features, similarity
from fourfold.linking.profiles import profiles_of
from fourfold.linking.similarity import Group, compare
from tests.library.notes import fact

WORDS = ("van", "book", "fine", "ledger", "kiosk", "rota", "shelf", "loan", "card", "desk")


@pytest.mark.parametrize("cells", [10**9, 150], ids=["at once", "in parts"])
@pytest.mark.parametrize("advantage", [1e-9, 7, 1e9], ids=["joined", "both", "dense"])
def test_words_are_the_dot_product_of_two_notes_weights(memory, monkeypatch, advantage, cells):
    monkeypatch.setattr(similarity, "_DENSE_ADVANTAGE", advantage)
    monkeypatch.setattr(similarity, "_MOST_CELLS", cells)
    dice = random.Random(8)
    texts = (" ".join(dice.choices(WORDS, k=dice.randint(1, 14))) for _ in range(20))
    ids = memory.record(map(fact, texts)).ids
    profiles = list(profiles_of(memory._view(), ids).values())
    for rows, columns in ((profiles[:6], profiles[6:]), (profiles[6:], profiles[:6])):
        expected = [
            [
                sum(weight * b.words.get(term, 0) for term, weight in a.words.items())
                for b in columns
            ]
            for a in rows
        ]
        assert np.allclose(compare(Group(rows), Group(columns)).words, expected, atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["requirement", "module"])
def test_a_table_of_some_notes_says_of_them_what_the_whole_one_does(memory, monkeypatch, kind):
    drafts = [Draft(**note) for note in History().notes(400) if note["kind"] in ("commit", kind)]
    profiles = profiles_of(memory._view(), memory.record(drafts).ids).values()
    ours, theirs = (Group([p for p in profiles if p.role == role]) for role in ("commit", kind))
    rows, columns = ([p.note.id for p in group.profiles[5:8]] for group in (ours, theirs))
    whole = rank_features.rank_table(ours, theirs, (rows, columns))
    monkeypatch.setattr(rank_features, "_FEW_PAIRS", 0)
    part = rank_features.rank_table(ours, theirs, (rows, columns))
    assert np.allclose(part.score, whole.score[5:8, 5:8], atol=1e-6)
    for side, i, j in itertools.product(range(2), range(3), range(3)):
        expected = pytest.approx(whole.sides[side].of(5 + i, 5 + j), abs=1e-5)
        assert part.sides[side].of(i, j) == expected
