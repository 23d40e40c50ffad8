"""A commit or a document that plainly records a decision is among the decisions."""

import pytest

from fourfold.text.decisions import find_deciding_sentence
from fourfold_services.ingest import ingest

SAID = "We decided to keep prices in cents, because floats round badly."


def decisions(memory):
    return memory.search("prices in cents", "architecture", kinds=["decision"]).notes


def test_a_commits_decision_holds_until_the_commit_is_reverted(memory, shop):
    sha = shop.commit(f"Store integers\n\n{SAID}\n\nAlso tidies the tests.")
    ingest(memory, [shop.root])
    (decision,) = decisions(memory)
    assert (decision.passage, decision.status) == (SAID, "accepted")
    assert memory.get([sha])[0].links[0].target == decision.id
    shop.commit(f'Revert "Store integers"\n\nThis reverts commit {sha}.')
    ingest(memory, [shop.root])
    assert [note.status for note in decisions(memory)] == ["deprecated"]


def test_a_short_document_that_decides_is_a_decision_and_a_long_guide_is_not(memory, shop):
    guide = "# Prices\n\n" + "Open the till and count what is in it. " * 60 + SAID
    shop.commit("Explain", {"docs/money.md": f"# Money\n\n{SAID}\n", "docs/guide.md": guide})
    ingest(memory, [shop.root])
    assert [note.path for note in decisions(memory)] == ["docs/money.md"]


@pytest.mark.parametrize(
    ("text", "decides"),
    [
        ("We chose SQLite over Postgres.", True),
        ("After some discussion it was agreed to drop the flag.", True),
        ("Decision: ship it without a cache.", True),
        ("If we decided to drop it, this would go.", False),
        ("Originally we decided to poll.", False),
        ("Have we decided to drop it?", False),
        ("The router makes the decision to retry.", False),
    ],
)
def test_only_plain_words_record_a_decision(text, decides):
    assert bool(find_deciding_sentence(text)) == decides
