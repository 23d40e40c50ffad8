"""The indexes that a shelf gets when it grows, and reads that take no lock."""

import threading
from concurrent.futures import ThreadPoolExecutor

import neo4j
import numpy as np
import pytest

from fourfold.errors import StoreError
from fourfold.model.scope import Scope
from fourfold.stores.neo4j.address import parse
from fourfold.stores.neo4j.names import domain_label
from fourfold.stores.neo4j.search import SMALL_SCOPE, Search
from fourfold.stores.records import Change, Filter
from tests.library.stores.records import link, note, searchable, towards, version

CODE = Filter("code")


@pytest.fixture
def cypher(neo4j_url):
    address = parse(neo4j_url)
    with neo4j.GraphDatabase.driver(str(address), auth=(address.user, address.password)) as driver:
        yield lambda query, **parameters: driver.execute_query(query, parameters).records


def shelf_indexes(cypher, project):
    query = "SHOW INDEXES YIELD name, type WHERE name STARTS WITH $label"
    return {type: name for name, type in cypher(query, label=domain_label(project, "code"))}


def fill(store, project, count, terms="pad"):
    store.commit(project, searchable(*((f"n{i}", terms, 9 + i / 4, {}) for i in range(count))))


def search(store, project):
    scope = Scope(project)
    by_words = store.matching(scope, CODE, [["rare", "usual"]], 3)
    return [*store.nearest(scope, CODE, towards(0)[None], 3), *by_words]


def test_a_shelf_gets_its_indexes_when_it_is_first_too_large_to_scan(neo4j_store, project, cypher):
    fill(neo4j_store, project, SMALL_SCOPE - 1)
    scanned = search(neo4j_store, project)
    assert shelf_indexes(cypher, project) == {}
    fill(neo4j_store, project, SMALL_SCOPE)
    assert search(neo4j_store, project) == scanned == [["n0", "n1", "n2"], []]
    assert set(shelf_indexes(cypher, project)) == {"VECTOR", "FULLTEXT"}


@pytest.mark.parametrize("size", [10, SMALL_SCOPE])
def test_another_project_does_not_change_which_word_is_rare(neo4j_store, project, size):
    fill(neo4j_store, project, size)
    texts = {"a": "rare", "b": "usual", "c": "usual x", "d": "usual x x", "e": "usual x x"}
    neo4j_store.commit(project, searchable(*((id, terms, 90, {}) for id, terms in texts.items())))
    fill(neo4j_store, project + "2", 2 * SMALL_SCOPE, "rare")
    search(neo4j_store, project + "2")
    assert search(neo4j_store, project)[1] == ["a", "b", "c"]


def test_an_index_that_was_dropped_fails_one_search_and_is_made_again(neo4j_store, project, cypher):
    fill(neo4j_store, project, SMALL_SCOPE)
    before = search(neo4j_store, project)
    cypher("DROP INDEX $name", name=shelf_indexes(cypher, project)["VECTOR"])
    with pytest.raises(StoreError):
        search(neo4j_store, project)
    assert search(neo4j_store, project) == before


def test_a_rare_kind_is_soon_searched_in_one_query(neo4j_store, project, monkeypatch):
    kinds = ["module" if number % 8 == 0 else "commit" for number in range(640)]
    notes = ((f"n{i}", "pad", i / 8, {"kind": kind}) for i, kind in enumerate(kinds))
    neo4j_store.commit(project, searchable(*notes))
    database, asked = neo4j_store._database, []
    plain = database.search
    monkeypatch.setattr(database, "search", lambda q, **p: asked.append(q) or plain(q, **p))
    monkeypatch.setattr("fourfold.stores.neo4j.search.SMALL_SCOPE", 32)
    for name, width in (("LEAST_WIDTH", 120), ("WIDTH_PER_NOTE", 6)):
        monkeypatch.setattr(f"fourfold.stores.neo4j.search.{name}", width)
    queries = []
    for _ in range(7):
        asked.clear()
        found = neo4j_store.nearest(
            Scope(project), Filter("code", ("module",)), towards(0)[None], 20
        )
        assert found == [[f"n{8 * number}" for number in range(20)]]
        queries.append(len(asked))
    assert (queries[0], queries[-1]) == (4, 1)


def test_an_entry_is_never_read_with_the_stamp_of_another(neo4j_store, project):
    ids, done = [str(number) for number in range(50)], threading.Event()

    def rewrite(number):
        latest = version(number, content="x" * (997 * number % 9000))
        links = [link("0", id, reason=latest.content) for id in ids]
        neo4j_store.commit(
            project, Change(notes=[note(i, latest=latest) for i in ids], links=links)
        )

    def read():
        while not done.is_set():
            found = neo4j_store.entries(project, ids).values()
            assert [each.stamp - each.entry.latest.version for each in found] == [0] * len(ids)
            assert len(neo4j_store.links(project, ["0"])) == len(ids)

    rewrite(1)
    with ThreadPoolExecutor(2) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        try:
            for number in range(2, 20):
                rewrite(number)
        finally:
            done.set()
        for reader in readers:
            reader.result()


def test_a_scope_too_large_to_hold_is_scanned_all_the_same(neo4j_store, project, monkeypatch):
    fill(neo4j_store, project, 30)
    queries = np.stack([towards(0), towards(12)])
    held = neo4j_store.nearest(Scope(project), CODE, queries, 3)
    monkeypatch.setattr("fourfold.stores.neo4j.search.MOST_HELD", 10)
    searching = Search(neo4j_store._database, neo4j_store._indexes, Scope(project), CODE, 3)
    assert searching.nearest_exact(queries) == held
