import pytest

from fourfold import Memory
from tests.command import anyio_backend, folder, real_model, repository
from tests.webhooks.sending import Hooks

__all__ = ["anyio_backend", "folder", "real_model", "repository"]


@pytest.fixture
def hooks(tmp_path):
    with Memory(tmp_path / "hooks.db", model=None) as memory:
        yield Hooks(memory)
