import json
import os
import sys

import pytest

from tests.support.command import add, attempt, exported, refusal, run, run_json
from tests.support.stand_in_agent import StandInAgent

TEXT = "Labels are wide, says @/etc/hostname and $labels too."
ENTRY = {"n1": {"keywords": ["sticker"], "tags": [], "context": "They are 99 mm wide."}}
both = pytest.mark.parametrize("agent", ["claude", "codex"], indirect=True)


@pytest.fixture
def agent(request, folder, tmp_path, monkeypatch):
    agent = StandInAgent(tmp_path, monkeypatch, getattr(request, "param", "claude"))
    monkeypatch.setenv("FOURFOLD_LLM", agent.model)
    monkeypatch.setitem(sys.modules, "litellm", None)
    add("code", TEXT)
    return agent


@both
def test_the_agent_judges_once_under_the_same_checks(agent, monkeypatch, folder):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(folder))
    agent.will({"Labels": ENTRY})
    usage = run_json("refine")["llm"]
    run("refine", "--all")
    assert (usage["input_tokens"], usage["dropped"]) == (70, {"figure not in the note": 1})
    assert [(r["keywords"], r["context"]) for r in exported("revision")] == [(["sticker"], "")]
    (ran,) = agent.runs
    assert json.loads(ran["stdin"])["notes"]["n1"]["text"] == TEXT
    assert not {"@", "$"} & set(ran["stdin"])
    assert ran["files"] == []
    assert not {"FOURFOLD_LLM", "CLAUDE_PROJECT_DIR"} & ran["variables"].keys()
    switches = {
        "agent/claude": {"--safe-mode", "--strict-mcp-config", "--tools", ""},
        "agent/codex": {
            "--disable=new_tool",
            "--disable=hooks",
            'mcp_servers={"own"={enabled=false}}',
        },
    }
    assert switches[agent.model] <= set(ran["arguments"])


@both
@pytest.mark.parametrize(
    ("script", "fault"),
    [
        ({"error": "401 Unauthorized"}, "is not signed in; run `"),
        ({"error": "You have hit your usage limit"}, "rate limit: "),
        ({"output": '[3]\n{"type": 4'}, "it gave no reply"),
    ],
)
def test_a_failure_is_named_and_the_note_waits(agent, script, fault, monkeypatch):
    monkeypatch.setattr("fourfold.linking.judges.llm.refining._LONGEST_WAIT_SECONDS", 0)
    agent.will({}, **script)
    (notice,) = run_json("refine")["notices"]
    assert fault in notice
    assert "left 1 note" in notice


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_a_reply_for_which_a_tool_was_used_is_dropped(agent):
    agent.will({"Labels": ENTRY}, item="command_execution")
    assert "used a tool" in run_json("refine")["notices"][0]
    assert exported("revision") == []


def test_an_agent_that_hangs_is_stopped(agent, monkeypatch):
    monkeypatch.setenv("FOURFOLD_LLM_TIMEOUT", "0.3")
    agent.will({}, sleep=600)
    assert "no reply within 0.3 s" in run_json("refine")["notices"][0]
    for ran in agent.runs:
        with pytest.raises(ProcessLookupError):
            os.kill(ran["pid"], 0)


def test_the_budget_stops_it_before_it_runs(agent, monkeypatch):
    monkeypatch.setenv("FOURFOLD_LLM_TOKEN_BUDGET", "100")
    assert "budget" in run_json("refine")["notices"][0]
    assert agent.runs == []


def test_a_program_in_the_clone_is_not_the_agent(agent, folder, monkeypatch):
    agent.program.rename(folder / "claude")
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", str(agent.folder)]))
    assert "needs `claude`, which is not on PATH" in refusal("refine")
    assert "not on PATH" in attempt("doctor", "--json").stdout
    monkeypatch.setenv("FOURFOLD_LLM", "agent/other")
    assert "use agent/claude or agent/codex" in refusal("refine")


def test_no_settings_file_can_switch_it_on(agent, folder, monkeypatch):
    monkeypatch.delenv("FOURFOLD_LLM")
    (folder / "fourfold.toml").write_text('llm = " agent/claude"')
    assert "no LLM is set" in refusal("refine")
    run("trust")
    assert "no LLM is set" in refusal("refine")
    monkeypatch.setenv("FOURFOLD_TRUST", "1")
    assert "no LLM is set" in refusal("refine")
    assert agent.runs == []
