"""What the store would ask of a cluster, as its driver sends it to one server."""

import ast
import logging
import re
from contextlib import closing

import pytest

from fourfold import StoreError
from fourfold.model.scope import Scope
from fourfold.stores.neo4j import Neo4jStore
from fourfold.stores.records import Change, Filter
from tests.library.stores.records import note, searchable


@pytest.fixture
def begun(caplog):
    """Runs a call, and returns the opening message of each of its transactions."""

    def begun(call):
        caplog.clear()
        with caplog.at_level(logging.DEBUG, "neo4j.io"):
            call()
        sent = (re.fullmatch(r"(?s).*C: (?:BEGIN|RUN.*\}) (\{.*)", m) for m in caplog.messages)
        opening = [ast.literal_eval(message[1]) for message in sent if message]
        return list(filter(None, opening))  # A statement within a transaction has none.

    return begun


def test_one_server_gets_reads_as_reads_with_the_last_bookmark(neo4j_store, project, begun):
    neo4j_store.commit(project, Change())  # A process's first write is also planned.
    [write] = begun(lambda: neo4j_store.commit(project, Change(notes=[note("a")])))
    [read] = begun(lambda: neo4j_store.entries(project, ["a"]))
    assert "mode" not in write
    assert read["mode"] == "r"
    assert read["bookmarks"] != write["bookmarks"]


def test_in_a_cluster_no_read_is_older_than_another_process_s_write(
    neo4j_url, neo4j_store, project, begun
):
    with closing(Neo4jStore(neo4j_url)) as replica:
        replica._database._clustered = True
        neo4j_store.commit(project, searchable(("a", "word", 0, {})))
        leader, member = begun(
            lambda: replica.matching(Scope(project), Filter("code"), [["word"]], 1)
        )
        assert "mode" not in leader
        assert member["mode"] == "r"
        assert member["bookmarks"] != leader["bookmarks"]
        [by_key] = begun(lambda: replica.journal(project, None))
        assert "mode" not in by_key


def test_a_read_that_cannot_succeed_is_sent_once(neo4j_store, begun):
    def divide():
        with pytest.raises(StoreError, match="by zero"):
            neo4j_store._database.read("RETURN 1 / $zero", zero=0)

    assert len(begun(divide)) == 1
