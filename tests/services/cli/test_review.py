import shlex

import httpx2
import pytest

from fourfold_services.runtime.project import ProjectContext
from tests.services.server.service import bearer, in_thread, token
from tests.services.server.web.site import propose
from tests.support.command import add, exported, refusal, run, run_json


@pytest.fixture
def pair():
    need = add("requirements", "Tills keep selling with no network.")
    return need[:8], add("architecture", "Render pages centrally.")[:8]


def test_a_person_accepts_and_rejects_a_link(pair):
    printed = run("review", "accept", *pair, "--type", "decided_by", "--reason", "Same tills")
    assert "decided by: Render pages centrally." in printed
    assert [(k["origin"], k["reason"]) for k in exported("link")] == [("person", "Same tills")]
    assert run_json("review", "reject", *pair)["links"][0]["state"] == "rejected"


def test_findings_are_listed_until_they_are_settled(pair):
    assert run("findings") == "No open findings.\n"
    run("review", "accept", *pair, "--type", "conflicts_with")
    (finding,) = run_json("findings")["findings"]
    for printed in (run("findings"), run("why", "tills")):
        assert f"finding {finding['id'][:8]}" in printed
        assert "against: Render pages centrally." in printed
    run("review", "dismiss", finding["id"][:8])
    assert run_json("findings") == {"findings": []}
    assert "dismissed" in run("findings", "--state", "all")


def test_revisions_are_listed_and_undone(pair):
    need, decision = pair
    run("review", "revise", decision, "Not for kiosks.", "--evidence", need)
    assert "evidence: Tills keep selling" in run("revisions", decision)
    assert run("revisions", need) == "No revisions.\n"
    (revision,) = run_json("revisions")["revisions"]
    assert "UNDONE" in run("review", "undo", revision["id"][:8])
    assert "kiosks" not in run_json("show", decision)["notes"][0]["context"]


@pytest.mark.slow
def test_every_verdict_is_undone_by_what_it_was_about(pair):
    blocker = run_json("capture", "The key has expired", "--kind", "blocker")["notes"][0]["id"]
    before = run("export")
    run("review", "accept", *pair, "--type", "conflicts_with")
    (finding,) = run_json("findings")["findings"]
    run("review", "dismiss", finding["id"])
    assert run_json("review", "undo", finding["id"][:8])["findings"] == [finding]
    assert run("review", "undo", *pair) == "Taken back.\n"
    for action in ("undo", "reopen"):
        run("review", "resolve", blocker, "--evidence", pair[1])
        run("review", action, blocker)
    assert run("export") == before
    assert "no verdict" in refusal("review", "undo", *pair)


def test_a_review_that_makes_no_sense_is_refused(pair):
    assert "Missing argument 'target'" in refusal("review", "accept", pair[0])
    assert "No such command 'bless'" in refusal("review", "bless", *pair)
    assert "type: 'loves'" in refusal("review", "accept", *pair, "--type", "loves")
    assert "No such option: --reason" in refusal("review", "undo", "abcd", "--reason", "x")
    assert "abcd" in refusal("review", "resolve", "abcd")


@pytest.fixture
def waiting(pair):
    """One finding and one dispute."""
    run("review", "accept", *pair, "--type", "conflicts_with")
    run("capture", "We wait when the status is 429.", "We wait when the status is 503.")


def arguments(command):
    return shlex.split(command)[1:]


def topics(*flags):
    return [item["topic"] for item in run_json("review", *flags)["matters"]]


def test_bare_review_prints_the_ranked_queue_with_disputes(waiting):
    assert topics()[:2] == ["finding", "dispute"]
    assert topics("--limit", 1) == ["finding"]
    printed = run("review", "--limit", 1)
    assert "1 dispute" in printed and "--skip 1 shows the next" in printed
    assert topics("--skip", 1, "--limit", 1) == topics("--topic", "dispute") == ["dispute"]
    assert "effect: 'big' is not one of" in refusal("review", "--effect", "big")
    for item in run_json("review")["matters"]:
        assert all(command in run("review") for command in item["commands"].values())


@pytest.mark.slow
@pytest.mark.parametrize("choice", [0, 1, -1])
def test_each_printed_command_settles_its_item(waiting, choice):
    for _ in range(len(topics())):
        for item in run_json("review", "--limit", 1)["matters"]:
            run(*arguments(list(item["commands"].values())[choice]))
    assert run("review") == "Nothing is waiting for review.\n"


@pytest.mark.slow
def test_the_queue_is_the_same_through_the_service_and_on_the_page(waiting, monkeypatch):
    local = run_json("review")
    reader, limited = token("ines", "--read-only"), token("ci", "--domain", "code")
    with in_thread() as url:
        monkeypatch.setenv("FOURFOLD_TOKEN", reader)
        assert run_json("review", "--store", url) == local
        page = httpx2.get(f"{url}/api/review", headers=bearer(reader)).json()
        assert page["counts"] == local["counts"]
        assert [item["topic"] for item in page["matters"]] == topics("--store", url)
        only = httpx2.get(f"{url}/api/review?topic=dispute", headers=bearer(reader)).json()
        assert [item["topic"] for item in only["matters"]] == ["dispute"]
        monkeypatch.setenv("FOURFOLD_TOKEN", token("omar"))
        resolve, dismiss = map(arguments, local["matters"][0]["commands"].values())
        run(*dismiss, "--store", url)
        assert "dismissed by omar" in refusal(*resolve, "--store", url)
        latest = run_json("review", "history", "--store", url)["verdicts"][0]
        run("review", "undo", latest["id"], "--store", url)
        assert run_json("review", "--store", url) == local
        monkeypatch.setenv("FOURFOLD_TOKEN", limited)
        assert "dispute" not in topics("--store", url)


def test_a_group_is_settled_as_it_was_listed_and_taken_back_from_the_history(pair):
    need, *decisions = (*pair, add("architecture", "Paint doors green."))
    with ProjectContext.find().open() as memory:
        links = [propose(memory, need, decision) for decision in decisions]
    group = run_json("review")["matters"][0]["group"]["id"]
    assert f"2 alike:     fourfold review --group {group}" in run("review")
    stale = arguments(run_json("review", "--group", group)["commands"]["reject"])
    run("review", "accept", need, decisions[0])
    assert "the group has changed" in refusal(*stale)
    run("review", "undo", need, decisions[0])
    undo = run(*stale).splitlines()[-1].removeprefix("take back: ")
    assert [link["state"] for link in exported("link")] == ["rejected"] * len(links)
    listed = run("review", "history")
    assert undo in listed and "accepted: decided by · taken back" in listed
    run(*arguments(undo))
    assert [link["state"] for link in exported("link")] == ["proposed"] * len(links)
    assert "taken back already" in refusal(*arguments(undo))
