import uuid
from contextlib import closing

import pytest

from fourfold.stores.neo4j import Neo4jStore
from fourfold.stores.neo4j.indexes import vector_index, word_index
from fourfold.stores.neo4j.names import domain_label
from fourfold.stores.sqlite import SqliteStore


@pytest.fixture(scope="module")
def sqlite_store(tmp_path_factory):
    with closing(SqliteStore(tmp_path_factory.mktemp("store") / "memory.db")) as store:
        yield store


@pytest.fixture(scope="module")
def neo4j_store(neo4j_url):
    with closing(Neo4jStore(neo4j_url)) as store:
        yield store


@pytest.fixture(params=["sqlite", "neo4j"])
def store(request):
    """Shared by many tests, each in its own project."""
    return request.getfixturevalue(f"{request.param}_store")


def _new_name():
    return f"test-{uuid.uuid4().hex}"


@pytest.fixture
def project():
    return _new_name()


@pytest.fixture(scope="module")
def _indexed_projects(neo4j_store):
    """Neo4j plans every statement again after each new index, so they are made many at a time."""

    def names():
        while True:
            projects = [_new_name() for _ in range(27)]
            for label in (domain_label(project, "code") for project in projects):
                for index in (vector_index(label, 384), word_index(label)):
                    neo4j_store._database.define(index.definition, name=index.name)
            neo4j_store._database.define("CALL db.awaitIndexes()")
            yield from projects

    return names()


@pytest.fixture
def indexed_project(request, store):
    """A new project, whose code domain already has the indexes that a large one would get."""
    if isinstance(store, Neo4jStore):
        return next(request.getfixturevalue("_indexed_projects"))
    return _new_name()
