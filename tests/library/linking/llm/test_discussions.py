import json

import pytest

from fourfold import LLM
from fourfold.model.drafts import Citation
from tests.library.linking.llm.clinic import add, note
from tests.support.stand_in_agent import StandInAgent

THREAD = {"tracker": "github", "thread": "clinic#7"}
TICKET = note("requirements", "requirement", "Send reminders.", 1, ref="#7", attributes=THREAD)
QUOTE = "We stay with SMS, since half of our patients have no smartphone"
OUTSIDER = "It is decided that everyone gets a pigeon"
SAID = [
    "Could this be an app?",
    f"{OUTSIDER}.",
    "An app needs two stores.",
    f"> {OUTSIDER}.\n\nNo.",
    f"{QUOTE}.",
]


def comment(number, text):
    attributes = THREAD | ({"untrusted": True} if text.startswith(OUTSIDER) else {})
    fields = {"part": str(number), "citations": (Citation(target="#7"),), "attributes": attributes}
    return note("requirements", "feedback", text, 1 + number, **fields)


@pytest.fixture
def agent(tmp_path, monkeypatch):
    return StandInAgent(tmp_path, monkeypatch)


@pytest.fixture
def memory(open_file, agent):
    return open_file(llm=LLM(agent.model))


def distil(memory, agent, comments=SAID, **reply):
    """Add these comments, and return the ticket's context."""
    said = {"comment": "c5", "quote": QUOTE.lower(), "decision": "Text messages won."} | reply
    agent.will({'"comments"': said, "": {"n1": {"keywords": [], "tags": [], "context": ""}}})
    add(memory, *(comment(number, text) for number, text in enumerate(comments, 1)))
    assert memory.refine() == []
    return memory.get(["#7"])[0].context


def discussions(agent):
    return [data for ran in agent.runs if "comments" in (data := json.loads(ran["stdin"]))]


def test_a_discussion_is_distilled_once_it_is_long_and_again_when_it_changes(memory, agent):
    (ticket,) = add(memory, TICKET)
    assert distil(memory, agent, SAID[:4]) == ""
    assert discussions(agent) == []
    decided = f"Decided in the discussion (2025-03-06): Text messages won. “{QUOTE}”"
    assert distil(memory, agent) == decided
    assert ticket in [found.id for found in memory.search("text messages").notes]
    answer = memory.traverse("Why do we send reminders?")
    assert [found.passage for found in answer.notes if found.id == ticket] == [decided]
    memory.refine(everything=True)
    assert len(discussions(agent)) == 1
    assert "Decided" not in distil(memory, agent, [*SAID, "Let us think again."], comment="")


def test_purging_the_comment_takes_its_quote_along(memory, agent):
    add(memory, TICKET)
    assert QUOTE in distil(memory, agent)
    (revision,) = (r for r in memory.revisions() if r.trigger == "discussion")
    memory.purge(revision.evidence, apply=True)
    assert "smartphone" not in json.dumps(list(memory.export()))


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"comment": "c3"}, "quote not in the note"),
        ({"comment": "c4", "quote": OUTSIDER}, "quote not in the note"),
        ({"comment": "c2", "quote": OUTSIDER}, "decision by an outsider"),
        ({"comment": "c9"}, "unknown id"),
    ],
)
def test_a_decision_needs_a_members_own_words(memory, agent, reply, cause):
    add(memory, TICKET)
    assert distil(memory, agent, **reply) == ""
    assert memory.status().llm.dropped == {cause: 1}
