import json
from pathlib import Path

import pytest

from tests.support.command import exported, refusal, run, run_json

LINES = [
    {
        "type": "entity",
        "name": "Kim",
        "entityType": "Person",
        "observations": ["Reviews on Mondays"],
    },
    {"type": "entity", "name": "Ledger", "entityType": "project", "observations": ["In Go", " "]},
    {"type": "relation", "from": "Kim", "to": "Ledger", "relationType": "works_on"},
    {"type": "relation", "from": "Kim", "to": "Ledger", "relationType": "founded"},
    {"type": "relation", "from": "Ledger", "to": "Bank", "relationType": "calls"},
]


def saved(lines, encoding="utf-8", end="\n"):
    Path("memory.jsonl").write_bytes(end.join(map(json.dumps, lines)).encode(encoding))
    return "memory.jsonl"


def test_entities_observations_and_relations_arrive_once():
    assert run_json("import", saved(LINES))["new"] == 6
    notes = {note["id"]: note for note in exported("note")}
    titles = {id: note["title"] for id, note in notes.items()}
    links = {frozenset(map(titles.get, (k["source"], k["target"]))): k for k in exported("link")}
    assert [note["title"] for note in notes.values() if note["kind"] == "subject"] == ["Kim"]
    assert frozenset(["Kim: Reviews on Mondays", "Kim"]) in links
    assert frozenset(["Ledger: In Go", "Ledger (project)"]) in links
    reason = links[frozenset(["Kim (Person)", "Ledger (project)"])]["reason"]
    assert "Kim founded Ledger; Kim works on Ledger" in reason

    doubted = links[frozenset(["Ledger (project)", "Bank"])]
    run("review", "reject", doubted["source"], doubted["target"])
    run("subject", "add", "Kim", "--alias", "K.")
    before = run("export")
    again = run_json("import", saved(LINES[::-1], "utf-16", "\r\n\r\n"))
    assert (again["new"], again["changed"], run("export")) == (0, 0, before)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ({"type": "entity", "name": " "}, "name: "),
        ({"type": "entity", "name": "A", "observations": ["\ud800"]}, "observations"),
        ({"type": "relation", "from": "Kim", "relationType": "knows"}, "to: "),
        ({"type": "edge"}, "type: use entity or relation"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_stored(line, cause):
    assert f"memory.jsonl, line 6: {cause}" in refusal("import", saved([*LINES, line]))
    assert exported("note") == []
