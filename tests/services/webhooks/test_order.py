import os
import random

import pytest

from fourfold import Memory
from fourfold_services.webhooks.worker import process_inbox
from tests.library.notes import sha
from tests.services.webhooks import payloads as p
from tests.services.webhooks.sending import Hooks

pytestmark = pytest.mark.slow

SEEDS = int(os.environ.get("FOURFOLD_TEST_ORDERS", "3"))
SCANNER = "src/scanner.py"
WEEK = [
    p.issue(3, 1, action="opened"),
    p.issue(3, 1, action="labeled", labels=["boarding"]),
    p.issue(3, 2, "Passengers board with a phone or a watch.", labels=["boarding"]),
    p.comment(3, 3, "Watches can wait.", labels=["boarding"]),
    p.issue(4, 1, "Pets travel free."),
    p.issue(4, 5, "Pets travel free.", state="closed", state_reason="not_planned"),
    p.jira("jira:issue_created", 1, description="Guests pick a cabin."),
    p.jira("comment_created", 2, comment={"body": "Sea views matter most."}),
    p.review(12, 4, "Mind the glare.", "approved"),
    p.merge(12, sha("a"), 5, "Scan tickets", "For #3."),
    p.push(p.commit("a", 5, "Scan tickets (#12)", SCANNER)),
    p.run(1, "a", 6, "failure"),
    p.run(1, "a", 7, "success"),
    p.deploy(1, "a", 8),
    p.deploy(1, "a", 8.5),
    p.push(p.commit("b", 9, "Fix the glare", SCANNER), p.commit("c", 10, "List cabins, FERRY-7")),
    p.push(p.commit("d", 11, "Fix long codes", SCANNER)),
    p.deploy(2, "c", 12),
    p.push(p.commit("e", 13, f'Revert "List cabins"\n\nThis reverts commit {sha("c")}.')),
    p.deploy(3, "e", 14),
    p.alert(15, description="4 shut", service="gates"),
    p.alert(15, description="19 shut", service="gates"),
    p.alert(15, 15.2, service="gates"),
    p.alert(15.5, service="gates"),
    p.page("triggered", 13, service="gates"),
    p.page("annotated", 13.5, f"Caused by {sha('b')[:9]}."),
    p.page("resolved", 14.5, service="gates"),
    p.generic("usage", at=p.iso(16), requirement="FERRY-7", metric="cabins", value=3),
]


def graph(hooks):
    fields = ("id", "kind", "ref", "title", "content", "at", "status", "attributes")
    links = [
        k for k in hooks.rows("link") if k["origin"] == "reference" or k["type"] == "caused_by"
    ]
    return (
        {note["id"]: [note[name] for name in fields] for note in hooks.notes()},
        {(link["source"], link["target"], link["type"], link["state"]) for link in links},
    )


@pytest.fixture(scope="module")
def in_order(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("week") / "week.db", model=None) as memory:
        Hooks(memory).send(*WEEK)
        return graph(Hooks(memory))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_redelivered_late_and_out_of_order_events_give_the_same_graph(hooks, in_order, seed):
    dice = random.Random(seed)
    events = WEEK + dice.sample(WEEK, 5)
    dice.shuffle(events)
    for event in events:
        hooks.store(event)
        if dice.random() < (1, 0.5, 0.2)[seed % 3]:
            assert not [
                notice for notice in process_inbox(hooks.memory, hooks.settings) if "fail" in notice
            ]
    process_inbox(hooks.memory, hooks.settings)
    notes, links = graph(hooks)
    assert notes == in_order[0]
    assert links == in_order[1]
    assert len(links) > 15
