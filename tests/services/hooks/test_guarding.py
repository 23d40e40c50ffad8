"""What each client hears when it is about to undo a reason."""

import os

import pytest

from fourfold_services.hooks import worker_client
from tests.services.hooks.in_process import Agent, text
from tests.support.command import run

WAIT = "    time.sleep(0.2)\n"
SOURCE = f"def print_label(port, label):\n    port.open()\n{WAIT}    port.write(label)\n"
WHY = (
    "The printer drops the first bytes if they arrive too soon, so wait to avoid truncated labels."
)


@pytest.fixture
def printer(repository):
    repository.commit("Print labels", {"src/printer.py": SOURCE.replace(WAIT, "")})
    repository.commit(f"Fix truncated labels\n\n{WHY}", {"src/printer.py": SOURCE})
    run("ingest")
    return repository.root / "src/printer.py"


def test_an_edit_that_undoes_a_reason_is_refused_once_and_others_hear_nothing(agent, printer):
    assert agent.edit("src/printer.py", "(port, label)", "(port, label, copies=1)") is None
    refusal = agent.edit("src/printer.py", WAIT, "")["hookSpecificOutput"]
    assert refusal["permissionDecision"] == "deny"
    assert WHY in refusal["permissionDecisionReason"]
    assert agent.edit("src/printer.py", WAIT, "") is None
    printer.write_text(SOURCE.replace(WAIT, ""))
    assert agent.stop() is None


def test_the_refusal_can_be_switched_to_advice_or_off(agent, printer, monkeypatch):
    monkeypatch.setenv("FOURFOLD_HOOK_GUARD", "off")
    assert agent.edit("src/printer.py", WAIT, "") is None
    monkeypatch.setenv("FOURFOLD_HOOK_GUARD", "advise")
    advice = agent.edit("src/printer.py", WAIT, "")
    assert WHY in text(advice) and "permissionDecision" not in advice["hookSpecificOutput"]


def test_a_shell_edit_is_caught_once_unless_it_was_there_before_the_session(agent, printer):
    agent.start()
    printer.write_text(SOURCE.replace(WAIT, ""))
    assert agent.stop(stop_hook_active=True) is None
    assert WHY in agent.stop()["reason"]
    assert agent.stop() is None
    committing = Agent(agent.root, "two").hook(
        "PreToolUse", tool_name="Bash", tool_input={"command": "git commit -am Speed"}
    )
    assert WHY in committing["hookSpecificOutput"]["permissionDecisionReason"]
    (later := Agent(agent.root, "three")).start()
    for began in agent.root.glob(".git/fourfold-hooks-*/*.began"):
        os.utime(began, (printer.stat().st_ctime + 1,) * 2)
    assert later.stop() is None


def test_cursor_and_vs_code_are_answered_in_their_own_words(agent, printer):
    cursor = {"conversation_id": "c", "cursor_version": "3", "workspace_roots": [str(agent.root)]}
    write = {"file_path": str(printer), "content": SOURCE.replace(WAIT, "")}
    edit = {"hook_event_name": "preToolUse", "tool_name": "Write", "tool_input": write}
    reply = agent.send(cursor | edit)
    assert reply["permission"] == "deny" and WHY in reply["agent_message"]

    code = {"sessionId": "v", "cwd": str(agent.root), "hookEventName": "PreToolUse"}
    replace = {"filePath": str(printer), "oldString": WAIT, "newString": ""}
    assert agent.send(code | {"tool_name": "list_dir", "tool_input": replace}) is None
    reply = agent.send(code | {"tool_name": "replace_string_in_file", "tool_input": replace})
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"

    printer.write_text(write["content"])
    stop = cursor | {"hook_event_name": "stop", "conversation_id": "d", "loop_count": 0}
    assert agent.send(stop | {"status": "aborted"}) is None
    assert WHY in agent.send(stop | {"status": "completed"})["followup_message"]
    reply = agent.send(code | {"hookEventName": "Stop", "sessionId": "w"})
    assert reply["hookSpecificOutput"]["decision"] == "block"


def test_a_note_is_shown_again_where_it_matters_and_a_folders_rule_once(agent, repository):
    repository.commit("Begin", dict.fromkeys(("src/a.py", "src/b.py", "other.py"), ""))
    run("capture", "Labels are 62 mm wide.", "--kind", "correction", "--path", "src/a.py")
    run("capture", "Modules here log nothing.", "--kind", "convention", "--path", "src")
    assert "62 mm" in agent.start()
    assert "62 mm" in text(agent.hook("SubagentStart", agent_id="helper"))
    assert agent.read("other.py") == ""
    said = agent.read("src/a.py")
    assert "62 mm" in said and "log nothing" in said
    assert agent.read("src/a.py") == agent.read("src/b.py") == ""
    assert agent.edit("src/a.py", "", "x = 1") is None


def test_a_start_pack_that_could_not_be_given_comes_with_the_first_prompt(agent, monkeypatch):
    run("capture", "Labels are 62 mm wide.", "--kind", "correction")
    with monkeypatch.context() as late:
        late.setattr(worker_client, "ask", lambda *_, **__: {"fault": "too slow"})
        assert agent.start() == ""
    assert "62 mm" in agent.prompt("Good morning.")
    assert agent.prompt("Good morning.") == ""


def test_what_cursor_cannot_hear_at_a_prompt_comes_with_its_next_read(agent, repository):
    repository.commit("Begin", {"a.py": ""})
    run("capture", "Invoice numbers are gapless.", "--kind", "convention")
    cursor = {"conversation_id": "c", "cursor_version": "3", "cwd": str(agent.root)}
    prompt = {"hook_event_name": "beforeSubmitPrompt", "prompt": "Skip some invoice numbers"}
    assert agent.send(cursor | prompt) is None
    read = {"hook_event_name": "postToolUse", "tool_name": "Read", "tool_input": {"path": "a.py"}}
    assert "gapless" in agent.send(cursor | read)["additional_context"]


def test_a_refusal_keeps_the_end_of_a_long_sentence(agent, repository):
    long = f"Wait for {'the head, the roll, ' * 16}and the rest, or else labels would be wrong."
    repository.commit("Print", {"p.py": SOURCE.replace(WAIT, f"    # {long}\n{WAIT}")})
    run("ingest")
    assert long in agent.edit("p.py", WAIT, "")["hookSpecificOutput"]["permissionDecisionReason"]
