import json

import pytest

from fourfold.text.secrets import mask
from fourfold_services.sources.clipping import clip, first_characters, last_characters
from fourfold_services.sources.documents.links import quote_around
from fourfold_services.sources.events import operations
from tests.services.sources.reading import draft

SECRET = "q7Zr4Lp9Xw2Tn8Vb"
ADDRESS = f"postgres://shop:{SECRET}@db.example/shop"


def cut_through_the_secret(limit: int) -> str:
    """Return a text whose first `limit` characters end ten characters into the secret."""
    return "a" * (limit - 11 - ADDRESS.index(SECRET)) + " " + ADDRESS


def test_text_is_masked_before_it_is_cut():
    text = cut_through_the_secret(100)
    assert SECRET[:10] in mask(text[:100])
    assert SECRET[:10] not in clip(text, 100) + first_characters(text, 100)
    assert SECRET[-10:] not in last_characters(ADDRESS, 28)


def test_a_long_event_and_a_long_ticket_title_keep_no_part_of_a_secret():
    assert SECRET[:10] not in operations.join_paragraphs(
        cut_through_the_secret(operations.MAX_TEXT)
    )
    issue = {"key": "SHOP-1", "fields": {"summary": cut_through_the_secret(2_000)}}
    assert SECRET[:10] not in draft(json.dumps(issue), "issues.json").title


@pytest.mark.parametrize("words", range(38, 48))
def test_the_quote_of_a_link_keeps_no_part_of_a_secret_that_starts_before_it(words):
    text = f"Connect to {ADDRESS} {'a ' * words}[runbook](runbook.md)."
    assert SECRET[-6:] not in mask(quote_around(text, text.index("["), len(text) - 1))
