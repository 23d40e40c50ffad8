import json

import pytest

from fourfold_services.check import doubtful
from fourfold_services.check.guard import Guard
from fourfold_services.runtime.project import ProjectContext
from tests.support.command import attempt, run, run_json
from tests.support.stand_in_agent import StandInAgent

pytestmark = pytest.mark.slow

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3
FIRST = f'def send(port):\n    token = "{SECRET}"\n    port.open()\n    port.write(token)\n'
SETTLED = FIRST.replace("    port.write", "    port.settle()\n    port.write")
QUOTE = "so the first bytes arrive"


@pytest.fixture
def agent(repository, tmp_path, monkeypatch):
    """The working tree drops a line whose reason scores a little under the cut."""
    repository.commit("Send", {"send.py": FIRST})
    repository.commit(f"Let the line calm down\n\nGive it a moment, {QUOTE}.", {"send.py": SETTLED})
    run("ingest")
    (repository.root / "send.py").write_text(FIRST)
    monkeypatch.setattr("fourfold_services.check.reasons.WARNING", doubtful._MOST)
    agent = StandInAgent(tmp_path, monkeypatch)
    monkeypatch.setenv("FOURFOLD_LLM", agent.model)
    return agent


def decide(agent, **entry):
    agent.will({"cases": {"w1": {"quote": QUOTE.upper(), "undoes": True, "sure": True} | entry}})


def verdict():
    (reason,) = run_json("check", "HEAD")["reasons"]
    return reason["warning"], reason["judged"]


def test_a_doubtful_reason_becomes_a_warning_once_and_never_in_a_hook(agent, monkeypatch, folder):
    decide(agent)
    with ProjectContext.find().open() as memory:
        assert [r.warning for r in Guard(folder).check_working_tree(memory)] == [False]
    assert agent.runs == []
    assert verdict() == (True, QUOTE)
    again = attempt("check", "HEAD", "--fail-on", "undone_reason")
    assert (again.exit_code, f"LLM judge: undone, going by “{QUOTE}”" in again.stdout) == (3, True)
    (ran,) = agent.runs
    assert "\n-    port.settle()\n" in json.loads(ran["stdin"])["cases"]["w1"]["diff"]
    assert SECRET not in ran["stdin"]
    monkeypatch.delenv("FOURFOLD_LLM")
    assert verdict() == (False, None)


def test_only_a_doubtful_warning_can_be_withdrawn(agent, monkeypatch):
    monkeypatch.setattr("fourfold_services.check.reasons.WARNING", 0.1)
    decide(agent, undoes=False)
    assert verdict() == (False, QUOTE)
    monkeypatch.setattr(doubtful, "_MOST", 0.1)
    assert verdict() == (True, None)


@pytest.mark.parametrize("entry", [{"quote": "or the printer catches fire"}, {"sure": False}])
def test_an_unsure_or_ungrounded_answer_changes_nothing(agent, entry):
    decide(agent, **entry)
    assert verdict() == (False, None)
    assert len(agent.runs) == 1


def test_a_fault_is_only_a_notice(agent):
    agent.will({}, error="Not logged in")
    report = run_json("check", "HEAD")
    assert "not signed in" in report["notices"][-1]
    assert [reason["warning"] for reason in report["reasons"]] == [False]
