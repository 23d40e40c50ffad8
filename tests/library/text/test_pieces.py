import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fourfold.text.pieces import PASSAGE_CHARACTERS, clip, excerpt, passages, sentences
from fourfold.text.quoting import prose_of
from fourfold.text.words import as_prose, terms

seeded = settings(max_examples=100, derandomize=True, database=None, deadline=None)
PARTS = ["shelf", "x" * 500, "図書館" * 90, " ", ". ", "\n", "\r\n\r\n", "\n## ", "word " * 70]
DOCUMENTS = st.lists(st.sampled_from(PARTS), max_size=30).map("".join)


@seeded
@given(DOCUMENTS)
def test_passages_are_short_and_lose_nothing(text):
    pieces = list(passages(text))
    assert all(0 < len(piece) <= PASSAGE_CHARACTERS and piece in text for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


@seeded
@given(DOCUMENTS, st.integers(10, 200), st.integers(0, 5_000))
def test_a_clip_is_one_line_within_its_length(text, length, around):
    clipped = clip(text, length, around)
    assert len(clipped) <= length
    assert "\n" not in clipped


def test_an_excerpt_holds_the_sought_word_at_the_very_end_of_a_long_sentence():
    assert excerpt("shelf " * 100 + "annexe", {"annex": 1}, 80).endswith("shelf annexe")


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_blank_line_ends_a_sentence(end):
    text = end.join(["# Holds", "", "One, e.g. this", "", "Two", "lines. Three", "- four"])
    assert sentences(text) == ["One, e.g. this", "Two lines.", "Three", "four"]


def test_a_vowel_sign_does_not_end_a_word():
    assert len(terms("पुस्तकालय बंद")) == 2


def test_an_identifier_is_found_by_its_parts_and_whole():
    assert set(terms("renew hold renewHold")) == set(terms("renewHold"))
    assert terms("HTTPServer_errors")[:1] == terms("server")


@pytest.mark.slow
@seeded
@given(st.text(st.characters(codec="utf-8", categories=["L", "M", "N", "Zs"]), max_size=30))
def test_a_term_is_never_empty_and_never_holds_a_space(text):
    assert " ".join(terms(text)).split() == terms(text)


@pytest.mark.parametrize("unit", ["[", "](", " ", "\n ", "aB", ". ", "# ", "http://", "1", "- "])
def test_hostile_text_is_cut_in_linear_time(unit):
    text = "a" + unit * (100_000 // len(unit)) + "z"
    began = time.process_time()
    assert list(passages(text))
    assert as_prose(text)
    assert len(prose_of("\n" + text[1:])) == len(text)
    assert len(excerpt(text, dict.fromkeys(terms(text), 1), 100)) <= 100
    assert time.process_time() - began < 2
