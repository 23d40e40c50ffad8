"""The upgrade corrects the names, subjects, dreams and findings that an earlier release stored."""

import re
from pathlib import Path

from fourfold.admin.doctor import Doctor
from fourfold.schema import keys
from fourfold.text import words
from fourfold.upgrades.running import upgrade_project
from tests.library.notes import add, between, commit, fact, get, ids

#: Written by release 2, after a dream, with subjects in both Unicode forms and a reopened finding.
EXPORT = Path(__file__).with_name("statements.jsonl")


def test_an_old_export_has_its_statements_subjects_and_conflicts_back(on_each_store):
    memory = on_each_store()
    memory.load(EXPORT)
    ended = [note.title for note in memory.notes(kinds=["fact"]) if note.status != "active"]
    assert (len(memory.notes(kinds=["fact"])), ended) == (6, ["The seat limit is 5."])
    assert [(s.name, s.aliases) for s in memory.subjects()] == [
        ("Ren\u00e9e Dupont", ("RD", "Ren")),
        ("Zo\u00eb Marsh", ()),
    ]
    assert memory.notes(subject="RD") == memory.notes(subject="Zoe\u0308 Marsh") != []
    assert [finding.origin for finding in memory.findings()] == ["local"]
    assert ("conflicts_with", "accepted") in between(memory, "LIB-2", "CFG-1")
    assert Doctor(memory).examine() == []


def test_old_stems_and_keys_are_made_again(on_each_store, monkeypatch, clock):
    memory = on_each_store()
    with monkeypatch.context() as earlier:
        earlier.setattr(words, "_TOKEN", re.compile(r"[^\W_]+"))
        earlier.setattr(keys, "index_spellings", keys.lookup_spellings)
        notes = {name: add(memory, fact(f"Built with {name}.")) for name in ("C++", "C#", "C")}
        change = add(memory, commit("Round prices", "ab12" * 10))
    assert ids(memory.search("C++")) == []
    for _ in range(2):
        upgrade_project(memory._store, memory._project, clock())
        assert Doctor(memory).examine() == []
    assert [ids(memory.search(name)) for name in notes] == [[id] for id in notes.values()]
    assert get(memory, "ab12a").id == change
