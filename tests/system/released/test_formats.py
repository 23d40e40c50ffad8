"""What each release stored opens whole, and can be written to."""

import gzip
import json
import os
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

import pytest

from fourfold import Memory
from fourfold.admin.doctor import Doctor
from fourfold.model import times
from fourfold.upgrades.running import upgrade_project
from tests.library import notes
from tests.system.released import graphs
from tests.system.released.freeze import PROJECT, VIEWER

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/export.jsonl"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def unpacked(file):
    return gzip.decompress(file.read_bytes())


def frozen(release):
    return [json.loads(line) for line in (release / "export.jsonl").read_text().splitlines()]


def assert_whole(memory, release):
    """Each record reads as it did, though it may have gained fields."""
    then, now = (
        sorted(list(records)[1:], key=lambda record: record["record"])
        for records in (frozen(release), memory.export())
    )
    assert {"note", "version", "revision", "link", "finding", "state"} <= {
        r["record"] for r in then
    }
    assert len(now) == len(then)
    for old, new in zip(then, now, strict=True):
        assert {name: new[name] for name in old} == old
    assert Doctor(memory).examine() == []
    assert notes.ids(memory.search("circulation Postgres"))[0] == notes.get(memory, "ADR-2").id
    assert notes.get(memory, "ADR-1").status == "superseded"
    assert notes.get(memory, "LIB-1", as_of="2025-02-01").content == notes.NEED.content
    assert notes.raised(memory).count("conflict") >= 1
    # The same source is still the same note, and what was waiting is still done.
    assert memory.add(notes.CEILING).outcome == "unchanged"
    notes.add(memory, notes.decision("Rent the ledger. Supersedes ADR-2.", "ADR-3", "2025-08-10"))
    memory.catch_up()
    assert notes.get(memory, "ADR-2").status == "superseded"
    assert "link" not in {queue.stage for queue in memory.status().jobs}
    assert Doctor(memory).examine() == []


@each_release
def test_a_sqlite_store_opens_whole(release, tmp_path):
    (tmp_path / "old.db").write_bytes(unpacked(release / "sqlite.db.gz"))
    with Memory(tmp_path / "old.db", PROJECT, model=None, viewer=VIEWER) as memory:
        assert memory.status().model == "Xenova/all-MiniLM-L6-v2"
        assert_whole(memory, release)


@each_release
@pytest.mark.usefixtures("migrating")
def test_a_neo4j_graph_opens_whole(release, neo4j_url):
    project = f"test-{uuid.uuid4().hex[:12]}"
    with Memory(neo4j_url, project, model=None, viewer=VIEWER) as memory:
        graph = unpacked(release / "neo4j.json.gz").decode()
        graphs.load(memory._store._database, graph, project)
        graphs.migrate(memory._store._database, graph)
        upgrade_project(memory._store, project, times.now())
        assert_whole(memory, release)


@each_release
def test_an_export_is_imported_whole(release, open_memory):
    memory = open_memory(model=None, viewer=VIEWER)
    memory.load(release / "export.jsonl")
    assert_whole(memory, release)


@pytest.mark.parametrize("release", [r for r in RELEASES if (r / "git-notes.json").exists()])
def test_synced_git_notes_are_read_whole(release, tmp_path):
    shared = {
        record["id"]: record["content"]
        for record in frozen(release)
        if record["record"] == "note" and not record["private"]
    }
    with Memory(tmp_path / "new.db", PROJECT, model=None) as memory:
        memory.exchange(json.loads((release / "git-notes.json").read_text()))
        memory.catch_up()
        assert {note.id: note.content for note in memory.get(shared)} == shared
        assert notes.get(memory, "ADR-2").stage == "pinned"
        assert len(memory.purged()) == 1


def test_a_read_only_store_of_the_last_release_answers(tmp_path, monkeypatch):
    stored = unpacked(RELEASES[-1] / "sqlite.db.gz")
    (tmp_path / "old.db").write_bytes(stored)
    monkeypatch.setattr(os, "access", lambda *_: False)  # Root may write anywhere.
    with Memory(tmp_path / "old.db", PROJECT, model=None) as memory:
        assert notes.get(memory, "ADR-1").status == "superseded"
    assert (tmp_path / "old.db").read_bytes() == stored


def test_a_damaged_project_does_not_keep_an_older_store_from_opening(tmp_path):
    (file := tmp_path / "old.db").write_bytes(unpacked(RELEASES[-1] / "sqlite.db.gz"))
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("UPDATE entries SET body = '{' WHERE note = 1")
    with Memory(file, PROJECT, model=None) as memory:
        assert "damaged" in [flaw.kind for flaw in Doctor(memory).examine()]
