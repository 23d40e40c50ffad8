import uuid
from contextlib import closing

import pytest

from fourfold.stores.neo4j import Neo4jStore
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


@pytest.fixture
def project():
    return f"test-{uuid.uuid4().hex}"
