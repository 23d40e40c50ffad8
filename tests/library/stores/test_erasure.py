"""What every store does with `Change.erased`, and how one from before it is upgraded."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

from fourfold.model.scope import Scope
from fourfold.stores.neo4j import Neo4jStore, schema
from fourfold.stores.neo4j.names import uid
from fourfold.stores.records import (
    STORE_PROJECT,
    UPGRADE_PENDING,
    Backlog,
    Change,
    Filter,
    Job,
    PurgedError,
)
from fourfold.stores.sqlite import SqliteStore
from tests.library.stores.records import day, finding, link, note, passage, searchable, towards

CODE = Filter("code")


def nearest(store, project):
    return store.nearest(Scope(project), CODE, np.stack([towards(0)]), 9)[0]


def test_a_note_goes_with_all_its_parts(store, project):
    for name in (project, f"{project}-other"):
        change = searchable(("a", "word", 0, {"keys": ["k"]}), ("b", "word", 9, {"keys": ["k"]}))
        withdrawn = passage("c", position=-1, since=1, until=1)
        change.notes.append(note("c", passages=[withdrawn]))
        change.links = [link("a", "b"), link("c", "a"), link("b", "c")]
        change.findings = [finding("1", "a"), finding("2", "b", "ac"), finding("3", "b", "c")]
        change.queued = [Job("a", "link"), Job("b", "link"), Job("a", "deliver")]
        store.commit(name, change)
    assert nearest(store, project) == ["a", "b"]
    store.commit(project, Change(erased={"a": day(1), "absent": day(1)}))
    store.commit(project, Change(erased={"a": day(2)}))
    scope = Scope(project)
    assert store.tombstones(project) == {"a": day(1), "absent": day(1)}
    assert (store.ids(project), store.versions(project, [("a", 1)])) == (["b", "c"], {})
    assert store.passages(project, ["a", "c"], None) == []
    assert [nearest(store, project)] == store.matching(scope, CODE, [["word"]], 9) == [["b"]]
    assert store.lookup(scope, ["k"], 9) == {"k": ["b"]}
    assert list(store.all_links(project)) == [link("b", "c")]
    assert [f.id for f in store.findings(project, ["b", "c"])] == ["3"]
    assert store.backlog(project) == [Backlog("deliver", 1, 0, None), Backlog("link", 1, 0, None)]
    assert nearest(store, f"{project}-other") == ["a", "b"]
    assert len(store.passages(f"{project}-other", ["c"], None)) == 1


def test_a_change_that_writes_it_again_is_refused_whole(store, project):
    store.commit(project, Change(erased={"a": day(0)}))
    with pytest.raises(PurgedError, match="note a was purged"):
        store.commit(project, Change(notes=[note("b"), note("a")]))
    assert store.ids(project) == []


def test_a_note_that_may_return_gets_no_tombstone(store, project):
    store.commit(project, searchable(("a", "secret", 0, {}), ("b", "secret", 9, {})))
    store.commit(project, Change(erased={"a": day(1), "b": day(1)}, may_return=frozenset("a")))
    assert (store.ids(project), store.tombstones(project)) == ([], {"b": day(1)})
    store.commit(project, searchable(("a", "open", 0, {})))
    assert store.matching(Scope(project), CODE, [["open"], ["secret"]], 9) == [["a"], []]


def test_another_process_drops_the_vectors_that_it_had_loaded(tmp_path):
    with (
        closing(SqliteStore(tmp_path / "s.db")) as one,
        closing(SqliteStore(tmp_path / "s.db")) as two,
    ):
        one.commit("p", searchable(("a", "word", 0, {}), ("b", "word", 9, {})))
        assert nearest(two, "p") == ["a", "b"]
        one.commit("p", Change(erased={"a": day(0)}))
        assert (one.scrub(), nearest(two, "p")) == ([], ["b"])
    assert towards(0).tobytes()[:64] not in (tmp_path / "s.db").read_bytes()


def test_a_reader_that_keeps_the_log_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr("fourfold.stores.sqlite.database.BUSY_SECONDS", 0.05)
    with closing(SqliteStore(tmp_path / "s.db")) as store:
        store.commit("p", Change(notes=[note("a")]))
        with closing(sqlite3.connect(tmp_path / "s.db")) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM notes").fetchall()
            store.commit("p", Change(erased={"a": day(0)}))
            assert "kept reading" in store.scrub()[0]
        assert store.scrub() == []


def test_a_file_of_format_one_is_upgraded(tmp_path):
    with closing(SqliteStore(tmp_path / "s.db")) as store:
        store.commit("p", Change(notes=[note("a")]))
    with closing(sqlite3.connect(tmp_path / "s.db")) as db:
        db.executescript(
            "DROP TABLE tombstones; DROP TABLE journal; DROP TABLE word_places;"
            " PRAGMA user_version = 1;"
            " UPDATE entries SET body = json_remove(body, '$.life')"
        )
    with closing(SqliteStore(tmp_path / "s.db")) as store:
        assert store.entries("p", ["a"])["a"].entry == note("a").entry
        store.commit("p", Change(erased={"a": day(0)}))
        assert list(store.tombstones("p")) == ["a"]


@pytest.mark.usefixtures("migrating")
def test_a_neo4j_of_version_one_is_upgraded_and_keeps_no_node_of_the_note(
    neo4j_store, neo4j_url, project
):
    change = searchable(("a", "word", 0, {"keys": ["k"]}))
    change.word_counts, change.findings = {("code", "word"): 1}, [finding("1", "a")]
    neo4j_store.commit(project, change)
    database = neo4j_store._database
    database.writing(lambda run: run("MATCH (s:Fourfold) SET s.version = 1"))
    with closing(Neo4jStore(neo4j_url)) as store:
        store.commit(project, Change(erased={"a": day(0)}, word_counts={("code", "word"): -1}))
    assert neo4j_store.state(STORE_PROJECT, UPGRADE_PENDING)
    assert database.read("MATCH (s:Fourfold) RETURN s.version")[0][0] == schema.VERSION
    left = database.read(
        "MATCH (n) WHERE coalesce(n.uid, n.name) STARTS WITH $project RETURN labels(n)[0]",
        project=uid(project),
    )
    assert sorted(label for (label,) in left) == ["Journal", "Project", "Tombstone"]
