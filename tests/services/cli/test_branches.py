"""Code that follows a superseded decision, and the branch that mends it."""

import pytest

from tests.support.command import attempt, exported, run, run_json

OLD = "# 1. Use a queue\n\nStatus: Superseded by ADR-2\n\n## Decision\n\nOrders are queued.\n"
NEW = "# 2. Use a log\n\nStatus: Accepted\n\n## Decision\n\nEvents are appended.\n"


@pytest.fixture
def stale(repository):
    repository.commit("Begin", {"adr/0001-queue.md": OLD, "publish.py": '"""Sends. See ADR-1."""'})
    repository.commit("Decide anew", {"adr/0002-log.md": NEW})
    run("ingest")
    repository.git("switch", "-qc", "fix")
    assert findings() == ["stale_code"]
    return repository


def findings():
    return [finding["type"] for finding in run_json("findings")["findings"]]


def reasons():
    return " ".join(link["reason"] for link in exported("link"))


@pytest.mark.slow
def test_what_a_branch_said_of_a_file_goes_when_the_branch_is_left(stale):
    stale.commit("Mend it", {"publish.py": '"""Appends. See ADR-2."""'})
    run("ingest")
    assert "See ADR-2.” (not yet merged)" in reasons()
    stale.git("switch", "-q", "main")
    run("ingest")
    assert findings() == ["stale_code"]
    assert "Appends" not in reasons()
    stale.merge("fix", "Take it")
    run("ingest")
    assert findings() == []
    assert "not yet merged" not in reasons()


@pytest.mark.parametrize(
    ("text", "status"), [("Appends. See ADR-2.", 0), ("Sends twice. See ADR-1.", 3)]
)
def test_check_passes_the_change_that_follows_the_new_decision(stale, text, status):
    stale.commit("Change it", {"publish.py": f'"""{text}"""'})
    assert attempt("check", "--fail-on", "any").exit_code == status
