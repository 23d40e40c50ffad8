"""A post-mortem reaches the changes and settings that it names, and gives its action items."""

import pytest

from fourfold.linking.named_changes import role_of
from fourfold.text.mentions import Name
from fourfold_services.ingest import ingest
from tests.services.ingest.exports import records

SETTINGS = "pool:\n  max_size: {}\n  idle_seconds: 30\nmail:\n  retry_limit: {}\n"
REPORT = """# 2024-01-03 checkout outage

## Timeline

14:00 Orders time out.

14:20 We [raised the limit][fix], which resolved it. [#7](https://example.invalid/other/lib/pull/7)
was looked at too.

## Root cause

Commit {cause} left too few connections.

## Action items

- [x] Alert when orders wait
- [ ] Test the till under load
- Retry payments once ([issue](https://example.invalid/acme/shop/issues/31))

[fix]: https://example.invalid/acme/shop/pull/8
"""
PATH = "docs/incidents/2024-01-03-checkout.md"


@pytest.fixture
def outage(shop):
    shop.git("remote", "add", "origin", "https://example.invalid/acme/shop")
    shop.commit("Add settings (#7)", {"deploy/prod.yaml": SETTINGS.format(50, 3)})
    shop.cause = shop.commit("Save memory", {"deploy/prod.yaml": SETTINGS.format(5, 3)})
    shop.fix = shop.commit("More room (#8)", {"deploy/prod.yaml": SETTINGS.format(80, 3)})
    shop.commit("Write it up", {PATH: REPORT.format(cause=shop.cause[:10])})
    return shop


def action_items(memory):
    notes = records(memory, "note")
    return {n["title"]: n["attributes"]["action_item"] for n in notes if "action-item" in n["tags"]}


def test_it_links_to_its_cause_and_its_fix_and_the_setting_gets_the_caveat(memory, outage):
    ingest(memory, [outage.root])
    incident, cause, fix, file = memory.get([PATH, outage.cause, outage.fix, "deploy/prod.yaml"])
    links = {
        k.target: k for k in incident.links if (k.source, k.origin) == (incident.id, "reference")
    }
    changes = {id: link.type for id, link in links.items() if link.type != "supports"}
    assert changes == {cause.id: "caused_by", fix.id: "relates_to", file.id: "caused_by"}
    assert "as a fix: “14:20 We raised the limit" in links[fix.id].reason
    assert incident.attributes["settings"] == ["max_size"]
    assert "too few connections" in cause.caveats[0]
    assert "max_size" in file.caveats[0]
    assert incident.id in [note.id for note in memory.traverse("Why is max_size 80?").notes]
    assert ingest(memory, [outage.root]).changed == 0


@pytest.mark.parametrize(
    ("sentence", "caveats"),
    [
        ("The outage was caused by `retry_limit`.", 1),
        ("We fixed it by lowering mail.retry_limit.", 1),
        ("It was not caused by `retry_limit`.", 0),
        ("We also read about `retry_limit`.", 0),
    ],
)
def test_a_setting_that_it_names_as_cause_or_fix_gets_a_caveat(memory, shop, sentence, caveats):
    report = f"# 2024-01-03 mail outage\n\n## Timeline\n\n14:00 {sentence}\n"
    shop.commit("Write it up", {"deploy/prod.yaml": SETTINGS.format(5, 3), PATH: report})
    ingest(memory, [shop.root])
    assert len(memory.get(["deploy/prod.yaml"])[0].caveats) == caveats


def test_action_items_are_requirements_that_are_done_or_open(memory, outage):
    ingest(memory, [outage.root])
    states = {
        "Alert when orders wait": "done",
        "Test the till under load": "open",
        "Retry payments once": "open",
    }
    assert action_items(memory) == states
    ticked = (outage.root / PATH).read_text().replace("[ ]", "[x]")
    outage.commit("Try a payment again\n\nFixes #31", {PATH: ticked})
    assert ingest(memory, [outage.root]).new == 1
    assert action_items(memory) == dict.fromkeys(states, "done")
    assert memory.findings() == []


def test_action_items_may_be_a_table(memory, shop):
    table = (
        "| Owner | Action | Status |\n|---|---|---|\n"
        "| ops | Page on a full disk | Done |\n| dev | Rotate the logs | Open |\n"
    )
    report = f"# 2024-01-03 disk outage\n\n## Timeline\n\n14:00 Full.\n\n## Follow-ups\n\n{table}"
    shop.commit("Write it up", {PATH: report})
    ingest(memory, [shop.root])
    assert action_items(memory) == {"Page on a full disk": "done", "Rotate the logs": "open"}


@pytest.mark.parametrize(
    ("sentence", "role"),
    [
        ("#12 broke the till.", "cause"),
        ("Orders could not be paid due to #12.", "cause"),
        ("We fixed the leak that was introduced in #12.", "cause"),
        ("We reverted #12.", "cause"),
        ("#12 fixes what the upgrade broke.", "fix"),
        ("#11 caused it, and #12 fixed it.", "fix"),
        ("The deploy of #12 was late due to a queue.", "other"),
        ("It was slow due to heavy load on the till, fixed in #12.", "fix"),
        ("#12 has not caused it.", "other"),
    ],
)
def test_the_words_around_a_change_give_its_role(sentence, role):
    assert role_of(sentence, Name("number", "12")) == (role, sentence)
