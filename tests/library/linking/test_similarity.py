import random

import numpy as np
import pytest

from fourfold.linking import similarity
from fourfold.linking.profiles import profiles_of
from fourfold.linking.similarity import Group, compare
from tests.library.notes import fact

WORDS = ("van", "book", "fine", "ledger", "kiosk", "rota", "shelf", "loan", "card", "desk")


@pytest.mark.parametrize("most_matches", [0, 10**9], ids=["dense", "joined"])
def test_words_are_the_dot_product_of_two_notes_weights(memory, monkeypatch, most_matches):
    monkeypatch.setattr(similarity, "_MOST_MATCHES", most_matches)
    monkeypatch.setattr(similarity, "_DENSE_ADVANTAGE", 1e-9)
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
