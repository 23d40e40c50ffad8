import json

from fourfold import Draft
from fourfold.model.deliveries import ParsedDelivery
from fourfold.stores.records import Change
from fourfold.writing.inbox import queue
from fourfold_services.webhooks.worker import process_deliveries
from tests.services.webhooks import payloads as p
from tests.services.webhooks.sending import Hooks


def test_a_delivery_that_two_processes_read_counts_once(open_memory, monkeypatch):
    monkeypatch.setattr(queue, "_LEASE_SECONDS", 0)
    one, other = open_memory(model=None), open_memory(model=None)
    receipt = one.deliver("github", "star", "{}")
    for taken in [memory.take_deliveries(5) for memory in (one, other)]:
        assert [delivery.id for delivery in taken] == [receipt.id]
    for memory in (one, other):
        memory.file_deliveries([ParsedDelivery(delivery=receipt.id, fate="unknown")])
    assert one.deliveries().tally.fates == {"unknown": 1}
    assert other.deliver("github", "star", "{}").duplicate
    assert one.take_deliveries(5) == []


def test_a_body_is_kept_masked_and_only_until_it_is_read(hooks):
    own = {"id": 1, "status": "running", "variables": [{"key": "DB", "value": "opensesame"}]}
    hooks.store(p.gitlab("pipeline", own, note="password=hunter2x, for the quay"))

    def stored():
        return json.dumps(hooks.memory._store.state("default", ""))

    assert "for the quay" in stored()
    assert not any(secret in stored() for secret in ("hunter2x", "opensesame"))
    assert "quay" not in json.dumps(list(hooks.memory.export()))
    process_deliveries(hooks.memory, hooks.settings)
    assert "quay" not in stored()


def test_what_is_remembered_is_bounded(hooks, monkeypatch):
    monkeypatch.setattr(queue, "_MOST_NAMES", 3)
    monkeypatch.setattr(queue, "_REMEMBERED", 2)
    monkeypatch.setattr(queue, "_bucket", lambda id: "delivered 00")
    hooks.send(*(p.github(f"event{number}") for number in range(6)))
    tally = hooks.memory.deliveries().tally
    assert (tally.fates, len(tally.reasons)) == ({"unknown": 6}, 3)
    assert len(hooks.memory._store.state("default", "delivered ")["delivered 00"].split()) == 2


def test_a_purged_delivery_is_passed_over(hooks):
    receipt, _ = hooks.store(p.alert(1))
    hooks.memory._store.commit("default", Change(state={f"delivery {receipt.id}": None}))
    assert Hooks(hooks.memory).send(p.alert(100)).delivery != receipt.id
    assert [queue for queue in hooks.memory.status().jobs if queue.stage == "deliver"] == []


def test_a_draft_that_cannot_be_stored_fails_only_its_own_delivery(hooks):
    readings = [
        ParsedDelivery(
            delivery=hooks.memory.deliver("generic", kind, "{}").id,
            fate="recorded",
            drafts=(Draft(domain="code", kind=kind, content="Oil the hinges"),),
        )
        for kind in ("poem", "fact")
    ]
    assert [r.fate for r in hooks.memory.file_deliveries(readings)] == ["failed", "recorded"]
    assert "not a kind of code" in hooks.memory.deliveries().failed[0].error


def test_a_purged_note_does_not_come_back_with_its_event(hooks):
    hooks.send(p.page("triggered", 1))
    hooks.memory.purge(["PX1"])
    hooks.send(p.page("resolved", 2), p.alert(100))
    assert [note["title"] for note in hooks.notes()] == ["Barriers stay shut"]
