import os

import pytest

from fourfold import Memory
from tests.command import anyio_backend, folder, real_model, repository
from tests.webhooks.sending import Hooks

__all__ = ["anyio_backend", "folder", "real_model", "repository"]

_NEO4J = os.environ.get("FOURFOLD_TEST_NEO4J", "")


@pytest.fixture(autouse=True)
def same_neo4j(folder, monkeypatch):
    """`folder` clears the variable, and `location` asks for its server only afterwards."""
    monkeypatch.setenv("FOURFOLD_TEST_NEO4J", _NEO4J)


@pytest.fixture
def hooks(tmp_path):
    with Memory(tmp_path / "hooks.db", model=None) as memory:
        yield Hooks(memory)
