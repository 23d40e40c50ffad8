import json

import pytest

from tests.support.command import run

pytestmark = pytest.mark.slow


def test_the_story_comes_true(real_model, folder):
    replies = [json.loads(line)["reply"] for line in run("demo", "--json").splitlines()]
    *added, why, broke, edit = replies
    sso, decision, commit, _, _, deploy, incident, _ = (reply["note"]["id"] for reply in added)
    *_, after_typo, _, after_incident, after_requirement = added

    assert after_typo["revisions"] == []
    assert {sso, decision} & {r["note"] for r in after_incident["revisions"]} == {decision}
    (conflict,) = after_requirement["findings"]
    assert {incident, decision} <= set(conflict["against"])
    assert {sso, decision, commit, incident} <= {note["id"] for note in why["notes"]}
    assert {deploy, incident, commit, decision} <= {note["id"] for note in broke["notes"]}
    (stopped,) = edit["reasons"]
    assert stopped["warning"] and "every login hangs" in stopped["quote"]
    assert list(folder.iterdir()) == []


def test_it_is_told_call_by_call(real_model):
    printed = run("demo")
    for part in ("> requirements_add", "revises", "CONFLICT", "> cross_domain_traverse", "STOPPED"):
        assert part in printed
