import uuid
from contextlib import closing
from pathlib import Path

import pytest

from fourfold import Memory, Neo4jAccess
from fourfold.admin import hosting
from fourfold.stores.opening import open_store
from fourfold.stores.records import STORE_PROJECT, UPGRADE_PENDING, Change

pytest_plugins = ["tests.support.neo4j_server"]

_SYSTEM = Path(__file__).with_name("system")


def _turn(item):
    """Each new index and each restart makes Neo4j plan every query again, so they come last."""
    if item.path.stem == "test_writers":
        return 3
    if item.path.parent.name == "stores":
        through_memory = ("test_agreement", "test_neo4j_round_trips", "test_search_index")
        return 1 if item.path.stem in through_memory else 2
    return 0


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that need Neo4j. With `-n` they go in one group, so only one starts."""
    items.sort(key=_turn)
    for item in items:
        if item.path.is_relative_to(_SYSTEM) and item.path.parent.name != "docs":
            item.add_marker(pytest.mark.slow)
        chosen = getattr(item, "callspec", None)
        named = any("neo4j" in str(value) for value in chosen.params.values()) if chosen else False
        by_fixture = {"neo4j_url", "own_neo4j"} & set(item.fixturenames)
        if named or by_fixture or item.get_closest_marker("neo4j"):
            item.add_marker(pytest.mark.neo4j)
            item.add_marker(pytest.mark.xdist_group("neo4j"))


@pytest.fixture(autouse=True)
def own_user_files(tmp_path_factory, monkeypatch):
    """No test reads or writes the real user's personal notes and trust."""
    home = tmp_path_factory.getbasetemp() / f"user-{uuid.uuid4().hex[:12]}"
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))


@pytest.fixture(autouse=True)
def tokens_end_with_their_test(monkeypatch):
    """One token shuts a whole store, and many tests share a Neo4j."""
    made, create = [], hosting.Host.create

    def noting(host, *arguments):
        grant, token = create(host, *arguments)
        if address := getattr(host._store._database, "address", None):
            made.append((address, grant.id))
        return grant, token

    monkeypatch.setattr(hosting.Host, "create", noting)
    yield
    for address, id in made:
        access = Neo4jAccess(address.user, address.password)
        with closing(open_store(str(address), access)) as store:
            store.commit(STORE_PROJECT, Change(state={hosting._KEY + id: None}))


@pytest.fixture
def migrating(neo4j_url):
    """For a test that migrates the shared Neo4j. The next would upgrade every test's notes."""
    yield
    with closing(open_store(neo4j_url, Neo4jAccess())) as store:
        store.commit(STORE_PROJECT, Change(state={UPGRADE_PENDING: None}))


@pytest.fixture(params=["sqlite", "neo4j"])
def location(request, tmp_path):
    if request.param == "neo4j":
        return request.getfixturevalue("neo4j_url")
    return tmp_path / "store.db"


@pytest.fixture
def open_memory(location):
    """Opens memories on one new project, of each kind of store in turn."""
    name, opened = f"test-{uuid.uuid4().hex[:12]}", []

    def open_memory(project="", **options):
        opened.append(Memory(location, name + project, **options))
        return opened[-1]

    yield open_memory
    for memory in opened:
        memory.close()
