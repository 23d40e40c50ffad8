"""A mirror of a shelf finds what the store finds, and follows what other processes write."""

import random
import threading
import uuid

import numpy as np
import pytest

from fourfold import Memory, StoreError
from fourfold.graph.view import View
from fourfold.model.scope import Scope
from fourfold.stores.records import Filter
from fourfold.stores.search_index import replica, vectors
from fourfold.stores.search_index.index import OPEN, SearchIndex, SearchRequest
from fourfold.stores.search_index.postings import Postings
from fourfold.stores.sqlite import domain_index
from tests.library.models import write_model
from tests.library.notes import fact

WORDS = ("car", "book", "fine", "ledger", "kiosk", "rota", "shelv", "loan")
DOMAIN = fact("Any").domain


@pytest.fixture
def open_team(neo4j_url, tmp_path):
    project, model, opened = uuid.uuid4().hex, write_model(tmp_path / "model"), []

    def open_team(viewer=None):
        opened.append(Memory(neo4j_url, project, model=model, viewer=viewer))
        return opened[-1]

    yield open_team
    for memory in opened:
        memory.close()


def holding(memory, word):
    return set(memory._view().matching(Filter(DOMAIN), [[word]], 100)[0])


def replica_of(memory):
    return memory._view().cache.replicas[DOMAIN]


def refuse(*_):
    raise AssertionError("the server was searched")


def test_a_replica_of_neo4j_follows_another_writer(open_team, monkeypatch):
    writer, reader, dice, ids = open_team("ann"), open_team(), random.Random(8), {}
    for name in ("matching", "nearest"):
        monkeypatch.setattr(reader._store, name, refuse)
    for step in range(12):
        ref, text = f"DOC-{dice.randrange(6)}", " ".join(dice.sample(WORDS, 3))
        if step == 9:
            writer.purge([ids.popitem()[1]])
        elif step % 4 == 3:
            writer.revise(dice.choice(list(ids.values())), text)
        elif step < 9 or ref in ids:
            ids[ref] = writer.add(fact(text, ref)).note.id
        writer.add(fact(f"{text} {step}", private=True, author="ann"))
        view, store, where = reader._view(), writer._store, Filter(DOMAIN)
        queries, query = [[word] for word in WORDS], writer._embedder.embed(["car"]).vectors
        for ours, theirs in (
            (view.matching(where, queries, 100), store.matching(view.scope, where, queries, 100)),
            (view.nearest(where, query, 100), store.nearest(view.scope, where, query, 100)),
        ):
            assert [*map(sorted, ours)] == [*map(sorted, theirs)]


def test_a_large_shelf_is_searched_on_the_server_until_it_has_loaded(open_team, monkeypatch):
    monkeypatch.setattr(replica, "SMALL", 0)
    writer, reader = open_team(), open_team()
    first = writer.add(fact("A kiosk at the door")).note.id
    read, written, passages = threading.Event(), threading.Event(), reader._store.current_passages

    def slowly(*arguments):
        yield from passages(*arguments)
        read.set()
        assert written.wait(30)

    monkeypatch.setattr(reader._store, "current_passages", slowly)
    for _ in range(replica.SEARCHES_BEFORE_LOADING + 1):
        assert replica_of(reader)._loading is None
        assert holding(reader, "kiosk") == {first}
    loading = replica_of(reader)._loading
    assert read.wait(30)
    second = writer.add(fact("Another kiosk upstairs")).note.id
    assert holding(reader, "kiosk") == {first, second}
    written.set()
    loading.join()
    monkeypatch.setattr(reader._store, "matching", refuse)
    assert holding(reader, "kiosk") == {first, second}


def test_a_failed_read_loses_no_change(open_team, monkeypatch):
    def away(*_):
        raise StoreError("away")

    writer, reader = open_team(), open_team()
    writer.add(fact("A rota for weekends"))
    assert holding(reader, "kiosk") == set()
    added = writer.add(fact("A kiosk at the door")).note.id
    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(reader._store, "passages", away)
        holding(reader, "kiosk")
    assert holding(reader, "kiosk") == {added}


def test_a_shelf_that_is_too_large_stays_on_the_server(open_team, monkeypatch):
    monkeypatch.setattr(replica, "MOST_PASSAGES", 1)
    added = open_team().add(fact("A kiosk at the door")).note.id
    reader = open_team()
    assert holding(reader, "kiosk") == {added}
    assert replica_of(reader)._index is None


def test_terms_from_the_files_index_rank_as_those_filed_in_memory(tmp_path, monkeypatch):
    dice, file, found = random.Random(8), tmp_path / "m.db", []
    texts = [" ".join(dice.choices(WORDS, k=dice.randint(1, 9))) for _ in range(90)]
    queries = [dice.sample(WORDS, 3) for _ in range(20)]
    for followed in (1_000, 5):
        monkeypatch.setattr(domain_index, "_FOLLOWED", followed)
        with Memory(file, f"p{followed}", model=None) as memory:
            for start, end in ((0, 80), (80, 82), (82, 90)):
                memory.record(fact(texts[n], f"DOC-{n}") for n in range(start, end))
                view = View(memory._store, Scope(f"p{followed}"))
                found.append(view.matching(Filter(DOMAIN), queries, 7))
    assert found[:3] == found[3:]
    assert found[0] != found[2]


@pytest.mark.parametrize("exact", [10_000, 100])
def test_a_batch_of_searches_finds_what_each_finds_alone(monkeypatch, exact):
    monkeypatch.setattr(vectors, "EXACT", exact)
    monkeypatch.setattr("fourfold.stores.search_index.index._MOST_ENTRIES", 2_000)
    monkeypatch.setattr("fourfold.stores.search_index.index._MOST_SCORES", 2_000)
    dice, points = random.Random(8), np.random.default_rng(8).normal(size=(600, 64)).astype("f4")
    mirror = SearchIndex(Postings(complete=True))
    texts = [" ".join(dice.choices(WORDS, k=dice.randint(1, 9))) for _ in points]
    mirror.put(
        np.zeros(0, np.int64),
        [
            (
                n,
                n // 2,
                0,
                OPEN if n % 5 else 0,
                f"n{n // 2}",
                "ab"[n % 3 == 0],
                None,
                t,
                v.tobytes(),
            )
            for n, (t, v) in enumerate(zip(texts, points, strict=True))
        ],
    )
    sought, queries = (
        SearchRequest(10, ("a",), None),
        [dice.sample(WORDS, n % 4) for n in range(30)],
    )
    assert mirror.matching(queries, sought) == [mirror.matching([q], sought)[0] for q in queries]
    alone = [mirror.nearest(point[None], sought)[0] for point in points[:30]]
    assert mirror.nearest(points[:30], sought) == alone
    assert alone[1][0] == "n0"
