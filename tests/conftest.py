import uuid

import pytest

from fourfold import Memory

pytest_plugins = ["tests.neo4j_server"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """With `-n`, one worker has all the tests that need Neo4j, so that only one is started."""
    for item in items:
        chosen = getattr(item, "callspec", None)
        named = any("neo4j" in str(value) for value in chosen.params.values()) if chosen else False
        if named or {"neo4j_url", "own_neo4j"} & set(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group("neo4j"))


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
