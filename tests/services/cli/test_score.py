import json

import pytest

from fourfold_services.scoring.labelled import read_stories
from tests.support.command import attempt, refusal, run, run_json
from tests.support.stand_in_agent import StandInAgent

NEED, RULE = "Boston doctors read our scans.", "Medical images never leave Europe."
STORY = {
    "notes": [
        {"key": "r", "domain": "requirements", "content": NEED, "at": "2025-02-01"},
        {"key": "a", "domain": "architecture", "content": RULE, "at": "2025-01-01"},
    ],
    "links": [["r", "a"]],
    "findings": [{"type": "conflict", "note": "r", "against": ["a"]}],
}


@pytest.fixture
def agent(folder, tmp_path, monkeypatch):
    (folder / "story.json").write_text(json.dumps(STORY))
    agent = StandInAgent(tmp_path, monkeypatch)
    monkeypatch.setenv("FOURFOLD_LLM", agent.model)
    return agent


@pytest.mark.slow
def test_what_a_model_adds_is_shown_beside_the_local_judge(agent, folder):
    notes = [note | {"content": f"{note['content']} Hospital policy."} for note in STORY["notes"]]
    (folder / "story.json").write_text(json.dumps(STORY | {"notes": notes}))
    ruling = dict.fromkeys(("first_quote", "second_quote"), "Hospital policy")
    ruling |= {"type": "relates_to", "conflict": True, "sure": True}
    agent.will({'"pairs"': {"p1": ruling}, "": {"n1": {"keywords": [], "tags": [], "context": ""}}})
    assert "with the LLM" not in run("score", "story.json", "--dry-run")
    assert agent.runs == []
    scored = run_json("score", folder)
    assert (scored["local"]["conflicts_raised"], scored["llm"]["conflicts_raised"]) == (0, 1)
    assert (scored["llm"]["link_f1"], scored["usage"]["calls"]) == (1, len(agent.runs))
    assert [path.name for path in folder.iterdir()] == ["story.json"]


def test_a_model_that_fails_gets_no_score(agent):
    agent.will({}, error="Not logged in")
    done = attempt("score", "story.json", "--json")
    assert (done.exit_code, json.loads(done.stdout)["llm"]) == (1, None)
    assert "not signed in" in done.stderr


def test_a_wrong_label_is_named(folder):
    (folder / "story.json").write_text(json.dumps(STORY | {"clear": ["x"]}))
    assert "story.json: no note has the key 'x'" in refusal("score", "story.json")


def test_the_packaged_stories_can_be_read():
    stories, _ = read_stories([])
    assert [len(story.notes) for story in stories.values()] == [20, 20]
