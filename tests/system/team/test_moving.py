"""A project moves between the stores by export and import."""

import json
from datetime import UTC, datetime

import pytest

from fourfold import Draft, Memory
from tests.support.command import run
from tests.system.team.story import WHY, tell

NOW = datetime(2026, 6, 1, tzinfo=UTC)


def lived_in(memory):
    """Every sort of record: versions, verdicts, an undone revision, a private note, odd text."""
    ids = tell(memory)
    for month, content in enumerate(["Keep logs for a week.", "Keep logs for a year."], 1):
        when = f"2026-0{month}-02"
        fields = {"ref": "R-1", "title": "Log retention", "at": when, "changed": when}
        memory.add(Draft(domain="requirements", content=content, **fields))
    odd = {"nested": {"list": [1, 2.5, None]}, "text": "日本語 \U0001f600"}
    memory.add(Draft(domain="code", kind="fact", content="A \0 and a \u2028.", attributes=odd))
    memory.add(Draft(domain="code", kind="fact", content="Mine.", author="ann", private=True))
    memory.link(ids[2], ids[-1], accept=False, type="implements", reason="Not yet.")
    memory.undo(memory.revise(ids[0], "A mistake.").id)
    memory.settle(memory.findings()[0].id, "dismissed")
    memory.set_bookmarks({"read up to": "here"})


def answers(memory):
    return [
        memory.traverse(WHY),
        memory.traverse(WHY, as_of="2025-05-01"),
        memory.search("how long are logs kept", as_of="2026-01-15"),
        memory.search("mine"),
        memory.revisions(),
        memory.findings(None),
        memory.bookmarks(),
    ]


@pytest.mark.parametrize("direction", ["to Neo4j", "to SQLite"])
def test_nothing_is_lost(neo4j_url, project, folder, real_model, monkeypatch, direction):
    stores = [str(folder / "memory.db"), neo4j_url]
    source, target = stores if direction == "to Neo4j" else reversed(stores)
    monkeypatch.setenv("FOURFOLD_AUTHOR", "ann")

    def export(store):
        monkeypatch.setenv("FOURFOLD_STORE", store)
        return run("export")

    with Memory(source, project, viewer="ann", clock=lambda: NOW) as memory:
        lived_in(memory)
        before = answers(memory)
    exported = export(source)
    records = {json.loads(line)["record"] for line in exported.rstrip("\n").split("\n")}
    assert records >= {"note", "link", "revision", "finding"}
    (folder / "export.jsonl").write_text(exported, "utf-8")

    monkeypatch.setenv("FOURFOLD_STORE", target)
    run("import", "export.jsonl")
    assert export(target) == exported
    with Memory(target, project, viewer="ann", clock=lambda: NOW) as memory:
        assert answers(memory) == before
